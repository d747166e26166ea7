"""`theano.config`: the settings, such as `config.floatX`.

As in Theano, they are read from the file `~/.theanorc`, then from the environment variable
THEANO_FLAGS, and the program may then change them. A later source overrides an earlier one.

Old programs mention many settings that only made sense for Theano, so there are three tables: those
that take effect (`HONOURED`), those that must keep a harmless value (`RESTRICTED`), and those that
are stored but do nothing (`IGNORED`).
"""

import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from minitheano.messages.missing import missing_name

# The settings that take effect, with their defaults. A value is converted to its default's type.
HONOURED = {
    "floatX": "float64",
    "compute_test_value": "off",
    "on_unused_input": "raise",
    "warn_float64": "ignore",
    "int_division": "int",  # what `/` does with integer variables, in a Python 2 program only
    "profile": False,
    "mode": "Mode",
    "optimizer": "fast_run",
    "optimizer_excluding": "",
    "optimizer_including": "",
    "NanGuardMode.nan_is_error": True,
    "NanGuardMode.inf_is_error": True,
    "NanGuardMode.big_is_error": True,
    "NanGuardMode.action": "raise",
    "DebugMode.check_finite": True,
}
CHOICES = {
    "floatX": ("float64", "float32", "float16"),
    "compute_test_value": ("off", "ignore", "warn", "raise", "pdb"),
    "on_unused_input": ("raise", "warn", "ignore"),
    "warn_float64": ("ignore", "warn", "raise", "pdb"),
    "int_division": ("int", "floatX", "raise"),
    "mode": ("Mode", "FAST_RUN", "FAST_COMPILE", "NanGuardMode", "DebugMode", "DEBUG_MODE"),
    "optimizer": (
        *("fast_run", "o4", "o3", "unsafe", "stabilize"),
        *("fast_compile", "o2", "o1", "merge", "None"),
    ),
    "NanGuardMode.action": ("raise", "warn", "pdb"),
}

# These change what Theano computes or refuses, in ways that we do not imitate. Each may have only
# the values listed here, of which the first is its default.
RESTRICTED: dict[str, tuple[Any, ...]] = {
    "cast_policy": ("custom",),
    "conv.assert_shape": (False,),
    "optdb.position_cutoff": (float("inf"),),
    "optimizer_requiring": ("",),
    "numpy.seterr_all": ("ignore", "None", "warn", "print"),
    **{
        f"numpy.seterr_{fault}": ("None", "ignore", "warn", "print")
        for fault in ("divide", "over", "under", "invalid")
    },
}

# Theano's other settings tune its C compiler, its GPU, its use of memory and its messages. They
# cannot change a result, but programs set them, and read them to restore them later.
IGNORED = {
    "allow_gc": True,
    "assert_no_cpu_op": "ignore",
    "base_compiledir": "",
    "check_input": True,
    "compiledir": "",
    "compute_test_value_opt": "off",
    "cxx": "",
    "deterministic": "default",  # every operation here is deterministic
    "device": "cpu",
    "dnn.enabled": "auto",
    "exception_verbosity": "low",
    "force_device": False,
    "gpuarray.preallocate": 0.0,
    "init_gpu_device": "",
    "lib.cnmem": 0.0,
    "linker": "cvm",
    "metaopt.optimizer_excluding": "",
    "metaopt.optimizer_including": "",
    "on_opt_error": "warn",
    "on_shape_error": "warn",
    "openmp": False,
    "openmp_elemwise_minsize": 200000,
    "optimizer_verbose": False,
    "pickle_test_value": True,
    "print_test_value": False,
    "profile_memory": False,
    "profile_optimizer": False,
    "reoptimize_unpickled_function": False,
    "scan.allow_gc": False,
    "scan.allow_output_prealloc": True,
    "tensor.cmp_sloppy": 0,
    "traceback.limit": 8,
    "unittests.rseed": "666",
    "unpickle_function": True,
}
# Groups of Theano's settings, such as `config.gcc`, that exist here but start out empty.
OTHER_SECTIONS = "blas cmodule compile cuda experimental gcc gpu nvcc profiling vm warn"

DEFAULTS = HONOURED | IGNORED | {name: values[0] for name, values in RESTRICTED.items()}
TRUTH = {"true": True, "1": True, "false": False, "0": False}


def checked(name: str, value: Any) -> Any:
    """Convert `value` to the type of the setting `name`, and refuse it if it is not allowed.

    For example, the text "False" from a file becomes False.
    """
    if name not in DEFAULTS:
        _warn_if_misspelt(name)
        return TRUTH[value.lower()] if value in ("True", "False") else value
    if name == "device":
        return "cpu"  # where NumPy runs, whatever is asked for
    if name == "mode" and hasattr(value, "excluding"):
        return value  # a Mode object
    kind: Any = type(DEFAULTS[name])
    try:
        typed = TRUTH[str(value).lower()] if kind is bool else kind(value)
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"config.{name} takes {kind.__name__} values, not {value!r}.") from None
    if name in CHOICES and typed not in CHOICES[name]:
        raise ValueError(f"config.{name} must be one of {CHOICES[name]}, not {value!r}.")
    if name in RESTRICTED and typed not in RESTRICTED[name]:
        raise ValueError(
            f"config.{name} = {value!r} changes what Theano does, and minitheano does not "
            f"implement it. Leave it at {DEFAULTS[name]!r}."
        )
    return typed


