"""Every public name tells `help` about itself, and the examples in what it tells are right."""

import doctest
import inspect
import pkgutil
import pydoc
from importlib import import_module

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.graph.op import Op

PATHS = "tensor gof compile sandbox compat scan_module gradient printing scalar ifelse configparser"


def public_modules():
    yield theano
    for path in [*PATHS.split(), "gpuarray", "sparse", "optim"]:
        module = import_module(f"minitheano.{path}")
        yield module
        for inner in pkgutil.walk_packages(getattr(module, "__path__", []), f"{module.__name__}."):
            yield import_module(inner.name)


def is_ours(value):
    """The small library is left out: it is explained at the top of each of its files."""
    if inspect.isfunction(value) or inspect.isclass(value):
        home = value.__module__
        return home.startswith("minitheano.") and not home.startswith("minitheano.graph.")
    return callable(value) and type(value).__module__.startswith(("minitheano.", "functools"))


def public_callables():
    found = {}
    for module in public_modules():
        for name in dir(module):
            value = getattr(module, name)
            found.setdefault(id(value), (f"{module.__name__}.{name}", value))
            # The methods of an op are those of `Op`, and are explained there.
            if inspect.isclass(value) and not issubclass(value, Op):
                for attribute, member in inspect.getmembers(value):
                    member = member.fget if isinstance(member, property) else member
                    found.setdefault(id(member), (f"{name}.{attribute}", member))
    return {name: value for name, value in found.values() if "._" not in name and is_ours(value)}


PUBLIC = public_callables()
WITH_EXAMPLES = [name for name, value in PUBLIC.items() if ">>>" in (value.__doc__ or "")]


def test_every_public_name_has_a_docstring():
    assert {"minitheano.tensor.tanh", "minitheano.optim.adam", "TensorConstant.exp"} <= set(PUBLIC)
    assert [name for name, value in PUBLIC.items() if not value.__doc__] == []


def test_no_op_or_type_is_described_by_its_class_alone():
    instances = {n: v for n, v in PUBLIC.items() if isinstance(v, T.Elemwise | T.TensorType)}
    assert [name for name, value in instances.items() if value.__doc__ == type(value).__doc__] == []


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_example(name):
    names = {"np": np, "theano": theano, "T": T}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), names, name, "", 0)
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0


@pytest.mark.parametrize(
    ("function", "parameters", "words"),
    [
        (T.tanh, ["x"], "sinh(x) / cosh(x)"),
        (T.clip, ["x", "low", "high"], "from low to high"),
        (T.dmatrix, ["name"], "a matrix of dtype float64"),
        (T.row, ["name", "dtype"], "a row"),
        (T.dscalars, ["names"], "dscalars(*names"),
        (T.dvector().exp, [], "e to the power x"),
    ],
)
def test_help_is_about_that_very_function(function, parameters, words):
    assert list(inspect.signature(function).parameters) == parameters
    assert words in pydoc.plain(pydoc.render_doc(function))


def test_a_users_op_does_not_borrow_the_help_of_its_namesake():
    own = theano.Elementwise("tanh", np.sin, lambda g, out, x: g * T.cos(x))
    assert own.__doc__ == theano.Elementwise.__doc__
    assert "grad" in inspect.signature(theano.Elementwise).parameters


# What Theano lacks stays out of `import *`, where it could hide an old program's own names.
NEWER = {
    T: "sign einsum matmul logaddexp logsumexp broadcast_to expand_dims flip moveaxis pad "
    "take_along_axis linalg cholesky det norm slogdet solve",
    T.nnet: "gelu log_softmax silu",
}


@pytest.mark.parametrize("module", [theano, T, T.basic, T.nnet])
def test_no_helper_leaks(module):
    names = {}
    exec(f"from {module.__name__} import *", names)
    assert set(names) - {"__builtins__"} == set(dir(module)) - set(NEWER.get(module, "").split())
    assert not {"Any", "Callable", "TYPE_CHECKING", "publish", "named"} & set(names)
