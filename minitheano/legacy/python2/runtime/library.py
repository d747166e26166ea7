"""What has changed in each module. A function here gets the module, and returns its old names."""

import functools
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ... import surroundings
from . import arithmetic, dynamic, files, functions, hashing, patterns, strings
from .modules import module
from .strings import as_bytes, as_text, bytewise

Names = dict[str, Any]


def _math(math: Any) -> Names:
    def as_float(function: Callable[[float], int]) -> Callable[[Any], float]:
        return lambda x: math.copysign(function(x), x) if math.isfinite(x) else float(x)

    public = {name: f for name, f in vars(math).items() if callable(f) and name[0] != "_"}
    public |= {"floor": as_float(math.floor), "ceil": as_float(math.ceil)}
    return {
        name: functools.update_wrapper(functools.partial(_on_entries, f), getattr(math, name))
        for name, f in public.items()
    }


def _on_entries(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """NumPy took an array of one entry for a number."""
    try:
        return function(*arguments, **options)
    except TypeError:
        if all(arithmetic.entry(x) is x for x in arguments):
            raise
        return function(*map(arithmetic.entry, arguments), **options)


def _random(random: Any) -> Names:
    from .draws import Random, shared

    methods = ["seed", "randrange", "randint", "choice", "shuffle", "sample"]
    return {"Random": Random, **{name: getattr(shared, name) for name in methods}}


def _pickle(pickle: Any) -> Names:
    from . import pickles

    return {
        "load": pickles.load,
        "loads": pickles.loads,
        "dumps": _giving_text(pickle.dumps),
    }


def _json(json: Any) -> Names:
    """A `str` stood for the text that it encodes, and an object was read into a dict."""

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


def _giving_text(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: as_text(function(*arguments, **options))


def _on_bytes(*names: str) -> Callable[[Any], Names]:
    return lambda source: {name: bytewise(getattr(source, name)) for name in names}


def _struct(struct: Any) -> Names:
    names = ("pack", "unpack", "unpack_from")

    def compiled(layout: str) -> Any:
        bound = {name: functools.partial(bytewise(getattr(struct, name)), layout) for name in names}
        return SimpleNamespace(format=layout, size=struct.calcsize(layout), **bound)

    return {**_on_bytes(*names)(struct), "Struct": compiled}


def _hashlib(hashlib: Any) -> Names:
    class Hash:
        def __init__(self, algorithm: str, data: Any = b"") -> None:
            self.state = hashlib.new(algorithm, as_bytes(data))
            self.update = bytewise(self.state.update)

        def __getattr__(self, name: str) -> Any:
            return getattr(self.state, name)

    return {name: functools.partial(Hash, name) for name in ("md5", "sha1", "sha256", "sha512")}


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
    as_str = {"encoding": "ascii", "errors": "surrogateescape"}
    return {
        "Popen": type(
            "Popen",
            (subprocess.Popen,),
            {"__init__": functools.partialmethod(subprocess.Popen.__init__, **as_str)},
        ),
        "check_output": _giving_text(subprocess.check_output),
    }


def _string(string: Any) -> Names:
    methods = "lower upper split rsplit strip lstrip rstrip replace find rfind count index"
    methods += " zfill ljust rjust center capitalize"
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

    def change_filters(name: str, *arguments: Any, **options: Any) -> None:
        getattr(warnings, name)(*arguments, **options)
        functions.raise_on_silent_changes()

    names = ("filterwarnings", "simplefilter", "resetwarnings")
    return {name: functools.partial(change_filters, name) for name in names}


def _numpy(source: Any) -> Names:
    from . import arrays

    dropped = {name: getattr(sys.modules["numpy"], name) for name in surroundings.NUMPY_STAR_NAMES}
    return dropped | arrays.UFUNCS | {name: getattr(arrays, name) for name in arrays.__all__}


def _builtins(_: Any) -> Names:
    from ..expressions import BUILTINS
    from . import names

    return {name: getattr(names, name) for name in BUILTINS}


CHANGES: dict[str, Callable[[Any], Names]] = {
    "__builtin__": _builtins,
    "base64": _on_bytes("b64encode", "b64decode", "urlsafe_b64encode", "urlsafe_b64decode"),
    "binascii": _on_bytes("hexlify", "unhexlify", "crc32", "a2b_hex", "b2a_hex"),
    "bz2": _bz2,
    "collections": lambda _: {"defaultdict": hashing.DefaultDict, "Counter": hashing.Counter},
    "cStringIO": lambda _: {"StringIO": files.StringIO},
    "gzip": _gzip,
    "hashlib": _hashlib,
    "imp": lambda _: {"load_source": dynamic.load_source},
    "io": lambda _: {"BytesIO": files.StringIO},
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
    "operator": lambda _: {
        "div": arithmetic.div,
        "__div__": arithmetic.div,
        "idiv": arithmetic.idiv,
    },
    "pickle": _pickle,
    "pylab": _numpy,
    "random": _random,
    "re": lambda _: {
        "compile": patterns.compile,
        **{name: patterns.function(name) for name in patterns.FUNCTIONS},
    },
    "scipy": _numpy,
    "scipy.stats": lambda m: {"mode": functools.partial(m.mode, keepdims=True)},
    "sets": lambda _: {"Set": hashing.Set, "ImmutableSet": frozenset},
    "six.moves": lambda _: {
        "cPickle": module("cPickle"),
        "StringIO": files.StringIO,
        "cStringIO": files.StringIO,
    },
    "string": _string,
    "StringIO": lambda _: {"StringIO": files.StringIO},
    "struct": _struct,
    "subprocess": _subprocess,
    "sys": lambda m: {
        "maxint": m.maxsize,
        "setdefaultencoding": lambda name: None,
        "exc_clear": lambda: None,
    },
    "types": _types,
    "UserDict": lambda m: {"DictMixin": m.abc.MutableMapping, "IterableUserDict": m.UserDict},
    "ConfigParser": lambda m: {"SafeConfigParser": m.ConfigParser},
    "warnings": _warnings,
    "zlib": _on_bytes("compress", "decompress", "crc32", "adler32"),
}
