"""Bring back the names that NumPy, SciPy and the standard library have dropped, such as `np.float`.

When the program imports one of these modules, we give the module a `__getattr__` function. Python
calls that function only for a name that the module lacks. So no name that exists today is hidden,
and `dir` and `import *` are as they were.

A few functions are replaced by versions that accept more: `np.load`, `np.fromstring` and pickle's
readers. Like python2/, this file runs before the script does, and must not import minitheano.
"""

import functools
import sys
from collections import namedtuple
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Each dropped name of NumPy's, and today's name for the same thing.
_PAIRS = """
    float_=float64 complex_=complex128 cfloat=complex128 longfloat=longdouble string_=bytes_
    unicode_=str_ bool8=bool_ int0=intp uint0=uintp object0=object_ Inf=inf Infinity=inf infty=inf
    PINF=inf NaN=nan NAN=nan product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round
    row_stack=vstack trapz=trapezoid mat=asmatrix rank=ndim"""
_NUMPY = dict(pair.split("=") for pair in _PAIRS.split())
# The dropped names that `from numpy import *` gives a Python 2 program.
NUMPY_STAR_NAMES = [*_NUMPY, "cast", "asscalar", "asfarray", "in1d", "NINF"]
_UNPICKLERS = f"{__package__}.saved.unpicklers"


class _Casts:
    """`np.cast[dtype](value)`."""

    def __getitem__(self, dtype: Any) -> Callable[[Any], Any]:
        return lambda value: import_module("numpy").asarray(value).astype(dtype)


def _numpy(np: Any) -> dict[str, Any]:
    """Replace `np.load` and `np.fromstring`, and return the names that NumPy has dropped."""

    def asfarray(a: Any, dtype: Any = float) -> Any:
        return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)

    np.load = import_module(_UNPICKLERS).reading_plain_data(np.load)
    read_text = np.fromstring

    @functools.wraps(read_text)
    def fromstring(
        string: Any, dtype: Any = float, count: int = -1, sep: str = "", **options: Any
    ) -> Any:
        if sep:  # NumPy still reads text, but no longer binary data
            return read_text(string, dtype, count, sep=sep, **options)
        data = string.encode() if isinstance(string, str) else string
        return np.frombuffer(data, dtype, count).copy()

    np.fromstring = fromstring
    faults = "VisibleDeprecationWarning ComplexWarning AxisError RankWarning"
    return {
        **{old: f"numpy:{new}" for old, new in _NUMPY.items()},
        **{kind.__name__: kind for kind in (float, int, complex, object, str)}, "unicode": str,
        **_from("numpy.exceptions", faults),
        "math": "math:", "warnings": "warnings:", "NINF": -np.inf, "PZERO": 0.0, "NZERO": -0.0,
        "cast": _Casts(), "asfarray": asfarray, "alen": len,
        "asscalar": lambda a: a.item(),
        "msort": lambda a: np.sort(a, axis=0),
        "in1d": lambda a, b, *others, **options: np.isin(a, b, *others, **options).ravel(),
    }  # fmt: skip


def _inspect(inspect: Any) -> dict[str, Any]:
    spec = namedtuple("ArgSpec", "args varargs keywords defaults")  # type: ignore[name-match]
    return {"ArgSpec": spec, "getargspec": lambda f: spec(*inspect.getfullargspec(f)[:4])}


def _from(module: str, names: str) -> dict[str, str]:
    return {name: f"{module}:{name}" for name in names.split()}


_IMAGES = f"{__package__}.images"
_ABSTRACT = """Callable Container Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Sequence Set Sized ValuesView Generator"""
# For each module: its dropped names, or a function that is given the module and returns them.
_DROPPED: dict[str, Any] = {
    "numpy": _numpy,
    "inspect": _inspect,
    "scipy": {"misc": "scipy.misc:"},
    "scipy.misc": _from("scipy.special", "logsumexp comb factorial")
    | _from(_IMAGES, "imread imsave imresize toimage bytescale"),
    "scipy.ndimage": _from(_IMAGES, "imread"),
    "collections": _from("collections.abc", _ABSTRACT),
    "time": {"clock": "time:perf_counter" if sys.platform == "win32" else "time:process_time"},
    "fractions": _from("math", "gcd"),
}


def _restore(dropped: Any, module: Any) -> None:
    """Give the module its dropped names.

    A value such as "math:gcd" says what to import, once the program asks for that name.
    """
    names = dropped(module) if callable(dropped) else dropped
    todays = vars(module).get("__getattr__")

    def __getattr__(name: str) -> Any:
        if name not in names:
            if todays:
                return todays(name)
            raise AttributeError(
                f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module
            )
        return resolve_name(value) if isinstance(value := names[name], str) else value

    module.__getattr__ = __getattr__


def install() -> None:
    """Restore the names, unless that has been done already.

    `minitheano run` imports this file twice, under two package names. So the flag that says "done"
    is kept on `sys`, where both copies see it.
    """
    if not hasattr(sys, "_minitheano_surroundings"):
        vars(sys)["_minitheano_surroundings"] = True
        when_imported("pickle", lambda _: import_module(_UNPICKLERS).install())
        for name, dropped in _DROPPED.items():
            when_imported(name, functools.partial(_restore, dropped))


def when_imported(name: str, action: Callable[[Any], object]) -> None:
    """Call `action` with the module: now if it has been imported, or else as soon as it is."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watcher(name, action))


class _Watcher:
    """An import hook for one module. Python's own hooks load it, and then `action` is called."""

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
                self.name = ""  # so that this hook acts only once
                self.action(module)

            spec.loader.exec_module = load_and_act  # type: ignore[method-assign]
        return spec
