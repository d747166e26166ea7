"""What each kind of op means as algebra. An op that is not mentioned here stays a call."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from minitheano.control.branches.op import IfElse
from minitheano.graph.arithmetic import (
    and_,
    eq,
    exp,
    ge,
    gt,
    le,
    lt,
    maximum,
    neg,
    neq,
    or_,
    plus,
    power,
    sgn,
    sub,
    switch,
    times,
    true_div,
)
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.extents import Axis
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.shapes import Fill
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.arithmetic import inv, root, sqr
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.nnet.activations import LogSoftmax, sigmoid
from minitheano.ops.reductions.kinds import LogSumExp
from minitheano.ops.shapes.broadcasting import Length, Rebroadcast
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.shapes.reshaping import SpecifyShape
from minitheano.ops.traits import traits
from minitheano.study.maths.arrays import Arrays
from minitheano.study.maths.terms import (
    Call,
    Term,
    is_negative,
    is_truth,
    operands_of,
    split,
    summands,
    value_of,
)


class Simplification(Arrays):
    def meaning(self, output: Variable, node: Apply) -> Term:
        if len(node.outputs) == 1:
            rules = (self._plumbing, self._corner, self._arithmetic, self._identity)
            on_arrays = (self.matrix_function, self.indexing, self.linear)
            with suppress(ArithmeticError):  # 1 / 0, or a number past all floats: leave it written
                for rule in rules + on_arrays if node.inputs else ():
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
        first = self.term(node.inputs[0])
        if isinstance(op, Identity | SpecifyShape):
            return first
        if isinstance(op, Cast):
            keeps_values = output.type.is_float or np.can_cast(node.inputs[0].dtype, op.dtype)
            return first if keeps_values else None
        if isinstance(op, Alloc):
            return first
        return (
            first if isinstance(op, Rebroadcast) and first.is_scalar else self.rearrangement(node)
        )

    def _corner(self, node: Apply) -> Term | None:
        """A textbook does not ask for the slope of relu at 0, or of a norm at the origin."""
        algebra = self.algebra
        if not node.origin.backward or node.op not in (plus, eq):
            return None
        first, second = map(self.term, node.inputs)
        if node.op is eq:
            return (
                algebra.zero
                if second is algebra.zero and node.inputs[0] in self.lengths.radicands
                else None
            )
        is_step = operands_of(first, sgn) and isinstance(node.inputs[1], Constant)
        if not is_step or second is not algebra.one:  # the rule of relu has sgn(z) + 1
            return None
        (z,) = first.parts
        test, z = (lt, algebra.negate(z)) if is_negative(z) else (gt, z)
        return algebra.multiply(algebra.number(2), algebra.call(test, [z, algebra.zero], z.pattern))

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
            return self.add(*(parts[::-1] if are_shares else parts))
        if op is sub:
            return self.add(parts[0], algebra.negate(parts[1]))
        if op is neg:
            return algebra.negate(parts[0])
        if op is times:
            return algebra.multiply(*parts)
        if op is true_div or op is inv:
            return algebra.multiply(*parts[:-1], self._reciprocal(parts[-1], parts[:-1]))
        if op is sqr:
            return algebra.power(parts[0], Fraction(2))
        if op is power and (exponent := value_of(parts[1])) is not None:
            norm = self.root(parts[0], Fraction(2)) if exponent == 0.5 else None
            return norm or algebra.power(parts[0], exponent)
        if op is sqrt:
            return self.root(parts[0], Fraction(2))
        if op is root and (degree := value_of(parts[1])):
            term = parts[0] if degree == 1 else self.root(parts[0], degree)
            if term is None:
                function, operands = (sqrt, parts[:1]) if degree == 2 else (root, parts)
                term = algebra.call(function, operands, parts[0].pattern)
                algebra.roots[term] = parts[0], degree
            return term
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
        for part in summands(parts[0]) if op is exp else ():  # exp(z - logsumexp(z))
            total = self.algebra.negate(part)
            if isinstance(total, Call) and isinstance(total.op, LogSumExp):
                (z,), is_aligned = total.parts, total.is_scalar or total.op.keepdims
                if is_aligned and self.algebra.add(z, part) is parts[0]:
                    return self.algebra.call(Softmax(total.op.axes), [z], z.pattern)
        if op is switch:
            return self._switch(node, *parts)
        if op in (maximum, minimum) and parts[0] is parts[1]:
            return parts[0]
        for extreme, tests in (
            (maximum, (ge, le)),
            (minimum, (le, ge)),
        ):  # maximum(a, b) == a: a >= b
            if op is eq and operands_of(parts[0], extreme)[:1] == (parts[1],):
                is_turned = value_of(parts[1]) is not None  # a number goes on the right
                compared = parts[0].parts[:: -1 if is_turned else 1]
                return self.algebra.call(tests[is_turned], compared, parts[0].pattern)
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
            if base is condition and is_truth(base):
                continue
            asked = operands_of(base, switch)
            factors.append(algebra.power(asked[1] if asked[:1] == (condition,) else base, exponent))
        return self.switch(condition, algebra.multiply(*factors), other)

    def switch(self, condition: Term, chosen: Term, other: Term) -> Term:
        if is_truth(condition) and value_of(chosen) is not None and other is self.algebra.zero:
            return self.algebra.multiply(chosen, condition)
        parts = [condition, chosen, other]
        return self.algebra.call(switch, parts, Term(parts).pattern)
