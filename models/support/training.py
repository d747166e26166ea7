"""Small helpers for a training loop: minibatches, scaling, labels and progress."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import minitheano as theano

from ..mnist_loader import read_digits
from .command_line import examples_extra

with examples_extra():
    from tqdm import tqdm

Array = NDArray[Any]


def floats(values: ArrayLike) -> Array:
    """The values as an array of `config.floatX`."""
    return np.asarray(values, dtype=theano.config.floatX)


def digit_sets(folder: str | None) -> list[tuple[Array, Array]]:
    """MNIST's training, validation and test sets. The first twelfth is held out to validate."""
    (images, labels), test = read_digits(folder)
    cut = len(images) // 12
    sets = (images[cut:], labels[cut:]), (images[:cut], labels[:cut]), test
    return [(floats(pixels) / 255, digits) for pixels, digits in sets]


def one_hot(labels: Array, n_classes: int) -> Array:
    """A row for each label, with a 1 in that label's column."""
    return floats(np.eye(n_classes))[labels]


def minibatches(
    x: Array, y: Array, size: int, rng: np.random.RandomState | None = None, bar: str = ""
) -> Iterator[tuple[Array, Array]]:
    """Every row once: in order, or shuffled by `rng`. The last batch may be smaller.

    `bar` is the title of a progress bar, which only a terminal shows.
    """
    order = np.arange(len(x)) if rng is None else rng.permutation(len(x))
    for start in tqdm(range(0, len(x), size), bar, leave=False, disable=None if bar else True):
        rows = order[start : start + size]
        yield x[rows], y[rows]


def mean_over(batches: Iterable[tuple[Array, Array]], function: Callable[..., Any]) -> float:
    """Call `function` on each batch, and average its results so that each row counts equally."""
    results, sizes = zip(*((function(x, y), len(x)) for x, y in batches), strict=True)
    return float(np.average(results, weights=sizes))


def standardiser(train: Array) -> Callable[[Array], Array]:
    """A function that scales rows so that the columns of `train` get mean 0 and deviation 1."""
    return _scaler(train.mean(axis=0), train.std(axis=0))


def min_max_scaler(train: Array) -> Callable[[Array], Array]:
    """A function that scales rows so that the columns of `train` get the range 0 to 1."""
    return _scaler(train.min(axis=0), np.ptp(train, axis=0))


def _scaler(origin: Array, unit: Array) -> Callable[[Array], Array]:
    return lambda rows: (rows - origin) / np.where(unit > 0, unit, 1)


def progress(n: int, unit: str = "epoch") -> Iterable[int]:
    """1 to n, with a progress bar if the output is a terminal."""
    return tqdm(range(1, n + 1), unit=unit, disable=None, leave=False)
