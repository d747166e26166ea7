"""A spelling from NumPy gives NumPy's result, or an error that names the right spelling."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import minitheano as theano
import minitheano.tensor as T

VALUES = np.arange(6.0)


@pytest.mark.parametrize("lengths", [(-1, 1), (6, 1), (1, -1), (3, 2), (2, 3, 1), (6,)])
def test_reshape_takes_separate_lengths(lengths):
    assert_array_equal(theano.shared(VALUES).reshape(*lengths).eval(), VALUES.reshape(*lengths))


def test_reshape_tells_a_length_from_theanos_ndim():
    v, shape = theano.shared(VALUES), theano.shared(np.array([2, 3]))
    assert v.reshape(v.shape[0], 1).eval().shape == (6, 1)
    assert v.reshape(shape, 2).eval().shape == v.reshape(shape, ndim=2).eval().shape == (2, 3)
    with pytest.raises(TypeError, match="tuple"):
        T.reshape(v, -1, 1)


@pytest.mark.parametrize(
    "mask",
    [
        "v * (v != 0)",
        "v * (v == w)",
        "v * (1 - (v == 0))",
        "v * (1.0 * (v != 0))",
        "(v > 0) & (v != 2)",
        "(v != 0).sum()",
        "v[v != 0]",
        "T.switch(v == 0, 1, v)",
        "T.switch(v == w, 1, v)",
        "T.cast(v != w, 'float32')",
        "T.mean(v == w)",
        "np.where(v == 0, 1, v)",
    ],
)
def test_a_mask_made_with_pythons_equality_is_refused(mask):
    with pytest.raises(TypeError, match="T.eq and T.neq"):
        eval(mask, {"v": T.dvector(), "w": T.dvector(), "T": T, "np": np})


def test_equality_still_tells_variables_apart():
    v, w = T.dvectors("v", "w")
    assert (v == w, v != w, v == v) == (False, True, True)
    assert v != 0 and not (v == 0)  # noqa: SIM201
    assert v in [0, None, w, v] and v not in [0, 1.5, w]
    assert {v: 1, w: 2, 0: 3}[w] == 2


def test_a_python_boolean_can_still_be_a_new_value():
    flag = theano.shared(np.False_)
    theano.function([], updates={flag: True})()
    assert flag.get_value()


def test_a_pandas_column_can_stand_left_of_a_variable():
    column, w = pytest.importorskip("pandas").Series([1.0, 2.0]), T.dscalar("w")
    assert_array_equal((column - w).eval({w: 2}), [-1, 0])
    assert_array_equal((column.to_frame() * w).eval({w: 2}), [[2], [4]])
