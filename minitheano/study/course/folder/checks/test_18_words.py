"""Stage 18: attention that writes words. The figures are those of the page's formulas in NumPy."""

import numpy as np
from graph import shared
from tools import close, gives, numbers, value
from words import attention, learner, read

WORDS = np.array([[0, 3, 1, 3, 0], [0, 2, 4, 0, 0]])


def new_weights(scale=0.3):
    """E, P, Q, K, V, W and U, for 5 letters and at most 6 positions."""
    shapes = [(5, 24), (6, 24), (24, 24), (24, 24), (24, 24), (24, 7), (7, 5)]
    random = np.random.RandomState(0)
    return [shared(random.normal(0, scale, shape)) for shape in shapes]


def test_attention():
    q, k, v = numbers(3, 4, 24) - 1.25
    mixed, looks = value(attention(*map(shared, [q, k, v])))
    assert np.allclose(looks.sum(1), 1), (
        "Each row must add up to 1. Mask before the softmax, and let a position see itself."
    )
    assert not np.triu(looks, 1).any(), (
        "A position looks at later ones, and so sees the letter that it must guess. Their "
        "proportions must be exactly 0, which a score of 0 does not give, nor one of -100."
    )
    weights = np.exp(k @ q[-1] / 24**0.5)
    assert close(looks[-1], weights / weights.sum()), (
        "The score of row i and column j is query i times key j, divided by the root of WIDTH."
    )
    assert close(mixed, looks @ v), "Row i of the result mixes the values by row i of proportions."


def test_read():
    """A word may be shorter than P. Take only the rows that it needs."""
    assert gives(read(shared(WORDS[0]), *new_weights())[0][2, 2], 0.12187788), (
        "The probabilities are wrong. Follow the page's formulas: both E and P go into h, "
        "and h is added to the attention's result before the tanh."
    )


def test_learner():
    """vmap has no rule for your LogSoftmax, so batch the cost first, and then stabilize it."""
    weights = new_weights()
    assert close(learner(weights)(WORDS), 1.80727764), (
        "The first cost is wrong. Read a word without its last letter, and score each position by "
        "the letter after it. Take the mean over the positions, and over the words."
    )
    moved = [abs(value(new - old)).max() for new, old in zip(weights, new_weights(), strict=True)]
    assert np.allclose(moved, 0.01, 0.01), "Every weight must get Adam's step, at the rate 0.01."
    assert 800 < learner(new_weights(900))(WORDS) < np.inf, (
        "With large weights the cost is large, but finite. Stabilize it, and do not add a small "
        "number to p, which would stop the gradient. Your rule needs the log directly on the "
        "softmax, so pick the letters out after the log."
    )
