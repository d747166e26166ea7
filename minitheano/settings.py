"""`config`: the settings, from the program or from THEANO_FLAGS."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from minitheano.errors import missing_name

CHOICES = {
    "floatX": ("float64", "float32", "float16"),
    "compute_test_value": ("off", "ignore", "warn", "raise", "pdb"),
    "on_unused_input": ("raise", "warn", "ignore"),
}
SETTINGS = (*CHOICES, "device")

# Theano's other settings tune its C compiler, its GPU and its warnings. They do nothing here, but
# programs set them, and read them to restore them later.
IGNORED = {
    "allow_gc": True,
    "assert_no_cpu_op": "ignore",
    "base_compiledir": "",
    "cast_policy": "custom",
    "check_input": True,
    "compiledir": "",
    "compute_test_value_opt": "off",
    "cxx": "",
    "deterministic": "default",
    "exception_verbosity": "low",
    "force_device": False,
    "init_gpu_device": "",
    "int_division": "int",
    "linker": "cvm",
    "mode": "Mode",
    "on_opt_error": "warn",
    "on_shape_error": "warn",
    "openmp": False,
    "openmp_elemwise_minsize": 200000,
    "optimizer": "fast_run",
    "optimizer_excluding": "",
    "optimizer_including": "",
    "optimizer_verbose": False,
    "print_test_value": False,
    "profile": False,
    "profile_memory": False,
    "profile_optimizer": False,
    "reoptimize_unpickled_function": False,
    "warn_float64": "ignore",
}
SECTIONS = "DebugMode NanGuardMode blas cmodule compile cuda dnn gcc gpu gpuarray lib numpy nvcc"
SECTIONS += " profiling scan tensor traceback unittests vm warn"


class Section(str):
    """A group of ignored settings, such as `config.warn`. One that was never set reads as ""."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, Section())


class Config:
    floatX: str = "float64"  # the dtype of new variables
    compute_test_value: str = "off"  # see `minitheano.previews`
    on_unused_input: str = "raise"  # the default of `function`'s argument
    device: str = "cpu"

    def __init__(self, flags: str = "") -> None:
        vars(self).update(IGNORED, **{name: Section() for name in SECTIONS.split()})
        for flag in flags.split(","):
            name, _, value = flag.partition("=")
            if name.strip():
                setattr(*self.locate(name.strip()), value.strip(" '\""))

    def locate(self, dotted: str) -> tuple[Any, str]:
        """The object that holds a setting such as "scan.allow_gc", and its name there."""
        holder: Any = self
        *sections, name = dotted.split(".")
        for section in sections:
            if not isinstance(vars(holder).get(section), Section):
                vars(holder)[section] = Section()
            holder = vars(holder)[section]
        return holder, name

    def __setattr__(self, name: str, value: Any) -> None:
        if name in CHOICES and value not in CHOICES[name]:
            raise ValueError(f"config.{name} must be one of {CHOICES[name]}, not {value!r}.")
        if name == "device":
            return  # NumPy runs on the CPU, whatever is asked for
        if name not in SETTINGS and name not in vars(self):
            _warn_if_misspelt(name)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {getattr(self, name)}" for name in SETTINGS)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise missing_name("minitheano.config", name, [*SETTINGS, *vars(self)])


def _warn_if_misspelt(name: str) -> None:
    import difflib  # here, to keep `import minitheano` quick

    for setting in SETTINGS:
        if difflib.SequenceMatcher(None, name.lower(), setting.lower()).ratio() > 0.8:
            warnings.warn(f"The setting {name!r} is ignored. Is it {setting!r}?", stacklevel=3)


config = Config(os.environ.get("THEANO_FLAGS", ""))


@contextmanager
def change_flags(dotted: Mapping[str, Any] | None = None, /, **flags: Any) -> Iterator[None]:
    """Change settings inside a `with` block, or a decorated function."""
    changes = [(*config.locate(name), value) for name, value in {**(dotted or {}), **flags}.items()]
    before = [(holder, name, getattr(holder, name, "")) for holder, name, _ in changes]
    try:
        for change in changes:
            setattr(*change)
        yield
    finally:
        for change in before:
            setattr(*change)
