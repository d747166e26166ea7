"""Check data before a model sees it, so that a mistake gets a message and not a wrong result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import minitheano as theano

from ..files import InputError

MOST_CLASSES = 2**16  # each number up to the largest label gets a column of weights


def three_pairs(datasets: Any) -> list[tuple[Any, Any]]:
    """The training, validation and test sets, each as its examples and its labels."""
    try:
        train, valid, test = ((x, y) for x, y in datasets)
    except (TypeError, ValueError):
        raise InputError(
            "The data must be three pairs, [(train_x, train_y), (valid_x, valid_y), (test_x, "
            f"test_y)], and this {type(datasets).__name__} is not. Split the rows into three "
            "sets. To read a file, give the engine a loader for it."
        ) from None
    return [train, valid, test]


def checked_pair(x: Any, y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The examples and their labels, as two arrays of floatX that are equally long."""
    examples, labels = checked_examples(x, theano.config.floatX), checked_labels(y)
    if len(examples) != len(labels):
        raise InputError(
            f"A data set has {len(examples):,} examples, but {len(labels):,} labels. "
            "It needs one label for each row."
        )
    return examples, labels


def checked_examples(x: Any, dtype: str) -> NDArray[Any]:
    """A matrix of finite numbers, from an array, a list of rows or a pandas frame."""
    examples = _numbers(x, "The examples must be rows of real numbers, all of one length")
    if examples.ndim != 2 or not examples.size:
        raise InputError(
            "The examples must be a matrix that is not empty, with one example in each row, "
            f"but their shape is {examples.shape}."
        )
    with np.errstate(over="ignore"):
        examples = examples.astype(dtype, copy=False)
    if not np.isfinite(examples).all():
        row, column = np.argwhere(~np.isfinite(examples))[0]
        raise InputError(
            f"The examples must be finite numbers, with no NaN or inf, but entry [{row}, {column}] "
            f"is missing, or not finite in {examples.dtype}."
        )
    return examples


def checked_labels(y: Any) -> NDArray[Any]:
    """A vector of class numbers. A single column will do, and False and True are 0 and 1."""
    rule = "The labels must be class numbers: 0, 1, 2 and so on"
    advice = "np.unique(labels, return_inverse=True) numbers any classes; use it before you split."
    labels = _numbers(y, rule, advice)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(
            f"There must be one label for each example, but the labels have shape {labels.shape}. "
            "If they are one-hot, pass labels.argmax(axis=1)."
        )
    is_class = (labels >= 0) & (labels < MOST_CLASSES) & (labels == labels.round())
    if not is_class.all():
        row = is_class.argmin()
        raise InputError(
            f"{rule}, below {MOST_CLASSES:,}. Label [{row}] is {labels[row]}. {advice}"
        )
    return labels.astype(theano.config.floatX, copy=False)


def column_names(x: Any) -> list[str] | None:
    """The names of a pandas frame's columns. Other kinds of data have none."""
    return [str(name) for name in x.columns] if hasattr(x, "columns") else None


def check_same_columns(names: list[str] | None, training_names: list[str] | None) -> None:
    """Refuse other column names, or another order: the model matches weights by position."""
    if names and training_names and names != training_names:
        raise InputError(
            f"These examples have the columns {names}, but the training set has "
            f"{training_names}. Select the same columns, in the same order."
        )


def _numbers(values: Any, rule: str, advice: str = "") -> NDArray[Any]:
    """An array of floats, in which a masked entry is NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":  # NumPy would cast these, and lose their meaning
            raise TypeError(f"they are {array.dtype}")
        array = array if array.dtype.kind == "f" else array.astype("float64")
    except (TypeError, ValueError) as error:
        raise InputError(f"{rule} ({error}). {advice}".strip()) from None
    return np.where(values.mask, np.nan, array) if np.ma.isMaskedArray(values) else array
