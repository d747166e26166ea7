import numpy as np
from numpy.testing import assert_allclose

from models.support.training import mean_over, minibatches
from models.support.tumours import generate


def test_shuffled_minibatches_weigh_each_row_once():
    x = np.arange(7.0)
    batches = list(minibatches(x, -x, 3, np.random.RandomState(0)))
    order = np.concatenate([rows for rows, _ in batches]).tolist()
    assert sorted(order) == x.tolist() != order
    assert_allclose(mean_over(batches, lambda x, y: np.mean(x * y)), -13)


def test_the_last_shift_of_the_tumour_classes_repeats():
    rng = np.random.RandomState(0)
    x, y = generate(41, [1, 2], 1e-12 * np.eye(2), [3, [0, 5]], 4, one_hot=True, rng=rng)
    assert y.sum(axis=0).tolist() == [10] * 4
    assert_allclose(x, y @ [[1, 2], [4, 5], [1, 7], [1, 7]], atol=1e-4)
