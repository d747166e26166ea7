"""Simulated patients for the two tumour examples: a cloud of points for each diagnosis."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import training
from .training import Array

AXES = {"xlabel": "age (scaled)", "ylabel": "tumour size (scaled)"}


def generate(
    sample_size: int,
    mean: ArrayLike,
    cov: ArrayLike,
    diff: Sequence[ArrayLike],
    num_classes: int = 2,
    one_hot: bool = False,
    rng: np.random.RandomState | None = None,
) -> tuple[Array, Array]:
    """Shuffled samples and their labels, `sample_size // num_classes` of each class.

    Class 0 is a Gaussian around `mean`. Class k is shifted by `diff[k - 1]`, and the last entry
    of `diff` repeats. Without `rng`, the draws come from `np.random`.
    """
    random = np.random if rng is None else rng
    each = sample_size // num_classes
    shifts = [0, *(diff[min(k, len(diff) - 1)] for k in range(num_classes - 1))]
    clouds = [random.multivariate_normal(np.add(mean, s), np.asarray(cov), each) for s in shifts]
    order = random.permutation(each * num_classes)
    samples, labels = np.concatenate(clouds)[order], np.repeat(range(num_classes), each)[order]
    return training.floats(samples), training.one_hot(labels, num_classes) if one_hot else labels


def truncated_normal(rng: np.random.RandomState, *shape: int) -> Array:
    """Initial weights: standard normal draws, where any draw beyond ±2 is drawn again."""
    values = rng.standard_normal(shape)
    while (far := abs(values) > 2).any():
        values[far] = rng.standard_normal(far.sum())
    return training.floats(values)