def _warn_if_misspelt(name: str) -> None:
    import difflib  # here, to keep `import minitheano` quick

    meant = {setting.rpartition(".")[2].lower(): setting for setting in [*HONOURED, "device"]}
    for match in difflib.get_close_matches(name.rpartition(".")[2].lower(), meant, 1, 0.81):
        warnings.warn(f"The setting {name!r} is ignored. Is it {meant[match]!r}?", stacklevel=4)


class Section(str):
    """A group of settings, such as `config.scan`, which holds `config.scan.allow_gc`.

    Asking a section for an unknown name gives a new, empty section. A section is also the empty
    string, so a setting that was never set reads as "".
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _section(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = checked(self._prefix + name, value)


def _section(holder: Any, name: str) -> Section:
    """The section `name` of `holder`, which is made if need be."""
    if not isinstance(vars(holder).get(name), Section):
        section = vars(holder)[name] = Section()
        vars(section)["_prefix"] = f"{holder._prefix}{name}."
    found: Section = vars(holder)[name]
    return found


class Config:
    """The class of `config`. Every assignment to one of its attributes goes through `checked`."""

    floatX: str  # the dtype of new variables
    compute_test_value: str  # see `minitheano.extensions.previews`
    on_unused_input: str  # for this and the next two, see `minitheano.compiler.build`
    warn_float64: str
    profile: bool
    mode: Any  # for this and the next five, see `minitheano.compiler.mode`
    optimizer: str
    optimizer_excluding: str
    optimizer_including: str
    NanGuardMode: Section
    DebugMode: Section
    device: str

    _prefix = ""

    def __init__(self, flags: str = "", files: Sequence[str] = ()) -> None:
        """A later file overrides an earlier one, and `flags` override them all."""
        for name in OTHER_SECTIONS.split():
            _section(self, name)
        for name, default in DEFAULTS.items():
            setattr(*self.locate(name), default)
        sources = {path: _read_file(path) for path in files if os.path.isfile(path)}
        sources["THEANO_FLAGS"] = _read_flags(flags)
        winners = {name: source for source, given in sources.items() for name in given}
        for name, source in winners.items():
            try:
                setattr(*self.locate(name), sources[source][name].strip(" '\""))
            except ValueError as error:
                raise ValueError(f"{error} It is set in {source}.") from None

    def locate(self, dotted: str) -> tuple[Any, str]:
        """The object that holds a setting such as "scan.allow_gc", and its name there."""
        *sections, name = dotted.split(".")
        holder: Any = self
        for section in sections:
            holder = _section(holder, section)
        return holder, name

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = checked(name, value)

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {getattr(*self.locate(name))}" for name in HONOURED)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise missing_name("minitheano.config", name, vars(self), look_around=False)


def _read_flags(flags: str) -> dict[str, str]:
    """The pairs in "floatX=float32,gcc.cxxflags='-a,-b'". Quotes protect a comma."""
    given = {}
    for flag in re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", flags):
        name, equals, value = flag.partition("=")
        if equals:
            given[name.strip()] = value
        elif flag.strip():
            warnings.warn(f"{flag!r} in THEANO_FLAGS has no value, and is ignored.", stacklevel=2)
    return given


def _read_file(path: str) -> dict[str, str]:
    """The settings in an INI file. Those under [global] have no prefix."""
    import configparser  # here, to keep `import minitheano` quick

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#", ";"))
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            parser.read_file(file)
    except (OSError, configparser.Error) as error:
        raise ValueError(f"Cannot read the settings in {path}: {error}") from None
    spelling = {name.lower(): name for name in DEFAULTS}  # the parser gives "floatx"
    given = {}
    for section in parser.sections():
        for option, value in parser.items(section):
            name = option if section == "global" else f"{section}.{option}"
            given[spelling.get(name.lower(), name)] = value
    return given


def settings_files() -> list[str]:
    """The paths in the variable THEANORC, which are separated as in PATH, or else `~/.theanorc`."""
    usual = ["~/.theanorc", "~/.theanorc.txt"] if sys.platform == "win32" else ["~/.theanorc"]
    listed = os.environ.get("THEANORC", os.pathsep.join(usual))
    return [os.path.expanduser(path) for path in listed.split(os.pathsep)]


config = Config(os.environ.get("THEANO_FLAGS", ""), settings_files())


@contextmanager
def change_flags(dotted: Mapping[str, Any] | None = None, /, **flags: Any) -> Iterator[None]:
    """Change settings inside a `with` block, or a decorated function.

    >>> with theano.change_flags(floatX="float32"):
    ...     T.scalar().dtype
    'float32'
    """
    changes = [(*config.locate(name), value) for name, value in {**(dotted or {}), **flags}.items()]
    before = [(holder, name, getattr(holder, name, "")) for holder, name, _ in changes]
    try:
        for change in changes:
            setattr(*change)
        yield
    finally:
        for holder, name, value in before:
            vars(holder)[name] = value
