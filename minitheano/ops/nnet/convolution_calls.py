"""The convolutions that users call, such as `T.nnet.conv2d`.

Theano offers convolution under several names, each with its own order of arguments. The functions
here check those arguments, and apply the ops of `convolution.py`. `conv2d` explains the arguments.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import in_one_dtype, promote
from minitheano.ops.nnet.convolution import (
    Convolve,
    ConvolveToFilters,
    ConvolveToImages,
    border_widths,
)
from minitheano.ops.nnet.unshared import Unshared
from minitheano.ops.nnet.windows import one_per_axis
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.lengths import as_lengths, widened
from minitheano.ops.shapes.reshaping import padded_to, shape_padaxis


def conv2d(
    input: Operand,
    filters: Operand,
    input_shape: Any = None,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    filter_flip: bool = True,
    image_shape: Any = None,
    filter_dilation: Any = (1, 1),
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """Slide each filter over each image, and give the feature maps.

        input     (batch, channels, rows, columns)
        filters   (filters, channels, rows, columns)
        result    (batch, filters, rows, columns)

    `border_mode` sets the padding with zeros: "valid" for none, "half" for half a filter, or "full"
    for one pixel less than a whole filter. It may also be the number of pixels, or such a number
    for each axis. `subsample` is the *stride*, the step from one place of the filter to the next,
    and `filter_dilation` spaces out a filter's entries. The arguments that end in `_shape` were
    hints to Theano's compiler, and are ignored.

    `filter_flip` reverses each filter's rows and columns first, as a convolution does in
    mathematics. With `num_groups`, the channels and the filters are divided into that many groups,
    and a filter sees only the channels of its own group.

    With `unshared`, each place in the maps has filters of its own, and `filters` has the axes
    (filters, map rows, map columns, channels, rows, columns).

    >>> T.nnet.conv2d(T.ones((8, 3, 5, 5)), T.ones((4, 3, 2, 2))).eval().shape
    (8, 4, 4, 4)
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups, unshared
    return abstract_conv2d(input, filters, input_shape, filter_shape, *options)


def abstract_conv2d(
    input: Operand,
    filters: Operand,
    input_shape: Any = None,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1),
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """`abstract_conv.conv2d`: as `conv2d`, but with no `image_shape` among its arguments."""
    fields = _fields(2, border_mode, subsample, filter_flip, filter_dilation, num_groups)
    if unshared:
        return Unshared(*fields).maps(*_operands(2, input, filters, ranks=(4, 6)))
    return Convolve(*fields)(*_operands(2, input, filters))


def conv3d(
    input: Operand,
    filters: Operand,
    input_shape: Any = None,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1, 1),
    num_groups: int = 1,
) -> Variable:
    """As `conv2d`, for volumes (batch, channels, depth, rows, columns).

    >>> T.nnet.conv3d(T.ones((1, 3, 5, 5, 5)), T.ones((2, 3, 2, 2, 2))).eval().shape
    (1, 2, 4, 4, 4)
    """
    fields = _fields(3, border_mode, subsample, filter_flip, filter_dilation, num_groups)
    return Convolve(*fields)(*_operands(3, input, filters))


def conv2d_grad_wrt_inputs(
    output_grad: Operand,
    filters: Operand,
    input_shape: Any,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1),
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """The gradient of `conv2d` by its images. Of `input_shape`, the last two lengths are used."""
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups, unshared
    transposed = AbstractConv2d_gradInputs(None, filter_shape, *options)
    return transposed(filters, output_grad, input_shape[-2:])


def conv2d_grad_wrt_weights(
    input: Operand,
    output_grad: Operand,
    filter_shape: Any,
    input_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1),
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """The gradient of `conv2d` by its filters. Of `filter_shape`, the last two lengths are used."""
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups, unshared
    transposed = AbstractConv2d_gradWeights(input_shape, None, *options)
    return transposed(input, output_grad, filter_shape[-2:])


