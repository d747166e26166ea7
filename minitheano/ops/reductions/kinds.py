"""The reduction ops beyond the sum, the mean and argmax of `graph/reductions.py`.

Each names the function that computes it (its `kernel`), and has a rule if its result is a float.
The functions that users call, such as `T.max`, are in `statistics.py`.
"""

from typing import Any

import numpy as np

from minitheano.graph.arithmetic import eq, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients
from minitheano.graph.probabilities import Softmax, probabilities
from minitheano.graph.reductions import Reduction, Sum, argmax_of
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.origin import node_from
from minitheano.ops.arguments import other_axes
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import diagonal_mask
from minitheano.ops.shapes.reshaping import flatten, reshape, shape_padaxis
from minitheano.ops.traits import WHOLE_AXIS, Traits


def product_of(x: Array, axis: Any, keepdims: Any = False) -> Array:
    """The product along `axis`. Like a sum, it is accumulated in 64 bits."""
    wide = {"f": np.float64, "u": np.uint64}.get(x.dtype.kind, np.int64)
    total = np.multiply.reduce(x, axis, wide, keepdims=keepdims)
    return total.astype(x.dtype) if x.dtype.kind == "f" else total


class Prod(Reduction, Traits):
    name = "prod"
    kernel = staticmethod(product_of)
    never_fails = True

    def result_dtype(self, x: Variable) -> str:
        return Sum(self.axes).result_dtype(x)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """The derivative by one entry is the product of all the others.

        That equals `out / x`, but the division would fail where x is 0. So the reduced axes are
        merged into one last axis, `ProductOfOthers` is applied along it, and the axes are put back.
        """
        if not self.axes:
            return g
        kept = other_axes(x, self.axes)
        order = [*kept, *self.axes]
        moved = dimshuffle(x, order)
        others = ProductOfOthers()(flatten(moved, len(kept) + 1))
        others = dimshuffle(reshape(others, lengths_of(moved)), np.argsort(order).tolist())
        return self.restore_axes(g, x) * others


def product_of_others(x: Array) -> Array:
    """For each entry: the product of the entries before it, times that of the entries after it."""
    before, after = np.ones_like(x), np.ones_like(x)
    before[..., 1:] = np.cumprod(x[..., :-1], axis=-1)
    after[..., :-1] = np.cumprod(x[..., :0:-1], axis=-1)[..., ::-1]
    return before * after


class ProductOfOthers(KernelOp):
    """For each entry, the product of the other entries along the last axis."""

    name = "product_of_others"
    kernel = product_of_others
    never_fails = True

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """d out[i] / d x[j] is the product of all but entries i and j, and 0 where i = j."""
        diagonal = diagonal_mask(x, x.ndim - 1)
        without_i = switch(diagonal, 1, shape_padaxis(x, -2))
        jacobian = switch(diagonal, 0, self(without_i))
        return Sum((x.ndim - 1,))(shape_padaxis(g, -1) * jacobian)


class _Extreme(Reduction, Traits):
    """What `Max` and `Min` have in common: their rule, and when they fail."""

    def rehearsal(self, node: Apply) -> Apply | None:
        """A cheaper node that fails just when `node` would: see `ops/traits.py`.

        A maximum fails on an empty axis, and so does reading entry 0 of that axis.
        """
        (x,) = node.inputs
        pattern = tuple(0 if k in self.axes else WHOLE_AXIS for k in range(x.ndim))
        return node_from(node.origin, Subtensor(pattern), [x])

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """The adjoint goes to the entry that was chosen. In a tie it is divided equally."""
        wins = eq(x, self.restore_axes(out, x))
        ties = cast(Sum(self.axes, keepdims=True)(wins), g.dtype)
        return switch(wins, self.restore_axes(g, x) / ties, 0)


class Max(_Extreme):
    name = "max"
    kernel = staticmethod(np.max)


class Min(_Extreme):
    name = "min"
    kernel = staticmethod(np.min)


def logsumexp(x: Array, axis: Any, keepdims: Any = False) -> Array:
    """log(sum(exp(x))) = m + log(sum(exp(x - m))), which cannot overflow if m is the maximum."""
    if x.size < 300:  # on a small array, one slow call of NumPy beats the eight quick calls below
        return np.logaddexp.reduce(x, axis, np.float64, keepdims=keepdims).astype(x.dtype)
    peak = x.max(axis, keepdims=True, initial=-np.inf)
    peak = np.where(np.isfinite(peak), peak, 0)
    result = peak + np.log(np.exp(x - peak).sum(axis, keepdims=True))
    return result if keepdims else result.squeeze(axis)


class LogSumExp(Reduction, Traits):
    name = "logsumexp"
    kernel = staticmethod(logsumexp)
    never_fails = True

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """The slope is exp(x) / sum(exp(x)), which is the softmax."""
        return self.restore_axes(g, x) * SoftmaxWithLimits(self.axes)(x)


def softmax_with_limits(x: Array, axes: Any) -> Array:
    largest = np.finfo(x.dtype).max
    return probabilities(np.clip(x, -largest, largest), axes)


@with_parameters
class SoftmaxWithLimits(KernelOp, Softmax):
    """A softmax in which equal infinities count as a tie, where inf - inf would give NaN.

    A row of log-probabilities is all -inf when it stands for something impossible, such as a state
    that a Markov chain cannot reach. The adjoint of that row is 0, but 0 * NaN would spoil the
    whole gradient.
    """

    name = "softmax_with_limits"
    kernel = softmax_with_limits
    never_fails = True


def argmin_of(x: Array, axis: Any, keepdims: bool = False) -> Array:
    return argmax_of(x, axis, keepdims, np.argmin)


class Argmin(Reduction, Traits):
    name = "argmin"
    kernel = staticmethod(argmin_of)

    def result_dtype(self, x: Variable) -> str:
        return "int64"


class _Test(Reduction, Traits):
    """A reduction whose result is True or False, and so needs no rule."""

    never_fails = True

    def result_dtype(self, x: Variable) -> str:
        return "bool"


class AnyTrue(_Test):
    name = "any"
    kernel = staticmethod(np.any)


class AllTrue(_Test):
    name = "all"
    kernel = staticmethod(np.all)
