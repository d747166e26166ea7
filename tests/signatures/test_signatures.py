"""A call that suits one of Theano's signatures means the same here: order, names and defaults."""

from importlib import import_module

import pytest

import minitheano
from tests.signatures.record import OBJECTS, TABLE, parameters_of

THEANOS = {name: rest for name, *rest in map(str.split, TABLE.read_text().splitlines())}

# For each reason, the functions that it covers, and the parameters of Theano's that they differ in.
DELIBERATE = {
    "Operands go by position": {
        "theano.dot": "l r",
        "power": "x y",
        "isnan": "a",
        "isinf": "a",
        "theano.tensor.nlinalg.diag": "x",
        "change_flags": "args=()",
    },
    "Theano hands `*args` on, and these name the ones that it needs": {
        "tensor": "* +broadcastable",
        "matrix_dot": "*",
    },
    "The default is spelt differently, and means the same": {
        "AbstractConv2d_gradInputs": "subsample=(1,1) filter_dilation=(1,1)",
        "AbstractConv2d_gradWeights": "subsample=(1,1) filter_dilation=(1,1)",
        "AbstractConv3d_gradInputs": "subsample=(1,1,1) filter_dilation=(1,1,1)",
        "AbstractConv3d_gradWeights": "subsample=(1,1,1) filter_dilation=(1,1,1)",
        "variable:flatten": "ndim=1",
        "Assert": "msg='TheanoAssertfailed!'",
        "DebugMode": "linker=...",
        "Print": "global_fn=...",
        "theano.clone": "copy_inputs=...",
        "theano.scan_module.clone": "copy_inputs=...",
        "scan_checkpoints": "sequences=... non_sequences=...",
    },
    "These arguments choose among cuDNN's algorithms, and have one order here": {
        "GpuDnnConvGradI": "inplace=False algo=None",
        "GpuDnnConvGradW": "inplace=False algo=None",
    },
    "`ndim` may come second, but so may a length, as in NumPy's `x.reshape(-1, 1)`": {
        "variable:reshape": "ndim=None",
    },
    "A choice among floats gives floats, where Theano truncates them": {
        "streams:choice": "dtype='int64'",
    },
    "Programs use these classes in `isinstance`, and only Theano's own ops construct them": {
        "Variable": "owner=None index=None name=None",
        "SparseVariable": "owner=None index=None name=None",
        "TensorVariable": "owner=None index=None name=None",
        "Constant": "type data name=None",
        "SparseConstant": "type data name=None",
        "TensorConstant": "type data name=None",
        "SharedVariable": "name type value strict allow_downcast=None container=None",
        "RandomStateSharedVariable": "name type value strict allow_downcast=None container=None",
        "Elemwise": "scalar_op inplace_pattern=None name=None nfunc_spec=None openmp=None",
        "Function": " ".join(THEANOS["theano.compile.Function"]),
    },
    "They serve the optimiser's internals, or Theano's own ops": {
        "io_toposort": "orderings=None clients=None",
        "variable:get_scalar_constant_value": "absent",
        "function:free": "absent",
        "mode:clone": "absent",
        "mode:get_linker_optimizer": "absent",
        "mode:register": "absent",
        "mode:requiring": "absent",
        "streams:gen": "absent",
        "mrg:pretty_return": "absent",
    },
    "There is no GPU and no complex tensor, and the gradient of a tensor is dense": {
        "TensorType": "sparse_grad=False",
        "function:sync_shared": "absent",
        "variable:conj": "absent",
        "variable:conjugate": "absent",
    },
}
EXPECTED = {name: words for group in DELIBERATE.values() for name, words in group.items()}


def ours(name):
    """What has that name here, or None."""
    if ":" in name:
        kind, method = name.split(":")
        return getattr(OBJECTS[kind](minitheano), method, None)
    path, last = name.rsplit(".", 1)
    return getattr(import_module(f"mini{path}"), last)


def differences(name):
    """Those of Theano's parameters that are absent here, in another place or with another default.

    We may add optional parameters after Theano's, and may give a default where it has none.
    """
    if ours(name) is None:
        return "absent"
    own = parameters_of(ours(name))
    theirs = [word for word in THEANOS[name] if word != "**"]
    found = [
        word
        for word, mine in zip(theirs, own + [""] * len(theirs), strict=False)
        if word not in (mine, mine.split("=")[0])
    ]
    required = [word for word in own[len(theirs) :] if "=" not in word and "*" not in word]
    return " ".join(found + [f"+{word}" for word in required])


@pytest.mark.parametrize("name", THEANOS)
def test_the_signature_is_theanos(name):
    assert differences(name) == EXPECTED.get(name, EXPECTED.get(name.split(".")[-1], ""))


def test_each_deliberate_difference_is_about_something():
    assert set(EXPECTED) <= {*THEANOS, *(name.split(".")[-1] for name in THEANOS)}
