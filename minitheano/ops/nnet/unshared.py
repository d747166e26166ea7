"""`conv2d(..., unshared=True)`: a convolution in which each place has filters of its own.

An ordinary convolution applies the same filters to every window of an image. `convolution.py`
explains that, and the words *window*, *feature map* and *group*.

The unshared kind is built from other ops, in two steps. First, an ordinary convolution copies out
the windows X of the images, by using filters that each pick a single pixel. Then, at each place and
for each group, the maps are the matrix product Y = X W, where W holds the filters of that place.

Below, X, W and Y are each a stack of matrices, with the leading axes (map row, map column, group).
G is the adjoint of Y, and has the same axes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.graph.variables import Variable
from minitheano.ops.nnet.convolution import Convolve, ConvolveToImages
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import eye


@dataclass(frozen=True)
class Unshared:
    """Builds an unshared convolution or its gradients. The fields are those of `Convolve`."""

    border: Any
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    flip: bool
    groups: int

    def maps(self, images: Variable, filters: Variable) -> Variable:
        """The feature maps Y = X W."""
        count, rows, columns, _, *size = lengths_of(filters)
        y = self._windows(images, size) @ self._weights(filters)
        return y.dimshuffle(3, 2, 4, 0, 1).reshape([images.shape[0], count, rows, columns])

    def images(self, maps: Variable, filters: Variable, pixels: Sequence[Variable]) -> Variable:
        """The gradient by the images: G Wᵀ for G = `maps`, with each entry added to its pixel."""
        _, rows, columns, depth, *size = lengths_of(filters)
        batch, channels = maps.shape[0], depth * self.groups
        x = self._stacked(maps) @ self._weights(filters).mT
        x = x.dimshuffle(3, 2, 4, 0, 1)
        x = x.reshape([batch * channels, size[0] * size[1], rows, columns])
        planes = ConvolveToImages(*self._steps)(x, _pickers(size, maps.dtype), *pixels)
        return planes.reshape([batch, channels, *pixels])

    def filters(self, images: Variable, maps: Variable, size: Sequence[Variable]) -> Variable:
        """The gradient by the filters: Xᵀ G for G = `maps`."""
        _, count, rows, columns = lengths_of(maps)
        w = self._windows(images, size).mT @ self._stacked(maps)
        depth = images.shape[1] // self.groups
        return w.dimshuffle(2, 4, 0, 1, 3).reshape([count, rows, columns, depth, *size])

    @property
    def _steps(self) -> tuple[Any, ...]:
        """The parameters of the ordinary convolution that copies out the windows."""
        return self.border, self.stride, self.dilation, self.flip, 1

    def _windows(self, images: Variable, size: Sequence[Variable]) -> Variable:
        """X, with a row for each image and a column for each pixel of a window."""
        batch, channels, *pixels = lengths_of(images)
        planes = images.reshape([batch * channels, 1, *pixels])
        windows = Convolve(*self._steps)(planes, _pickers(size, images.dtype))
        _, area, rows, columns = lengths_of(windows)
        return self._stacked(windows.reshape([batch, channels * area, rows, columns]))

    def _stacked(self, maps: Variable) -> Variable:
        """Y or G, with a row for each image and a column for each filter."""
        batch, count, rows, columns = lengths_of(maps)
        in_groups = maps.reshape([batch, self.groups, count // self.groups, rows, columns])
        return in_groups.dimshuffle(3, 4, 1, 0, 2)

    def _weights(self, filters: Variable) -> Variable:
        """W, with a row for each pixel of a window and a column for each filter."""
        count, rows, columns, depth, height, width = lengths_of(filters)
        shape = [self.groups, count // self.groups, rows, columns, depth * height * width]
        return filters.reshape(shape).dimshuffle(2, 3, 0, 4, 1)


def _pickers(size: Sequence[Variable], dtype: str) -> Variable:
    """A filter for each pixel of a window, which is 1 there and 0 elsewhere."""
    area = size[0] * size[1]
    return eye(area, dtype=dtype).reshape([area, 1, *size])
