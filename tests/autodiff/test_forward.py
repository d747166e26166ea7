import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano.tensor as T
from tests.helpers import run

W, X, V, U = (np.random.default_rng(0).normal(size=shape) for shape in [(2, 3), 3, (2, 3), 2])


def test_products_with_the_jacobian_of_a_layer():
    slope = 1 - np.tanh(W @ X) ** 2
    forward = run(lambda w, x, v: T.Rop(T.tanh(w @ x), [w, x], [v, x]), W, X, V)
    assert_allclose(forward, slope * (V @ X + W @ X))
    backward = run(lambda w, x, u: T.Lop(T.tanh(w @ x), x, u), W, X, U)
    assert_allclose(backward, (U * slope) @ W)


def test_rop_of_a_gradient_is_a_product_with_the_hessian():
    product = run(lambda x, v: T.Rop(T.grad((x**4).sum(), x), x, v), X, V[0])
    assert_allclose(product, 12 * X**2 * V[0])


def test_outputs_may_depend_on_each_other_or_on_nothing():
    def outputs(x):
        y = x**2
        return [y, 3 * y, y, T.ones(3)]

    assert_allclose(run(lambda x: T.Lop(outputs(x), x, [x] * 4), X), 10 * X**2)
    assert_allclose(run(lambda x: T.Rop(outputs(x), x, x), X), np.outer([2, 6, 2, 0], X**2))


def test_rop_is_as_stable_as_grad():
    z = np.array([-1000.0, 1000])
    assert run(lambda v: T.Rop(T.log(T.nnet.sigmoid(v)), v, T.ones(2)), z).tolist() == [1, 0]


def test_each_variable_needs_an_eval_point_of_its_shape():
    x, y = T.dvectors("x", "y")
    with pytest.raises(ValueError, match="one eval point each"):
        T.Rop(x * y, [x, y], x)
    with pytest.raises(ValueError, match="shape"):
        T.Rop(x * y, x, T.dmatrix())
