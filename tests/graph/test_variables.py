import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.settings import Config


def test_constructors_give_dtype_and_broadcasting():
    assert (T.ivector().dtype, T.lscalar().dtype, T.bmatrix().dtype) == ("int32", "int64", "int8")
    assert T.frow().broadcastable == (True, False)
    assert T.col(dtype="int16").type == T.TensorType("int16", (False, True))
    assert (
        [v.name for v in T.dmatrices("x", "y")] == [v.name for v in T.dscalars("xy")] == ["x", "y"]
    )
    assert [v.ndim for v in T.tensor4s(3)] == [4, 4, 4]
    assert T.dscalars("x").name == "x"


def test_floatx_takes_effect_when_it_is_set(float32):
    assert T.matrix().dtype == T.zeros(2).dtype == "float32"
    assert theano.shared(0.0).dtype == "float64"


def test_settings_come_from_flags_and_are_checked():
    assert Config("optimizer=None, floatX=float32,device=gpu").floatX == "float32"
    with pytest.warns(UserWarning, match="floatX"):
        Config("floatx=float32")
    with pytest.raises(ValueError, match="floatX"):
        Config("floatX=int8")


def test_equality_is_identity():
    x, y = T.dscalars("x", "x")
    assert x == x and x != y and {x: 1, y: 2}[x] == 1
    assert x + 1


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda v: bool(v > 0), "T.switch"),
        (lambda v: max(v, 0), "T.maximum"),
        (math.exp, "T.exp"),
        (len, r"shape\[0\]"),
        (sum, "T.sum"),
        (lambda v: v.__setitem__(0, 1), "set_subtensor"),
        (np.median, "symbolic"),
        (lambda v: v[v], "T.cast"),
        (lambda v: -(v > 0), "T.cast"),
        (lambda v: v + "a", "numbers"),
        (lambda v: T.exp(v, v), "number"),
        (lambda v: T.vector(np.ones(2)), "shared"),
    ],
)
def test_a_misuse_says_what_to_do(mistake, advice):
    with pytest.raises(TypeError, match=advice):
        mistake(T.dvector("v"))


def test_a_missing_name_suggests_the_nearest():
    for owner, name, nearest in [
        (T, "dmatrx", "dmatrix"),
        (T.nnet, "sigmod", "sigmoid"),
        (theano, "functoin", "function"),
        (T.dvector(), "reshap", "reshape"),
    ]:
        with pytest.raises(AttributeError, match=f"does not implement.*'{nearest}'"):
            getattr(owner, name)


def test_numpy_builds_graphs():
    v, array = T.dvector("v"), np.array([1.0, 2.0])
    total = array
    total += v
    outputs = [array * v, total, np.exp(v), np.float64(2) ** v, np.dot(v, array), np.sum([v, v])]
    got = theano.function([v], outputs)([3, 4])
    for value, want in zip(got, [[3, 8], [4, 6], np.exp([3, 4]), [8, 16], 11, [6, 8]], strict=True):
        assert_allclose(value, want)
    assert_array_equal(array, [1, 2])


def test_a_shape_unpacks():
    x = T.dmatrix("x")
    rows, columns = x.shape
    assert (rows * 10 + columns + x.size).eval({x: np.ones((2, 3))}) == 29


def test_shared_values_are_copied_unless_borrowed():
    array = np.zeros(2)
    copied, borrowed = theano.shared(array), theano.shared(array, borrow=True)
    array[0] = 1
    copied.get_value()[1] = 5
    assert_array_equal([copied.eval(), borrowed.eval()], [[0, 0], [1, 0]])


def test_a_shared_value_may_change_its_shape_but_not_its_rank_or_dtype():
    s = theano.shared(np.zeros(2, "float32"), "s")
    s.set_value([1, 2, 3])
    for wrong in (np.zeros((2, 2), "float32"), np.zeros(2)):
        with pytest.raises(TypeError, match="^s is"):
            s.set_value(wrong)
    assert_array_equal(s.get_value(), [1, 2, 3])


def test_a_mismatch_of_static_lengths_is_refused_when_built():
    with pytest.raises(ValueError, match="has length 2, but .* has length 3"):
        T.zeros(2) + T.ones(3)


def test_importing_loads_nothing_but_numpy(python):
    script = (
        "import sys, numpy; before = set(sys.modules); import minitheano;"
        "new = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(new - sys.stdlib_module_names)"
    )
    assert python("-c", script).stdout.strip() == "{'minitheano'}"
