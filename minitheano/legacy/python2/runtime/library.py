"""What has changed in each module of the standard library, NumPy and SciPy.

The table `CHANGES`, at the end, has the names that Python 2 code should see in place of today's.
For example, its entry for `sys` brings back `sys.maxint`. If a module's old functions must be built
from today's, its entry is a function instead. That function is given the module, and runs only if
the program imports it.
"""

import sys
from collections.abc import Callable
from functools import partial, partialmethod, update_wrapper
from types import SimpleNamespace
from typing import Any

from ..changed import BUILTINS
from . import (
    arithmetic,
    dynamic,
    files,
    functions,
    giving,
    hashing,
    patterns,
    strings,
    with_second_try,
)
from .strings import as_bytes, as_text, bytewise

Names = dict[str, Any]


def _math(math: Any) -> Names:
    """`floor` and `ceil` gave floats, and every function accepted an array of one entry."""

    def as_float(function: Callable[[float], int]) -> Callable[[Any], float]:
        return lambda x: math.copysign(function(x), x) if math.isfinite(x) else float(x)

    public = {name: f for name, f in vars(math).items() if callable(f) and name[0] != "_"}
    public |= {"floor": as_float(math.floor), "ceil": as_float(math.ceil)}
    return {
        name: update_wrapper(partial(with_second_try, arithmetic.entry, f), getattr(math, name))
        for name, f in public.items()
    }


def _random(random: Any) -> Names:
    from .draws import Random, shared

    methods = ["seed", "randrange", "randint", "choice", "shuffle", "sample"]
    return {"Random": Random, **{name: getattr(shared, name) for name in methods}}


def _pickle(pickle: Any) -> Names:
    from . import pickles

    return {
        "load": pickles.load,
        "loads": pickles.loads,
        "dumps": giving(as_text, pickle.dumps),
    }


def _json(json: Any) -> Names:
    """`dumps` decoded the bytes in a `str` first, and `loads` made dicts of the old order."""

    def decoded(value: Any, encoding: str) -> Any:
        if isinstance(value, dict):
            return dict(decoded(list(value.items()), encoding))
        if isinstance(value, (list, tuple)):
            return [decoded(item, encoding) for item in value]
        return strings.decode(value, encoding) if isinstance(value, str) else value

    def dumps(obj: Any, encoding: str = "utf-8", **options: Any) -> str:
        return json.dumps(decoded(obj, encoding), **options)

    def loads(s: Any, encoding: str = "utf-8", **options: Any) -> Any:
        if not options.keys() & {"object_hook", "cls"}:
            options.setdefault("object_pairs_hook", hashing.Dict)
        return json.loads(strings.decode(as_text(s), encoding), **options)

    return {
        "dumps": dumps,
        "loads": loads,
        "dump": lambda obj, fp, **options: fp.write(dumps(obj, **options)),
        "load": lambda fp, *encoding, **options: loads(fp.read(), *encoding, **options),
    }


def _on_bytes(*names: str) -> Callable[[Any], Names]:
    """An entry for `CHANGES`, in which the functions `names` work on strings in place of bytes."""
    return lambda source: {name: bytewise(getattr(source, name)) for name in names}


def _struct(struct: Any) -> Names:
    changes = _on_bytes("pack", "unpack", "unpack_from")(struct)

    def compiled(layout: str) -> Any:
        bound = {name: partial(function, layout) for name, function in changes.items()}
        return SimpleNamespace(format=layout, size=struct.calcsize(layout), **bound)

    return changes | {"Struct": compiled}


def _hashlib(hashlib: Any) -> Names:
    class Hash:
        def __init__(self, algorithm: str, data: Any = b"") -> None:
            self.state = hashlib.new(algorithm, as_bytes(data))
            self.update = bytewise(self.state.update)

        def __getattr__(self, name: str) -> Any:
            return getattr(self.state, name)

    return {name: partial(Hash, name) for name in ("md5", "sha1", "sha256", "sha512")}


def _gzip(gzip: Any) -> Names:
    class GzipFile(files.TextToo, gzip.GzipFile):  # type: ignore[misc]
        def __init__(
            self, filename: Any = None, mode: str | None = None, *others: Any, **options: Any
        ) -> None:
            super().__init__(
                filename, mode and mode.replace("t", "").replace("U", ""), *others, **options
            )

    return {"GzipFile": GzipFile, "open": GzipFile}


