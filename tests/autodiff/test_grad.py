import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import DisconnectedInputError, disconnected_grad, zero_grad
from tests.helpers import gradient


def test_any_order_of_derivative():
    x = np.array([0.0, 2.0])
    slopes = [gradient(lambda v: v**3, x, order=order) for order in range(1, 6)]
    assert_allclose(slopes, [[0, 12], [0, 12], [6, 6], [0, 0], [0, 0]])


def test_the_result_has_the_form_of_wrt():
    x = T.dscalar("x")
    assert [type(T.grad(x, wrt)) for wrt in (x, [x], (x,))] == [T.TensorVariable, list, tuple]


def test_depth_and_sharing_cost_nothing_extra():
    def chain(v):
        for _ in range(1100):
            v = (v + v) / 2
        return v

    assert gradient(chain, np.array(3.0)) == 1


@pytest.mark.parametrize(
    "step",
    [T.argmax, T.round, T.floor, lambda v: v > 0, lambda v: v // 2, lambda v: v.astype("int32")],
)
def test_a_step_function_has_zero_gradient(step):
    with pytest.warns(UserWarning, match="always zero"):
        assert_array_equal(gradient(lambda v: step(v) * 2.0, np.array([1.5, 2.5])), [0, 0])


def test_an_integer_input_has_a_float_gradient():
    assert gradient(lambda n: n * 2.5, np.array(3)) == 2.5


@pytest.mark.parametrize(
    ("build", "want"),
    [
        (lambda v: T.maximum(v, 0), 1),
        (lambda v: T.maximum(0, v), 0),
        (lambda v: T.minimum(v, 0), 1),
        (T.nnet.relu, 0.5),
        (abs, 0),
        (lambda v: T.clip(v, 0, 1), 1),
        (lambda v: T.clip(v, -1, 0), 1),
    ],
)
def test_gradients_at_kinks_are_theanos(build, want):
    assert gradient(build, np.array(0.0)) == want


def test_tied_extremes_share_the_gradient():
    assert_array_equal(gradient(T.min, np.array([1.0, 1.0, 2.0])), [0.5, 0.5, 0])


def test_prod_is_exact_at_zeros_to_second_order():
    x = np.array([0.0, 0.0, 5.0])
    assert_array_equal(gradient(T.prod, x), [0, 0, 0])
    assert_array_equal(gradient(T.prod, x, order=2), [5, 5, 0])


def test_a_rejected_branch_adds_nothing_even_when_nested_or_shared():
    x = np.array([-4.0, 0.0, 4.0, 9.0])

    def nested(v):
        return T.switch(v > 0, T.switch(v > 5, T.log(v), T.sqrt(v)), -v)

    def shared(v):
        root = T.sqrt(v)
        return T.switch(v > 5, root, 0) + T.switch(v <= 0, 1, 2 * root)

    assert_allclose(gradient(nested, x), [-1, -1, 1 / 4, 1 / 9])
    assert_allclose(gradient(nested, x, order=2), [0, 0, -1 / 32, -1 / 81])
    assert_allclose(gradient(shared, x), [0, 0, 1 / 2, 1 / 2])


def test_a_rejected_branch_is_masked_across_broadcasting():
    keep = np.array([[0, 1], [0, 1], [0, 0]])
    got = gradient(lambda v: T.switch(keep, T.sqrt(v), 0), np.array([-1.0, 4.0]))
    assert_allclose(got, [0, 0.5])


def test_a_nan_in_the_chosen_branch_is_not_hidden():
    assert np.isnan(gradient(lambda v: T.switch(v < 0, T.sqrt(v), 0), np.array(-1.0)))


def test_disconnected_inputs():
    x, w = T.dscalar("x"), T.dvector("w")
    for cost in (x**2, x * disconnected_grad(w).sum(), x * w.shape[0]):
        with pytest.raises(DisconnectedInputError, match="depend on w"):
            T.grad(cost, w)
    with pytest.warns(UserWarning, match="depend on w"):
        assert_array_equal(T.grad(x, w, disconnected_inputs="warn").eval({w: [3, 4]}), [0, 0])
    assert T.grad(x, w, disconnected_inputs="ignore", return_disconnected="None") is None
    assert T.grad(zero_grad(x), x).eval({x: 1}) == 0


def test_consider_constant_and_known_grads():
    x = T.dscalar("x")
    u = 2 * x
    assert T.grad(u * x, x, consider_constant=[u]).eval({x: 3}) == 6
    assert T.grad(u * u, u, consider_constant=[u]).eval({x: 3}) == 12
    assert T.grad(None, x, known_grads={u: x}).eval({x: 3}) == 6


def test_the_cost_must_be_a_scalar():
    v = T.dvector("v")
    with pytest.raises(TypeError, match=r"v is float64 \(\?\).*\.mean\(\)"):
        T.grad(v, v)


def test_a_known_gradient_needs_no_value_for_its_variable():
    x, v, w = T.dvector("x"), T.dvector("v"), T.dmatrix("w")
    slope = T.grad(None, w, known_grads={T.dot(x, w): v})
    assert_array_equal(theano.function([x, v], slope)([1, 2], [3]), [[3], [6]])
