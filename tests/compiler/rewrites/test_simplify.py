import numpy as np
import pytest
from numpy.testing import assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import op_names, run


def ops_after_rewriting(inputs, output):
    return op_names(theano.function(inputs, output).rewritten.results)


def test_equal_subexpressions_are_computed_once():
    x = T.dvector("x")
    assert ops_after_rewriting([x], T.exp(x * 3) + T.exp(x * 3)) == ["mul", "exp", "add"]


def test_constants_are_folded():
    x = T.dvector("x")
    assert ops_after_rewriting([x], x * T.sqrt(T.arange(3).sum())) == ["mul"]


def test_the_gradient_of_a_sum_of_squares_is_one_product():
    x = T.dvector("x")
    assert ops_after_rewriting([x], T.grad((x**2).sum(), x)) == ["mul"]


def test_the_users_graph_is_left_alone():
    x = T.dvector("x")
    y = x * 1
    y.name = "y"
    theano.function([x], y)
    assert (x.name, op_names([y])) == ("x", ["mul"])


@pytest.mark.parametrize(
    "build",
    [
        lambda x: x * 0,
        lambda x: x - x,
        lambda x: x / x,
        lambda x: 1 / (x + 0),
        lambda x: (x + 1e30) - 1e30,
        lambda x: np.negative(-x) * 1 - (-x) ** 2,
    ],
)
def test_special_values_survive(build):
    x = np.array([-0.0, 0.0, -2.0, np.inf, np.nan])
    with np.errstate(all="ignore"):
        assert_array_equal(run(build, x), build(x))


def test_a_folded_length_of_one_does_not_start_to_broadcast():
    x = T.dvector("x")
    f = theano.function([x], x + T.zeros((T.constant(3) - 2,)))
    with pytest.raises(ValueError):
        f([1, 2])


def test_a_length_is_read_at_its_source_and_the_skipped_work_is_still_checked():
    x, w = T.dmatrix("x"), T.dvector("w")
    f = theano.function([x, w], T.exp(T.dot(x, w)).shape[0])
    assert op_names(f.rewritten.outputs) == ["length"]
    assert f(np.ones((3, 2)), np.ones(2)) == 3
    with pytest.raises(ValueError, match="do not match"):
        f(np.ones((3, 2)), np.ones(5))