def conv2d_transpose(
    input: Operand,
    filters: Operand,
    output_shape: Any,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    input_dilation: Any = (1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1),
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """From feature maps to images of `output_shape`: the transpose of the matching `conv2d`.

    >>> maps, filters = T.ones((8, 4, 4, 4)), T.ones((4, 3, 2, 2))
    >>> T.nnet.conv2d_transpose(maps, filters, (8, 3, 5, 5)).eval().shape
    (8, 3, 5, 5)
    """
    options = border_mode, input_dilation, filter_flip, filter_dilation, num_groups, unshared
    return conv2d_grad_wrt_inputs(input, filters, output_shape, filter_shape, *options)


def _gradient_op(
    axes: int,
    by_images: bool,
    imshp: Any = None,
    kshp: Any = None,
    border_mode: Any = "valid",
    subsample: Any = 1,
    filter_flip: bool = True,
    filter_dilation: Any = 1,
    num_groups: int = 1,
    unshared: bool = False,
) -> Callable[[Operand, Operand, Any], Variable]:
    """Imitates Theano's classes such as `AbstractConv2d_gradInputs`, which Lasagne and others use.

    Like those classes, it takes the options first, and returns something to call on the operands.
    The result is the gradient by the images if `by_images` is true, and otherwise that by the
    filters.
    """
    fields = _fields(axes, border_mode, subsample, filter_flip, filter_dilation, num_groups)
    if unshared and axes != 2:
        raise NotImplementedError("Only a convolution over two axes can be unshared.")

    def apply(other: Operand, topgrad: Operand, shape: Any) -> Variable:
        lengths = as_lengths(shape, axes)
        if unshared and by_images:
            maps, filters = _operands(2, topgrad, other, ranks=(4, 6))
            return Unshared(*fields).images(maps, filters, lengths)
        other, maps = _operands(axes, other, topgrad)
        if unshared:
            return Unshared(*fields).filters(other, maps, lengths)
        if by_images:
            result = ConvolveToImages(*fields)(maps, other, *lengths)
        else:
            result = ConvolveToFilters(*fields)(other, maps, *lengths)
        return patternbroadcast(result, result.broadcastable[:2] + (False,) * axes)

    return apply


def _gradient_op_for(axes: int, by_images: bool) -> Callable[..., Any]:
    make = partial(_gradient_op, axes, by_images)
    other, wanted = ("filters", "images") if by_images else ("images", "filters")
    make.__doc__ = (
        f"Make `op({other}, output_grad, shape)`, the gradient of `conv{axes}d` by its {wanted}."
    )
    return make


AbstractConv2d_gradInputs = _gradient_op_for(2, True)
AbstractConv3d_gradInputs = _gradient_op_for(3, True)
AbstractConv2d_gradWeights = _gradient_op_for(2, False)
AbstractConv3d_gradWeights = _gradient_op_for(3, False)


def legacy_conv2d(
    input: Operand,
    filters: Operand,
    image_shape: Any = None,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    **tuning: Any,
) -> Variable:
    """`nnet.conv.conv2d`. Its further keywords tuned Theano's C code, and are ignored."""
    hints = {"unroll_batch", "unroll_kern", "unroll_patch", "verbose", "version", "openmp"}
    options = {name: value for name, value in tuning.items() if name not in hints}
    return conv2d(input, filters, image_shape, filter_shape, border_mode, subsample, **options)


def signal_conv2d(
    input: Operand,
    filters: Operand,
    image_shape: Any = None,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
) -> Variable:
    """`T.signal.conv.conv2d`: convolve every image with every filter. There is no channel axis.

    Each operand is one matrix, or a stack of matrices.

    >>> T.signal.conv.conv2d(T.ones((2, 3)), T.ones((2, 2))).eval()
    array([[4., 4.]])
    """
    operands = as_variable(input), as_variable(filters)
    for x in operands:
        if x.ndim not in (2, 3):
            raise TypeError(f"signal.conv.conv2d takes 2-d or 3-d operands, but {x} is {x.type}.")
    images, stack = (shape_padaxis(padded_to(x, 3), 1) for x in operands)
    maps = conv2d(images, stack, border_mode=border_mode, subsample=subsample)
    return dimshuffle(maps, [k for k in (0, 1) if operands[k].ndim == 3] + [2, 3])


def get_conv_output_shape(
    image_shape: Any,
    kernel_shape: Any,
    border_mode: Any,
    subsample: Any,
    filter_dilation: Any = None,
) -> tuple[Any, ...]:
    """The shape of the feature maps. A length may be a number, a variable or None.

    >>> shape_after = T.nnet.abstract_conv.get_conv_output_shape
    >>> shape_after((None, 3, 5, 5), (8, 3, 2, 2), "valid", (1, 1))
    (None, 8, 4, 4)
    """
    axes = len(subsample)
    border, stride, dilation, *_ = _fields(axes, border_mode, subsample, True, filter_dilation or 1)
    shape = [image_shape[0], kernel_shape[0]]
    for axis in range(axes):
        pixels, size = widened(image_shape[axis + 2]), widened(kernel_shape[axis - axes])
        if pixels is None or size is None:
            shape.append(None)
        else:
            span = (size - 1) * dilation[axis] + 1
            shape.append(
                (pixels + sum(border_widths(border, axis, span)) - span) // stride[axis] + 1
            )
    return tuple(shape)


def _fields(
    axes: int, border_mode: Any, subsample: Any, flip: bool, dilation: Any, groups: int = 1
) -> tuple[Any, ...]:
    """Check Theano's arguments, and turn them into the parameters of a `Filtering` op, in order."""
    if isinstance(border_mode, str):
        border: Any = border_mode
        if border not in ("valid", "half", "full"):
            raise ValueError(
                f"border_mode is 'valid', 'half', 'full' or the padding, not {border!r}. "
                "'half' keeps the size of the images if the filters' size is odd."
            )
    else:
        widths = border_mode if isinstance(border_mode, list | tuple) else [border_mode] * axes
        border = tuple(one_per_axis(width, 2, "border_mode", least=0) for width in widths)
        if len(border) != axes:
            raise ValueError(f"border_mode needs {axes} paddings, but is {border_mode}.")
    stride = one_per_axis(subsample, axes, "subsample")
    (groups,) = one_per_axis(groups, 1, "num_groups")
    return border, stride, one_per_axis(dilation, axes, "filter_dilation"), bool(flip), groups


def _operands(
    axes: int, first: Operand, second: Operand, ranks: tuple[int, int] | None = None
) -> list[Variable]:
    """The two operands in one dtype, checked to have the right numbers of axes (`ranks`)."""
    operands = promote([first, second])
    for x, rank in zip(operands, ranks or (axes + 2, axes + 2), strict=True):
        if x.ndim != rank:
            raise TypeError(
                f"conv{axes}d takes {rank}-d operands, but {x} is {x.type}. Reshape images "
                "to (batch, channels, *pixels), and filters to "
                f"(filters, {'*places, ' if ranks else ''}channels, *size)."
            )
    return in_one_dtype(operands)
