"""What NumPy, SciPy and the standard library had in Theano's day, and have dropped since.

A module gets its old names once it has been imported, and through its `__getattr__`. So nothing is
imported early, `dir` and `import *` are as they were, and no name that exists today is hidden.
A call that works today keeps its result: `np.load` and `np.fromstring` only accept more.
Like `python2/`, this file runs before the script, and must not import minitheano.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def _aliases(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_NUMPY = _aliases(
    """float_=float64 complex_=complex128 cfloat=complex128 longfloat=longdouble string_=bytes_
    unicode_=str_ bool8=bool_ int0=intp uint0=uintp object0=object_ Inf=inf Infinity=inf infty=inf
    PINF=inf NaN=nan NAN=nan product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round
    row_stack=vstack trapz=trapezoid mat=asmatrix rank=ndim"""
)
NUMPY_STAR_NAMES = [*_NUMPY, "cast", "asscalar", "asfarray", "in1d", "NINF"]


class _Casts:
    """`np.cast[dtype](value)`."""

    def __getitem__(self, dtype: Any) -> Callable[[Any], Any]:
        return lambda value: import_module("numpy").asarray(value).astype(dtype)


def _numpy(np: Any) -> None:
    def asfarray(a: Any, dtype: Any = float) -> Any:
        return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)

    faults = ("VisibleDeprecationWarning", "ComplexWarning", "AxisError", "RankWarning")
    _restore(np, {
        **{old: f"numpy:{new}" for old, new in _NUMPY.items()},
        **{kind.__name__: kind for kind in (float, int, complex, object, str)}, "unicode": str,
        **{name: f"numpy.exceptions:{name}" for name in faults},
        "math": "math:", "warnings": "warnings:", "NINF": -np.inf, "PZERO": 0.0, "NZERO": -0.0,
        "cast": _Casts(), "asfarray": asfarray, "alen": len,
        "asscalar": lambda a: a.item(),
        "msort": lambda a: np.sort(a, axis=0),
        "in1d": lambda a, b, *others, **options: np.isin(a, b, *others, **options).ravel(),
    })  # fmt: skip
    np.load = import_module(f"{__package__}.saved.plain_data").reading_plain_data(np.load)
    read_text = np.fromstring

    @functools.wraps(read_text)
    def fromstring(
        string: Any, dtype: Any = float, count: int = -1, sep: str = "", **options: Any
    ) -> Any:
        if sep:
            return read_text(string, dtype, count, sep=sep, **options)
        return np.frombuffer(
            string.encode() if isinstance(string, str) else string, dtype, count
        ).copy()

    np.fromstring = fromstring


def _pickle(pickle: Any) -> None:
    """It reads Python 2's arrays, and what Theano saved."""
    import_module(f"{__package__}.saved.unpicklers").install()


def _inspect(inspect: Any) -> None:
    spec = import_module("collections").namedtuple("ArgSpec", "args varargs keywords defaults")
    _restore(
        inspect, {"ArgSpec": spec, "getargspec": lambda f: spec(*inspect.getfullargspec(f)[:4])}
    )


def _scipy_misc(misc: Any) -> None:
    images = ("imread", "imsave", "imresize", "toimage", "bytescale")
    _restore(misc, {
        **{name: f"scipy.special:{name}" for name in ("logsumexp", "comb", "factorial")},
        **{name: f"{__package__}.images:{name}" for name in images},
    })  # fmt: skip


_ABSTRACT = """Callable Container Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Sequence Set Sized ValuesView Generator"""
_RESTORERS: dict[str, Callable[[Any], None]] = {
    "numpy": _numpy,
    "pickle": _pickle,
    "inspect": _inspect,
    "scipy": lambda m: _restore(m, {"misc": "scipy.misc:"}),
    "scipy.misc": _scipy_misc,
    "scipy.ndimage": lambda m: _restore(m, {"imread": f"{__package__}.images:imread"}),
    "collections": lambda m: _restore(m, {n: f"collections.abc:{n}" for n in _ABSTRACT.split()}),
    "time": lambda m: _restore(
        m, {"clock": m.perf_counter if sys.platform == "win32" else m.process_time}
    ),
    "fractions": lambda m: _restore(m, {"gcd": "math:gcd"}),
}


def _restore(module: Any, names: dict[str, Any]) -> None:
    """A value such as "math:gcd" is imported when it is asked for."""
    todays = vars(module).get("__getattr__")

    def __getattr__(name: str) -> Any:
        if name not in names:
            if todays:
                return todays(name)
            raise AttributeError(
                f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module
            )
        if not isinstance(names[name], str):
            return names[name]
        home, _, attribute = names[name].partition(":")
        return getattr(import_module(home), attribute) if attribute else import_module(home)

    module.__getattr__ = __getattr__


def install() -> None:
    """`minitheano run` loads this file under two names, so `sys` remembers that it has run."""
    if not hasattr(sys, "_minitheano_surroundings"):
        vars(sys)["_minitheano_surroundings"] = True
        for name, restore in _RESTORERS.items():
            when_imported(name, restore)


def when_imported(name: str, action: Callable[[Any], object]) -> None:
    """Call `action` with the module: now if it has been imported, or else as soon as it is."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watcher(name, action))


class _Watcher:
    """An import hook that lets the others find one module, and acts once that has loaded."""

    def __init__(self, name: str, action: Callable[[Any], object]) -> None:
        self.name, self.action = name, action

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name:
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_act(module: ModuleType) -> None:
                load(module)
                self.name = ""
                self.action(module)

            spec.loader.exec_module = load_and_act  # type: ignore[method-assign]
        return spec
