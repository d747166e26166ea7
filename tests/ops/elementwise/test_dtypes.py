import itertools
import operator

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import run

DTYPES = ["bool", "uint8", "int8", "int32", "int64", "float32", "float64"]


@pytest.mark.parametrize("op", [operator.add, operator.mul, operator.lt, operator.mod])
def test_two_variables_meet_as_in_numpy(op):
    for first, second in itertools.product(DTYPES, repeat=2):
        a, b = np.full(2, 3, first), np.full(2, 2, second)
        got, want = run(op, a, b), op(a, b)
        assert op(T.vector(dtype=first), T.vector(dtype=second)).dtype == got.dtype == want.dtype
        assert got.tolist() == want.tolist()


@pytest.mark.parametrize("number", [2, 2.5])
def test_python_numbers_are_weak(number):
    for dtype in DTYPES:
        want = (np.ones(2, dtype) * number).dtype
        want = "int16" if want == "uint8" and type(number) is int else want  # as in Theano
        assert (T.vector(dtype=dtype) * number).dtype == want
        assert (T.vector(dtype=dtype) * T.constant(number)).dtype == want


@pytest.mark.parametrize(
    ("dtype", "number", "want"),
    [
        ("uint8", 300, 301),
        ("uint8", -2, -1),
        ("int32", 2**40, 2**40 + 1),
        ("int64", 2**70, 2.0**70),
        ("float32", 1e300, 1e300),
    ],
)
def test_a_literal_that_does_not_fit_widens_the_result(dtype, number, want):
    assert run(lambda v: v + number, np.ones((), dtype)) == want


def test_a_float_function_of_integers_gives_floatx():
    for dtype, f in itertools.product(["bool", "int8", "int64"], [T.exp, T.nnet.sigmoid, T.mean]):
        assert run(f, np.ones(2, dtype)).dtype == "float64"


def test_a_float32_model_stays_float32(float32):
    x, y = T.matrix("x"), T.lvector("y")
    w = theano.shared(np.ones((3, 2), "float32"))
    p = T.nnet.softmax(T.dot(x, w) * 0.1)
    cost = T.nnet.categorical_crossentropy(p, y).sum() / y.shape[0] + T.sqrt(y).mean() + x.var()
    outputs = [cost, T.grad(cost, w), y / 2, T.neq(y, 0).mean(), T.dot(y, x)]
    got = theano.function([x, y], outputs)(np.ones((2, 3), "float32"), [0, 1])
    assert {v.dtype for v in outputs} == {value.dtype.name for value in got} == {"float32"}


def test_comparisons_are_not_blurred_by_floatx(float32):
    assert run(lambda n: n > 2.0**24, np.array(2**24 + 1))


def test_a_float32_sum_does_not_stall():
    column = np.array([[2.0**24] * 2, [1, 1], [1, 1]], "float32")
    assert run(lambda x: x.sum(axis=0), column).tolist() == [2**24 + 2] * 2


def test_integer_division_by_zero_raises():
    for op in (operator.floordiv, operator.mod):
        with pytest.raises(ZeroDivisionError):
            run(op, np.array([1, 2]), np.array([1, 0]))
