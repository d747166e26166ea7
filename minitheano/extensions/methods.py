"""Theano's further methods of a variable, such as `x.reshape`, `x.std` and `x.eval`.

Most are a function of `T` under another spelling: `x.max(0)` is `T.max(x, 0)`. `TensorVariable`, in
`variables.py`, inherits them all.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

from minitheano.compiler.build import function
from minitheano.compiler.replacements import twin
from minitheano.graph import arithmetic as basic
from minitheano.graph.elementwise import Elementwise, cast
from minitheano.graph.node import Apply
from minitheano.graph.shapes import dimshuffle, fill
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise import arithmetic, functions, identities, logic
from minitheano.ops.help import named, op_doc
from minitheano.ops.linalg import products
from minitheano.ops.reductions import running, sorting, statistics
from minitheano.ops.shapes import diagonals, filling, indexing, positions, repeating, reshaping
from minitheano.ops.shapes.lengths import is_one_length


def _unary(op: Elementwise) -> Callable[..., Variable]:
    """Make a method from an op, so that `x.exp()` is `exp(x)` and has the same docstring."""
    return named(lambda self: op(self), op.name, op_doc(op))


class Methods:
    """The methods that the small library's `Variable` does not have."""

    exp, exp2, expm1 = _unary(basic.exp), _unary(functions.exp2), _unary(functions.expm1)
    log, log2, log10 = _unary(basic.log), _unary(functions.log2), _unary(functions.log10)
    log1p, sqrt = _unary(functions.log1p), _unary(functions.sqrt)
    sin, cos, tan = _unary(functions.sin), _unary(functions.cos), _unary(functions.tan)
    sinh, cosh, tanh = _unary(functions.sinh), _unary(functions.cosh), _unary(basic.tanh)
    arcsin, arcsinh = _unary(functions.arcsin), _unary(functions.arcsinh)
    arccos, arccosh = _unary(functions.arccos), _unary(functions.arccosh)
    arctan, arctanh = _unary(functions.arctan), _unary(functions.arctanh)
    deg2rad, rad2deg = _unary(functions.deg2rad), _unary(functions.rad2deg)
    floor, ceil = _unary(arithmetic.floor), _unary(arithmetic.ceil)
    trunc = _unary(arithmetic.trunc)
    round = arithmetic.round
    astype = cast

    prod = statistics.prod
    var = statistics.var
    std = statistics.std
    max = statistics.max
    min = statistics.min
    argmax = statistics.argmax
    argmin = statistics.argmin
    any = statistics.any
    all = statistics.all
    ptp = statistics.ptp
    norm = statistics.norm

    cumsum = running.cumsum
    cumprod = running.cumprod
    sort = sorting.sort
    argsort = sorting.argsort
    nonzero = sorting.nonzero
    nonzero_values = sorting.nonzero_values
    searchsorted = sorting.searchsorted
    repeat = repeating.repeat
    diagonal = diagonals.diagonal
    trace = diagonals.trace

    take = indexing.take
    choose = positions.choose
    fill = fill
    zeros_like = filling.zeros_like
    ones_like = filling.ones_like
    dimshuffle = dimshuffle
    flatten = reshaping.flatten
    ravel = reshaping.flatten
    squeeze = reshaping.squeeze
    swapaxes = reshaping.swapaxes

    @property
    def size(self: Any) -> Variable:
        """The number of entries, as a symbolic scalar."""
        return statistics.prod(self.shape)

    @property
    def mT(self: Any) -> Variable:
        """The transpose of each matrix of a stack: the last two axes are exchanged.

        >>> T.ones((2, 3, 4)).mT.eval().shape
        (2, 4, 3)
        """
        return reshaping.swapaxes(self, -2, -1)

    def dot(self, right: Operand) -> Variable:
        """The matrix product with `right`: see `T.dot`."""
        return products.dot(self, right)

    def clip(self, a_min: Operand, a_max: Operand) -> Variable:
        """Each entry, moved into the range from `a_min` to `a_max`: see `T.clip`."""
        return logic.clip(self, a_min, a_max)

    def compress(self, a: Operand, axis: int | None = None) -> Variable:
        """The slices along `axis` for which the condition `a` holds."""
        return sorting.compress(a, self, axis)

    def reshape(self, shape: Any, *more: Any, ndim: int | None = None) -> Variable:
        """The same entries in a new shape: `x.reshape((-1, 1))` or `x.reshape(-1, 1)`.

        After a whole shape, a second argument is Theano's `ndim`: see `T.reshape`.
        """
        if is_one_length(shape):
            shape, more = (shape, *more), ()
        return reshaping.reshape(self, shape, *(more or [ndim]))

    def transpose(self, *axes: Any) -> Variable:
        """The axes reversed, or in the order given, as in `x.transpose(1, 0, 2)`."""
        is_one_sequence = len(axes) == 1 and not isinstance(axes[0], int)
        return reshaping.transpose(self, axes[0] if is_one_sequence else axes or None)

    def copy(self, name: str | None = None) -> Variable:
        """A new variable with the same value, which can have a name of its own."""
        duplicate = identities.identity(self)
        duplicate.name = name
        return duplicate

    def transfer(self: Any, target: str | None) -> Variable:
        """The variable itself: `target` names one of Theano's devices, and all are the CPU here."""
        return self

    def eval(self: Any, inputs_to_values: Mapping[Variable, Any] | None = None) -> Array:
        """The value of this expression. The function that it compiles is kept for next time.

        >>> x = T.dscalar("x")
        >>> (x**2).eval({x: 3})
        array(9.)
        """
        given = inputs_to_values or {}
        compiled = vars(self).setdefault("_compiled", {})
        if tuple(given) not in compiled:
            with building_for(Purpose.OWN):
                compiled[tuple(given)] = function(list(given), self)
        return compiled[tuple(given)](*given.values())

    def get_parents(self: Any) -> list[Apply]:
        """A list of the one node that computes this variable, or [] if no node does."""
        return [self.owner] if self.owner else []

    def clone(self: Any) -> Variable:
        """A new variable with no owner, and with this variable's type, name and `tag` of notes.

        The clone of a constant has the same value. The clone of a shared variable uses the same
        storage, so an update of either changes both.
        """
        if isinstance(self, SharedVariable):
            return twin(self)
        duplicate: Variable = copy.copy(self) if self.owner is None else self.type(self.name)
        duplicate.tag = copy.copy(self.tag)
        return duplicate
