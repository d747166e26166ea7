"""Rarer functions of `theano.tensor`, each written in terms of the usual ones."""

from collections.abc import Callable, Sequence
from typing import Any

from minitheano.graph.arithmetic import switch
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.nnet.activations import categorical_crossentropy, softmax
from minitheano.ops.reductions.sorting import argsort, take_along_axis
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.joining import stack
from minitheano.ops.shapes.reshaping import padded_to

int_dtypes = ["int8", "int16", "int32", "int64"]
uint_dtypes = ["uint8", "uint16", "uint32", "uint64"]
float_dtypes = ["float16", "float32", "float64"]
complex_dtypes = ["complex64", "complex128"]  # no variable has one, but programs test for them
integer_dtypes = [*int_dtypes, *uint_dtypes]
discrete_dtypes = ["bool", *integer_dtypes]
continuous_dtypes = [*float_dtypes, *complex_dtypes]
all_dtypes = [*discrete_dtypes, *continuous_dtypes]


def largest(*args: Operand) -> Variable:
    """The greatest of the operands, entry by entry. If two are tied, the second gets the gradient.

    >>> T.largest([1, 5], 3).eval()
    array([3, 5])
    """
    return switch(as_variable(args[0]) > args[1], *args) if len(args) == 2 else stack(args).max(0)


def smallest(*args: Operand) -> Variable:
    """The least of the operands, entry by entry. If two are tied, the second gets the gradient.

    >>> T.smallest([1, 5], 3).eval()
    array([1, 3])
    """
    return switch(as_variable(args[0]) < args[1], *args) if len(args) == 2 else stack(args).min(0)


def DimShuffle(
    input_broadcastable: Sequence[bool], new_order: Sequence[Any], inplace: bool = True
) -> Callable[[Operand], Variable]:
    """`DimShuffle(x.broadcastable, order)(x)` is `x.dimshuffle(order)`, whatever `inplace` is."""
    return lambda x: dimshuffle(patternbroadcast(x, input_broadcastable), list(new_order))


def Rebroadcast(*axis: tuple[int, bool]) -> Callable[[Operand], Variable]:
    """`Rebroadcast((0, True), (2, False))(x)` lets axis 0 of `x` broadcast, and stops axis 2."""

    def declare(operand: Operand) -> Variable:
        x = as_variable(operand)
        changes = {known_axis(k, x.ndim, x): stretches for k, stretches in axis}
        return patternbroadcast(x, [changes.get(k, old) for k, old in enumerate(x.broadcastable)])

    return declare


def inverse_permutation(perm: Operand) -> Variable:
    """For each permutation along the last axis, the one that undoes it.

    >>> T.inverse_permutation([1, 2, 0]).eval()
    array([2, 0, 1])
    """
    return argsort(perm).astype(as_variable(perm).dtype)


def permute_row_elements(x: Operand, y: Operand, inverse: bool | int = 0) -> Variable:
    """Reorder each row of `x` by the same row of `y`. A single row in either is broadcast.

    >>> T.permute_row_elements([[5, 6, 7], [8, 9, 0]], [1, 2, 0]).eval().tolist()
    [[6, 7, 5], [9, 0, 8]]
    """
    rows, order = as_variable(x), inverse_permutation(y) if inverse else as_variable(y)
    return take_along_axis(padded_to(rows, order.ndim), padded_to(order, rows.ndim), -1)


def crossentropy_softmax_1hot(x: Operand, y_idx: Operand) -> list[Variable]:
    """For rows of scores and a class number for each: the rows' losses, and their softmax.

    >>> T.nnet.crossentropy_softmax_1hot([[0.0, 1000.0]], [0])[0].eval()
    array([1000.])
    """
    probabilities = softmax(x)
    return [categorical_crossentropy(probabilities, y_idx), probabilities]


def crossentropy_softmax_1hot_with_bias(x: Operand, b: Operand, y_idx: Operand) -> list[Variable]:
    """`crossentropy_softmax_1hot` of the scores x + b."""
    return crossentropy_softmax_1hot(as_variable(x) + b, y_idx)
