"""Write down the signatures of Theano's functions, classes and methods, for `test_signatures.py`.

Run it with a Python that has Theano 1.0.5, after adding a name to docs/theano.md:

    THEANO_FLAGS=cxx= python tests/signatures/record.py

It runs on Python 3.8, and does not import minitheano.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from unittest import SkipTest

TABLE = Path(__file__).with_name("theano_1.0.5.txt")
PAGE = Path(__file__).parents[2] / "docs" / "theano.md"
FINAL = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD

# Objects whose methods are compared. In both libraries, `theano` is the top module.
OBJECTS = {
    "variable": lambda theano: theano.tensor.dmatrix(),
    "shared": lambda theano: theano.shared(0.0),
    "function": lambda theano: theano.function([], []),
    "mode": lambda theano: theano.Mode(),
    "streams": lambda theano: theano.tensor.shared_randomstreams.RandomStreams(1),
    "mrg": lambda theano: theano.sandbox.rng_mrg.MRG_RandomStreams(1),
}


def parameters_of(function):
    """Such as ["x", "axis=None", "*rest"]. A default that is not a plain literal is "..."."""
    words = []
    for p in inspect.signature(function).parameters.values():
        if p.kind in FINAL:
            words.append("*" if p.kind is p.VAR_POSITIONAL else "**")
        elif p.default is p.empty:
            words.append(p.name)
        else:
            is_plain = isinstance(p.default, (type(None), int, float, str, tuple))
            words.append(
                f"{p.name}={p.default!r}".replace(" ", "") if is_plain else f"{p.name}=..."
            )
    return words


def documented_names():
    section = PAGE.read_text().split("## What is supported\n")[1].split("\n## ")[0]
    for row in re.findall(r"^\| `theano.*", section, re.MULTILINE):
        path, *names = re.findall(r"`(.+?)`", row)
        yield from ((path, name) for name in names)


def callables(theano):
    """Each name, with the Python function that receives its arguments."""
    for path, name in documented_names():
        try:
            yield f"{path}.{name}", getattr(import_module(path), name)
        except (ImportError, AttributeError, SkipTest):  # `sandbox.cuda` raises the last
            continue  # a name from an older Theano
    for kind, make in OBJECTS.items():
        instance = make(theano)
        for name in dir(type(instance)):
            is_new = kind != "shared" or not hasattr(theano.tensor.TensorVariable, name)
            is_method = inspect.isfunction(getattr(type(instance), name))
            if is_new and is_method and not name.startswith("_"):
                yield f"{kind}:{name}", getattr(instance, name)


if __name__ == "__main__":
    import theano.sandbox.rng_mrg

    # An op's instance, such as `exp`, takes its operands by position: there is nothing to compare.
    lines = [
        " ".join([name, *parameters_of(value)])
        for name, value in callables(theano)
        if inspect.isfunction(value)
        or inspect.ismethod(value)
        or (inspect.isclass(value) and not issubclass(value, (Exception, dict)))
    ]
    TABLE.write_text("\n".join(lines) + "\n")
