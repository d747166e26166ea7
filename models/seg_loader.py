"""The loader for a toy problem: is a point on the line y = x?

A new problem needs only a new `load_data`. See `MnistLoader` for one.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import SharedVariable

from .support.data_checks import checked_pair, column_names, three_pairs

DataSet: TypeAlias = tuple[SharedVariable, theano.Variable]  # the examples, and their labels


class SegLoader:
    """Gives the engine its data. A subclass's `load_data` may also return plain arrays."""

    def load_data(self, dataset: Any = None) -> list[DataSet]:
        """The training, validation and test sets.

        `dataset` is those three, as pairs of examples and labels. Without it, all three are the
        same six points.
        """
        if dataset is not None:
            return [self.shared_dataset(pair) for pair in three_pairs(dataset)]
        points = np.zeros((6, 2)), np.zeros(6, dtype="int64")
        self.prepare_dataset(points)
        return [self.shared_dataset(points) for _ in ("train", "valid", "test")]

    def prepare_dataset(self, dataset: tuple[NDArray[Any], NDArray[Any]]) -> None:
        """Fill the two arrays: three points on the line are class 1, and three off it class 0."""
        x, y = dataset
        x[:] = [(1, 1), (2, 2), (3, 3), (1.5, 2), (2.5, 4), (3.5, 7)]
        y[:] = [1, 1, 1, 0, 0, 0]

    def shared_dataset(self, data_xy: tuple[ArrayLike, ArrayLike], borrow: bool = True) -> DataSet:
        """Keep the data in shared variables, so that a function can slice its own minibatch.

        Theano's GPU could only store floats. So the labels are stored as floats too, and come
        back through a cast, because they are used as indices.
        """
        data_x, data_y = checked_pair(*data_xy)
        shared_x = theano.shared(data_x, name="data_x", borrow=borrow)
        shared_x.tag.columns = column_names(data_xy[0])
        shared_y = theano.shared(data_y, name="data_y", borrow=borrow)
        return shared_x, T.cast(shared_y, "int32")