def _bz2(bz2: Any) -> Names:
    return {
        "BZ2File": type("BZ2File", (files.TextToo, bz2.BZ2File), {}),
        **_on_bytes("compress", "decompress")(bz2),
    }


def _subprocess(subprocess: Any) -> Names:
    class Popen(subprocess.Popen):  # type: ignore[misc]
        __init__ = partialmethod(
            subprocess.Popen.__init__, encoding="ascii", errors="surrogateescape"
        )

    return {"Popen": Popen, "check_output": giving(as_text, subprocess.check_output)}


def _string(string: Any) -> Names:
    methods = """lower upper split rsplit strip lstrip rstrip replace find rfind count index zfill
        ljust rjust center capitalize"""
    return {
        **{name: getattr(str, name) for name in methods.split()},
        **{
            name: getattr(string, f"ascii_{name}") for name in ("letters", "lowercase", "uppercase")
        },
        "join": lambda words, separator=" ": separator.join(words),
        "maketrans": bytewise(bytes.maketrans),
        "translate": strings.translate,
        "atoi": int,
        "atof": float,
    }


def _types(types: Any) -> Names:
    kinds = {
        "Int": int, "Long": int, "Float": float, "Boolean": bool, "String": str, "Unicode": str,
        "List": list, "Tuple": tuple, "Dict": dict, "Dictionary": dict, "Type": type, "Class": type,
        "Slice": slice, "File": files.File,
    }  # fmt: skip
    return {"StringTypes": (str,), **{f"{name}Type": kind for name, kind in kinds.items()}}


def _warnings(warnings: Any) -> Names:
    """Many programs silence all warnings. Those that mean a wrong result must still stop them."""
    names = ("filterwarnings", "simplefilter", "resetwarnings")
    return {
        name: giving(lambda _: functions.raise_on_silent_changes(), getattr(warnings, name))
        for name in names
    }


def _numpy(_: Any) -> Names:
    from .arrays import FUNCTIONS  # only now, because it imports NumPy

    return FUNCTIONS


CHANGES: dict[str, Names | Callable[[Any], Names]] = {
    # The program has imported the runtime by now, under the name `_py2`.
    "__builtin__": lambda _: {name: getattr(sys.modules["_py2"], name) for name in BUILTINS},
    "base64": _on_bytes("b64encode", "b64decode", "urlsafe_b64encode", "urlsafe_b64decode"),
    "binascii": _on_bytes("hexlify", "unhexlify", "crc32", "a2b_hex", "b2a_hex"),
    "bz2": _bz2,
    "collections": {"defaultdict": hashing.DefaultDict, "Counter": hashing.Counter},
    "cStringIO": {"StringIO": files.StringIO},
    "gzip": _gzip,
    "hashlib": _hashlib,
    "imp": {"load_source": dynamic.load_source},
    "io": {"BytesIO": files.StringIO},
    "itertools": lambda m: {
        "izip": zip,
        "imap": map,
        "ifilter": filter,
        "izip_longest": m.zip_longest,
        "ifilterfalse": m.filterfalse,
    },
    "json": _json,
    "math": _math,
    "matplotlib.pylab": _numpy,
    "md5": lambda m: dict.fromkeys(["new", "md5"], _hashlib(m)["md5"]),
    "numpy": _numpy,
    "operator": {
        "div": arithmetic.div,
        "__div__": arithmetic.div,
        "idiv": arithmetic.idiv,
    },
    "pickle": _pickle,
    "pylab": _numpy,
    "random": _random,
    "re": patterns.FUNCTIONS,
    "scipy": _numpy,
    "scipy.stats": lambda m: {"mode": partial(m.mode, keepdims=True)},
    "sets": {"Set": hashing.Set, "ImmutableSet": frozenset},
    "six.moves": {
        "StringIO": files.StringIO,
        "cStringIO": files.StringIO,
    },
    "string": _string,
    "StringIO": {"StringIO": files.StringIO},
    "struct": _struct,
    "subprocess": _subprocess,
    "sys": {
        "maxint": sys.maxsize,
        "setdefaultencoding": lambda name: None,
        "exc_clear": lambda: None,
    },
    "types": _types,
    "UserDict": lambda m: {"DictMixin": m.abc.MutableMapping, "IterableUserDict": m.UserDict},
    "ConfigParser": lambda m: {"SafeConfigParser": m.ConfigParser},
    "warnings": _warnings,
    "zlib": _on_bytes("compress", "decompress", "crc32", "adler32"),
}
