"""Theano's rarer names. The expected values are Theano 1.0.5's, unless a comment says otherwise."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T

V, M = [1.0, 3, 5], [[1.0, 2, 3], [6, 5, 4]]
ORDERS = np.array([[1, 2, 0], [2, 1, 0]], "int32")

# The function, its operand, its value, and the gradient of its entries weighted by 1, 2, 3, ...
CASES = {
    "largest": (lambda x: T.largest(x, 3), V, [3, 3, 5], [0, 0, 3]),
    "smallest": (lambda x: T.smallest(3, x), V, [1, 3, 3], [1, 2, 0]),
    "largest of 3": (lambda x: T.largest(x, 4.5 - x, x * 0 + 2), V, [3.5, 3, 5], [-1, 2, 3]),
    "smallest of 3": (lambda x: T.smallest(x, 4.5 - x, x * 0 + 2), V, [1, 1.5, -0.5], [1, -2, -3]),
    "DimShuffle": (
        T.DimShuffle((False, False), (1, "x", 0)),
        M,
        [[[1, 6]], [[2, 5]], [[3, 4]]],
        [[1, 3, 5], [2, 4, 6]],
    ),
    "one order": (
        lambda x: T.permute_row_elements(x, ORDERS[0]),
        M,
        [[2, 3, 1], [5, 4, 6]],
        [[3, 1, 2], [6, 4, 5]],
    ),
    "one row": (lambda x: T.permute_row_elements(x, ORDERS), V, [[3, 5, 1], [5, 3, 1]], [9, 6, 6]),
    # Entry j lands at ORDERS[i, j], and gets that place's weight. Theano's gradient is wrong here.
    "inverse order": (
        lambda x: T.permute_row_elements(x, ORDERS, True),
        M,
        [[3, 1, 2], [4, 5, 6]],
        [[2, 3, 1], [6, 5, 4]],
    ),
    "copies": (
        lambda x: T.extra_ops.cpu_contiguous(T.tensor_copy(x)).transfer("cpu"),
        V,
        V,
        [1, 2, 3],
    ),
    "loss": (
        lambda x: T.nnet.crossentropy_softmax_1hot(x, [1, 2])[0],
        M,
        [1.407606, 2.407606],
        [[0.090031, -0.755272, 0.665241], [1.330482, 0.489457, -1.819939]],
    ),
    "probabilities": (
        lambda x: T.nnet.crossentropy_softmax_1hot(x, [1, 2])[1],
        M,
        [[0.090031, 0.244728, 0.665241], [0.665241, 0.244728, 0.090031]],
        [[-0.141817, -0.14077, 0.282587], [-0.282587, 0.14077, 0.141817]],
    ),
    "loss with bias": (
        lambda b: T.nnet.crossentropy_softmax_1hot_with_bias(M, b, [1, 2])[0],
        V,
        [3.050946, 0.407606],
        [0.182417, -0.463229, 0.280812],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_value_and_gradient(name):
    function, operand, value, gradient = CASES[name]
    x = T._shared(np.array(operand))
    y = function(x)
    weights = np.arange(1, np.size(value) + 1).reshape(np.shape(value))
    assert_allclose(y.eval(), value, atol=1e-6)
    assert_allclose(T.grad((y * weights).sum(), x).eval(), gradient, atol=1e-6)


def test_an_inverse_permutation_keeps_its_dtype():
    inverse = T.inverse_permutation(ORDERS).eval()
    assert inverse.tolist() == [[2, 0, 1], [2, 1, 0]] and inverse.dtype == "int32"


def test_rebroadcast_changes_the_named_axes_only():
    x = T.TensorType("float64", (False, True, True))()
    assert T.Rebroadcast((0, True), (2, False))(x).broadcastable == (True, True, False)


def test_the_lists_of_dtypes():
    kinds = {"all": "biufc", "continuous": "fc", "discrete": "biu", "integer": "iu"}
    for name, kind in {**kinds, "float": "f", "complex": "c", "int": "i", "uint": "u"}.items():
        expected = [dtype for dtype in T.all_dtypes if np.dtype(dtype).kind in kind]
        assert getattr(T, f"{name}_dtypes") == expected
    assert len(set(T.all_dtypes)) == 14


def test_a_shared_variable_has_a_default_update_only_once_it_is_given_one():
    w = theano.shared(0)
    assert not any(hasattr(v, "default_update") for v in (w, pickle.loads(pickle.dumps(w))))
    w.default_update = w + 1
    assert hasattr(w, "default_update") and not hasattr(w.clone(), "default_update")


def test_a_module_does_not_hide_the_function_of_its_name(run, tmp_path):
    (tmp_path / "script.py").write_text("""
from theano.tensor.sort import argsort
from theano.scan_module.scan import scan
from theano.scalar.basic import float32
from theano.gradient import np
import theano, theano.tensor as T
print(T.sort(np.array([2, 1])).eval(), argsort([2, 1]).eval(), theano.scan_module.scan is scan)
print(float32().dtype, theano.version.short_version)
""")
    assert run("script.py").stdout == "[1 2] [1 0] True\nfloat32 1.0.5\n"
