"""What each kind of op means as algebra. An op that is not mentioned here stays a call."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from minitheano.control.branches.op import IfElse
from minitheano.graph.arithmetic import (
    and_,
    eq,
    exp,
    neg,
    neq,
    or_,
    plus,
    power,
    sub,
    switch,
    times,
    true_div,
)
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.extents import Axis
from minitheano.graph.indexing import ARange, IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.shapes import DimShuffle, Fill
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import inv, sqr
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.linalg.products import MatMul
from minitheano.ops.nnet.activations import LogSoftmax, sigmoid
from minitheano.ops.shapes.broadcasting import Length, Rebroadcast
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.shapes.reshaping import SpecifyShape
from minitheano.ops.traits import traits
from minitheano.study.maths.terms import Call, Term, operands_of, split, summands, value_of
from minitheano.study.maths.translate import ShapedTranslation


class Simplification(ShapedTranslation):
    def meaning(self, output: Variable, node: Apply) -> Term:
        if len(node.outputs) == 1:
            rules = (self._plumbing, self._arithmetic, self._identity, self._one_hot, self._linear)
            with suppress(ArithmeticError):  # 1 / 0, or a number past all floats: leave it written
                for rule in rules:
                    if (term := rule(node)) is not None:
                        return term
        if traits(node.op).is_elementwise:
            parts = [self.term(operand) for operand in node.inputs]
            return self.algebra.call(node.op, parts, Term(parts).pattern)
        return self.called(output, node, [self.whole(operand) for operand in node.inputs])

    def _plumbing(self, node: Apply) -> Term | None:
        """Ops that only repeat values, retype them, or measure an axis."""
        op, output = node.op, node.output
        if isinstance(op, Fill):
            return self.term(node.inputs[1])
        if isinstance(op, Length | Subtensor) and isinstance(axis := extent_of(output), Axis):
            return self.length(axis)
        if not node.inputs:
            return None
        first = self.term(node.inputs[0])
        if isinstance(op, Identity | SpecifyShape):
            return first
        if isinstance(op, Cast):
            keeps_values = output.type.is_float or np.can_cast(node.inputs[0].dtype, op.dtype)
            return first if keeps_values else None
        if isinstance(op, Alloc):
            return first if None not in node.layouts[0].shape else None
        if isinstance(op, DimShuffle | Rebroadcast) and first.is_scalar:
            return first
        if isinstance(op, DimShuffle):
            ndim = node.inputs[0].ndim
            return first if op.order == ("x",) * (output.ndim - ndim) + (*range(ndim),) else None
        return None

    def _arithmetic(self, node: Apply) -> Term | None:
        op, algebra = node.op, self.algebra
        if not isinstance(op, Elementwise):
            return None
        parts = [self.term(operand) for operand in node.inputs]
        if node.output.dtype == "bool":  # for which NumPy's + means or
            return algebra.call(or_, parts, Term(parts).pattern) if op is plus else None
        if op is plus and (joined := self._joined_branches(*parts)):
            return joined
        if op is plus:
            # The backward walk meets a variable's uses last first. Restore the user's order.
            are_shares = node.origin.backward and all(value_of(part) is None for part in parts)
            return algebra.add(*(parts[::-1] if are_shares else parts))
        if op is sub:
            return algebra.add(parts[0], algebra.negate(parts[1]))
        if op is neg:
            return algebra.negate(parts[0])
        if op is times:
            return algebra.multiply(*parts)
        if op is true_div or op is inv:
            return algebra.multiply(*parts[:-1], self._reciprocal(parts[-1], parts[:-1]))
        if op is sqr:
            return algebra.power(parts[0], Fraction(2))
        if op is power and (exponent := value_of(parts[1])) is not None:
            return algebra.power(parts[0], exponent)
        return None

    def _joined_branches(self, first: Term, second: Term) -> Term | None:
        """switch(c, a, 0) + switch(c, 0, b) -> switch(c, a, b)."""
        left, right = operands_of(first, switch), operands_of(second, switch)
        if not left or left[:1] != right[:1]:
            return None
        parts = [left[0], *map(self.algebra.add, left[1:], right[1:])]
        return self.algebra.call(switch, parts, Term(parts).pattern)

    def _reciprocal(self, term: Term, above: list[Term]) -> Term:
        """1 / (1 + exp(u)) is known by its name."""
        others = [part for part in summands(term) if part is not self.algebra.one]
        is_one_over = above in ([], [self.algebra.one])
        if is_one_over and len(summands(term)) == len(others) + 1 == 2:
            for u in operands_of(others[0], exp):
                return self._sigmoid(self.algebra.negate(u))
        return self.algebra.power(term, Fraction(-1))

    def _sigmoid(self, z: Term) -> Term:
        """sigmoid(-z) is 1 - sigmoid(z). Using only one of the two lets terms cancel."""
        algebra = self.algebra
        if not algebra.leans_negative(z):
            return algebra.call(sigmoid, [z], z.pattern)
        opposite = algebra.call(sigmoid, [algebra.negate(z)], z.pattern)
        return algebra.add(algebra.one, algebra.negate(opposite))

    def _identity(self, node: Apply) -> Term | None:
        """Facts about particular functions."""
        op = node.op
        if isinstance(op, IfElse):
            return self._ifelse(node)
        if not isinstance(op, Elementwise):
            return None
        parts = [self.term(operand) for operand in node.inputs]
        if op is sigmoid:
            return self._sigmoid(parts[0])
        if op is exp and isinstance(inner := parts[0], Call) and isinstance(inner.op, LogSoftmax):
            return self.algebra.call(Softmax(inner.op.axes), inner.parts, inner.pattern)
        if op is switch:
            return self._switch(node, *parts)
        numbers = [value_of(part) for part in parts]
        if None not in numbers:  # log(1) is 0, but log(2) reads better than its digits
            values = [np.array(n, v.dtype) for n, v in zip(numbers, node.inputs, strict=True)]
            with np.errstate(all="ignore"), suppress(ValueError):
                result = float(op.compute(*values))
                return self.algebra.number(int(result)) if result.is_integer() else None
        return None

    def _ifelse(self, node: Apply) -> Term:
        """The backward pass asks its questions in a roundabout way."""
        zero, one = self.algebra.zero, self.algebra.one
        condition, *branches = map(self.whole, node.inputs)
        if (asked := operands_of(condition, IfElse))[1:] == (one, zero):
            condition = asked[0]
        if (asked := operands_of(condition, IfElse))[1:] == (zero, one):
            condition, branches = asked[0], branches[::-1]
        if (asked := operands_of(condition, neq))[1:] == (zero,):
            condition = asked[0]
        if node.origin.backward and (asked := operands_of(condition, eq))[1:] == (zero,):
            condition, branches = asked[0], branches[::-1]
        return self.called(node.output, node, [condition, *branches])

    def _switch(self, node: Apply, condition: Term, chosen: Term, other: Term) -> Term | None:
        algebra = self.algebra
        if value_of(condition) is not None:
            return other if condition is algebra.zero else chosen
        if node.origin.backward and chosen is algebra.one:  # the power rule's guard at 0
            tests = operands_of(condition, and_) or [condition]
            if operands_of(tests[0], eq) == (other, algebra.zero):
                return other
        # Inside a branch, a factor that asks the same question again has its answer.
        coefficient, powers = split(chosen)
        factors = [algebra.number(coefficient)]
        for base, exponent in powers.items():
            asked = operands_of(base, switch)
            factors.append(algebra.power(asked[1] if asked[:1] == (condition,) else base, exponent))
        parts = [condition, algebra.multiply(*factors), other]
        return algebra.call(switch, parts, Term(parts).pattern)

    def _one_hot(self, node: Apply) -> Term | None:
        """Zeros, with g added at [arange(len(y)), y]: the gradient of picking one label per row."""
        if node.op != IncSubtensor((SLOT, SLOT)):
            return None
        table, amounts, rows, labels = node.inputs
        if (table.ndim, labels.ndim) != (2, 1) or not labels.type.is_integer:
            return None
        algebra, count = self.algebra, self.length(Axis(labels, 0))
        counting = operands_of(self.term(rows), ARange) == (algebra.zero, count, algebra.one)
        if self.term(table) is not algebra.zero or not counting or value_of(count) is not None:
            return None
        parts = [self.whole(labels), self.length(Axis(table, 1))]
        scale, varying = self._apart(self.term(amounts))
        if varying is not algebra.one:
            varying = algebra.call(DimShuffle((0, "x")), [varying], (*varying.pattern, True))
        return algebra.multiply(scale, varying, algebra.call("one_hot", parts, table.broadcastable))

    def _linear(self, node: Apply) -> Term | None:
        """Scalar factors move out of sums, products and rearrangements."""
        op, algebra = node.op, self.algebra
        if isinstance(op, Sum):
            return self._sum(node, op)
        if op == Dot(0) and any(operand.ndim == 0 for operand in node.inputs):
            return algebra.multiply(*map(self.term, node.inputs))
        is_linear = traits(op).rearranges or isinstance(op, Mean)
        count = 2 if isinstance(op, Dot | MatMul) else int(is_linear and not isinstance(op, Alloc))
        if not count:
            return None
        parts = [self.whole(operand) for operand in node.inputs]
        scales = []
        for position in range(count):
            if not parts[position].is_scalar:
                scale, parts[position] = self._apart(parts[position])
                scales.append(scale)
        if op == DimShuffle((1, 0)) and (transposed := operands_of(parts[0], op)):
            return algebra.multiply(*scales, *transposed)
        is_row_times = op == Dot(1) and node.inputs[0].ndim == 1
        if is_row_times and (matrix := operands_of(parts[1], DimShuffle((1, 0)))):
            parts = [*matrix, parts[0]]  # dot(v, A.T) is dot(A, v)
        return algebra.multiply(*scales, self.called(node.output, node, parts))

    def _sum(self, node: Apply, op: Sum) -> Term:
        algebra, (x,) = self.algebra, node.inputs
        if self.term(x).is_scalar:
            return algebra.multiply(self.term(x), *(self.length(Axis(x, k)) for k in op.axes))
        scale, rest = self._apart(self.whole(x))
        if op.axes == (1,) and op.keepdims:  # each row of one_hot adds up to 1
            powers = split(rest)[1]
            varying = [base for base in powers if not base.pattern[-1]]
            if len(varying) == 1 and operands_of(varying[0], "one_hot") and powers[varying[0]] == 1:
                return algebra.multiply(scale, rest, algebra.power(varying[0], Fraction(-1)))
        return algebra.multiply(scale, self.called(node.output, node, [rest]))

    def _apart(self, term: Term) -> tuple[Term, Term]:
        """The scalar factors of `term`, and the others."""
        coefficient, powers = split(term)
        scalars = {base: exponent for base, exponent in powers.items() if base.is_scalar}
        others = {base: exponent for base, exponent in powers.items() if not base.is_scalar}
        rest = self.algebra.product(Fraction(1), others)
        if coefficient < 0 and len({split(part)[0] < 0 for part in summands(rest)}) == 2:
            coefficient, rest = -coefficient, self.algebra.negate(rest)  # -(y - p) is p - y
        return self.algebra.product(coefficient, scalars), rest
