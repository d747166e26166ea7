"""`images2neibs` cuts images into patches, one for each row of a matrix. `neibs2images` undoes it.

The one op here finds the pixel numbers of each patch. The rest is indexing, which supplies the
gradient.
"""

from typing import Any

import numpy as np

from minitheano.graph.op import Layout
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice, with_ndim
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import zeros
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.ops.shapes.reshaping import reshape

MODES = ("valid", "ignore_borders", "half", "full", "wrap_centered")


def patch_places(pixels: Array, size: Array, step: Array, mode: str) -> Array:
    pixels, size, step = int(pixels), int(size), int(step)
    if size < 1 or step < 1:
        raise ValueError(f"A patch's length and step must be positive, not {size} and {step}.")
    pad = {"half": size // 2, "wrap_centered": size // 2, "full": size - 1}.get(mode, 0)
    room = pixels + 2 * pad - size
    if mode == "wrap_centered" and size % 2 == 0:
        raise ValueError(f"A patch of length {size} has no centre. It must be odd.")
    if mode in ("valid", "half", "full") and (pixels < size or room % step):
        raise ValueError(
            f"Patches of length {size}, {step} apart, do not fit {pixels} pixels exactly. "
            "To drop the rest, use mode='ignore_borders'."
        )
    places = np.arange(-pad, room - pad + 1, step)[:, None] + np.arange(size, dtype=np.int64)
    if mode == "wrap_centered":
        return places % pixels
    return np.where((places >= 0) & (places < pixels), places, -1)


@with_parameters
class PatchPlaces(KernelOp):
    """For one axis of an image: a matrix whose row k lists the pixel numbers that patch k covers.

    The number -1 stands for a place outside the image.
    """

    mode: str

    name = "patch_places"
    kernel = patch_places

    def infer(self, pixels: Variable, size: Variable, step: Variable) -> Layout:
        check_choice("mode", self.mode, MODES)
        return Layout("int64", (None, None))


def _patches(images: Variable, shape: Any, step: Any, mode: str) -> tuple[Variable, Variable]:
    """The index arrays with which `images[:, :, rows, columns]` picks all the patches.

    They broadcast to four axes. The first two say which patch, and the last two say which pixel of
    that patch.
    """
    sides = lengths_of(images)[2:], as_lengths(shape, 2), as_lengths(step, 2)
    rows, columns = map(PatchPlaces(mode), *sides)
    return rows[:, None, :, None], columns[None, :, None, :]


def images2neibs(
    ten4: Operand, neib_shape: Any, neib_step: Any = None, mode: str = "valid"
) -> Variable:
    """A row for each patch of each channel of each image. By default the patches do not overlap.

    The patches must fit exactly, unless `mode` is "ignore_borders". "half" and "full" first pad
    with zeros as a convolution does. "wrap_centered" centres each patch on a pixel, and a patch
    that passes an edge goes on at the opposite edge.

    >>> images = np.arange(8).reshape(1, 1, 2, 4)
    >>> T.nnet.neighbours.images2neibs(images, (2, 2)).eval().tolist()
    [[0, 1, 4, 5], [2, 3, 6, 7]]
    """
    x = with_ndim(ten4, 4, "images2neibs takes (batch, channels, rows, columns)")
    rows, columns = _patches(x, neib_shape, neib_shape if neib_step is None else neib_step, mode)
    # Add a last row and a last column of zeros, which the index -1 then reads.
    if mode in ("half", "full"):
        batch, channels, height, width = lengths_of(x)
        x = set_subtensor(
            zeros([batch, channels, height + 1, width + 1], x.dtype)[..., :-1, :-1], x
        )
    patches = x[:, :, rows, columns]
    return reshape(patches, [-1, patches.shape[4] * patches.shape[5]])


def neibs2images(
    neibs: Operand, neib_shape: Any, original_shape: Any, mode: str = "valid"
) -> Variable:
    """The images that `images2neibs` cut into patches with no overlap. Ignored borders are 0.

    >>> T.nnet.neighbours.neibs2images([[1, 2], [3, 4]], (2, 1), (1, 1, 2, 2)).eval().tolist()
    [[[[1, 3], [2, 4]]]]
    """
    if mode not in ("valid", "ignore_borders"):
        raise NotImplementedError(f"mode is 'valid' or 'ignore_borders', not {mode!r}.")
    neibs = as_variable(neibs)
    images = zeros(as_lengths(original_shape, 4), neibs.dtype)
    rows, columns = _patches(images, neib_shape, neib_shape, mode)
    patches = images[:, :, rows, columns]
    return set_subtensor(patches, reshape(neibs, lengths_of(patches)))
