"""Class labels, writing through a reshaped lookup, and Theano's rarer forms of a few calls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T

LEVELS = np.eye(2), np.zeros(2), np.ones((2, 2, 1)), np.zeros((2, 1))
LOSSES = [
    lambda z, y: T.nnet.categorical_crossentropy(T.nnet.softmax(z), y),
    lambda z, y: T.nnet.crossentropy_categorical_1hot(z, y),
    lambda z, y: T.nnet.crossentropy_softmax_1hot_with_bias(z, np.ones(2), y)[0],
    lambda z, y: T.nnet.h_softmax(z, 2, 2, 2, 1, *LEVELS, target=y),
    lambda z, y: z * T.extra_ops.to_one_hot(y, 2),
    lambda z, y: theano.map(T.nnet.categorical_crossentropy, [z[None], y[None]])[0],
]
SCORES = np.array([[1.0, 2], [4, 3]])


@pytest.mark.parametrize("mode", [None, theano.Mode(optimizer=None)])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_negative_label_is_refused(loss, mode):
    z, y = theano.shared(SCORES), T.ivector("y")
    cost, fixed = loss(z, y).sum(), loss(z, T.constant([0, -1])).sum()
    for inputs, values, out in [([y], [[0, -1]], cost), ([], [], fixed)]:
        for f in (
            theano.function(inputs, out, mode=mode),
            theano.function(inputs, updates={z: z - T.grad(out, z)}, mode=mode),
        ):
            with pytest.raises(ValueError, match="numbered from 0, but a label is -1"):
                f(*values)
    assert_array_equal(z.get_value(), SCORES)


def test_boolean_labels_are_classes_and_a_batch_may_be_empty():
    loss = T.nnet.categorical_crossentropy
    assert_allclose(loss(SCORES, np.array([False, True])).eval(), -np.log([1, 3]))
    assert loss(np.ones((0, 2)), np.zeros(0, "int32")).eval().shape == (0,)


@pytest.mark.parametrize(
    "move", [lambda x: x.reshape((-1, 2)), T.flatten, lambda x: x.flatten().reshape((2, 4))]
)
def test_writing_through_a_reshaped_lookup(move):
    table = theano.shared(np.ones((4, 2)))
    rows = move(table[np.array([[0, 3], [3, 1]])])
    assert_array_equal(T.inc_subtensor(rows, -2 * rows).eval()[:, 0], [-1, -1, 1, -3])
    assert_array_equal(T.set_subtensor(rows, 7).eval()[:, 1], [7, 7, 1, 7])
    with pytest.raises(TypeError, match="needs an indexed variable"):
        T.inc_subtensor(move(table), 1)


def test_writing_through_a_transposed_slice_gives_the_whole_transposed_as_in_theano():
    x, y = np.arange(12.0).reshape(4, 3), np.arange(6.0).reshape(3, 2)
    got = T.inc_subtensor(T.constant(x)[1:3].T, y).eval()
    x.T[:, 1:3] += y
    assert_array_equal(got, x.T)


def test_fill_diagonal_of_a_cube():
    cube, x = np.arange(27.0).reshape(3, 3, 3), T.dtensor3("x")
    f = theano.function([x], T.extra_ops.fill_diagonal(x, -1))
    got = f(cube)
    np.fill_diagonal(cube, -1)
    assert_array_equal(got, cube)
    with pytest.raises(ValueError, match="shapes do not match"):
        f(cube[:, :1])


def test_tile_with_fewer_symbolic_counts_than_axes():
    counts = T.ivector("counts")
    f = theano.function([counts], T.tile(SCORES, counts, ndim=3))
    for given in ([2], [3, 2], [2, 1, 3]):
        assert_array_equal(f(given), np.tile(SCORES[None], given))
    with pytest.raises(ValueError, match="negative"):
        f([1, 1, 1, 2])


def test_the_softmax_class():
    p = T.nnet.Softmax()(np.log([[1, 3]]))
    assert_allclose(p.eval(), [[0.25, 0.75]])
    assert isinstance(T.nnet.softmax(p).owner.op, T.nnet.Softmax)
    assert not isinstance(T.nnet.logsoftmax(p).owner.op, T.nnet.Softmax)
