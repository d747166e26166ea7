"""What the ops on whole arrays mean: products, totals, and the indexing behind a trace."""

from collections.abc import Sequence
from fractions import Fraction

from minitheano.graph.arithmetic import abs_, eq, sub
from minitheano.graph.extents import Axis, axes_of
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Reduction, Sum
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.linalg.matrices import cofactors, det, matrix_inverse, solve
from minitheano.ops.linalg.products import MatMul
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.shapes.indexing import SetSubtensor, SurvivingWrites
from minitheano.ops.shapes.reshaping import Flatten, Reshape
from minitheano.ops.traits import traits
from minitheano.study.maths.matrices import COLUMN, DOT, MATRIX, OUTER, TRANSPOSE, VECTOR, Matrices
from minitheano.study.maths.terms import Call, Term, operands_of, split, summands, value_of

DIAGONAL = (..., SLOT, SLOT)  # the subscript with which `diagonal` reads


class Arrays(Matrices):
    shows_unit_axes = False  # whether leading axes of length 1 matter, because a result has them

    def bare(self, variable: Variable) -> Term:
        """The whole term, but for leading axes of length 1 that it does without.

        Theano's softmax makes a matrix of one row from a vector, and a reader sees the vector.
        """
        term = self.term(variable)
        padded = (True,) * (variable.ndim - len(term.pattern)) + term.pattern
        return term if padded == variable.broadcastable and term.pattern else self.whole(variable)

    def rearrangement(self, node: Apply) -> Term | None:
        """Ops that only move axes, or add and drop those of length 1."""
        op, x = node.op, node.inputs[0]
        if isinstance(op, DimShuffle):
            return self._shuffled(self.term(x), x.ndim, list(op.order))
        if isinstance(op, Subtensor) and op.pattern and len(node.inputs) == 1:
            axes = iter(range(x.ndim))
            order: list[int | str] = []
            for entry in op.pattern:
                if entry is None or entry == (None, None, None):
                    order.append("x" if entry is None else next(axes))
                elif not (entry in (0, -1) and x.broadcastable[next(axes)]):
                    return None
            return self._shuffled(self.term(x), x.ndim, [*order, *axes])
        if not isinstance(op, Reshape | Flatten):
            return None
        whole = self.whole(x)
        scale, array = self.apart(whole)
        array = (operands_of(array, Reshape) or [array])[0]  # only the last reshaping counts
        before = [k for k, stretches in enumerate(array.pattern) if not stretches]
        after = [k for k, stretches in enumerate(node.output.broadcastable) if not stretches]
        if len(before) != len(after) or (
            isinstance(op, Flatten) and operands_of(self.apart(whole)[1], Reshape)
        ):
            return None
        if isinstance(op, Reshape) and len(after) > 1:
            lengths = [self.measure(array, k - len(array.pattern)) for k in before]
            if lengths != [self.term(node.inputs[1 + k]) for k in after]:
                return None
        sources = dict(zip(after, before, strict=True))
        order = [sources.get(k, "x") for k in range(node.output.ndim)]
        return self._shuffled(self.algebra.multiply(scale, array), len(array.pattern), order)

    def _shuffled(self, term: Term, ndim: int, order: Sequence[int | str]) -> Term:
        """`term`, which stands for an array of `ndim` axes, with those in this `order`."""
        scale, term = self.apart(term)
        if operands_of(term, DimShuffle) and isinstance(term, Call) and term.op != TRANSPOSE:
            inner = ("x",) * (ndim - len(term.pattern)) + vars(term.op)["order"]
            order = [k if isinstance(k, str) else inner[k] for k in order]
            (term,) = term.parts
            ndim = len(term.pattern)
        missing = ndim - len(term.pattern)
        order = [k - missing if isinstance(k, int) and k >= missing else "x" for k in order]
        while order[:1] == ["x"]:  # broadcasting puts these back
            del order[0]
        if order == [1, 0] and len(term.pattern) == 2:
            term = self.transposed(term)
        elif order != list(range(len(term.pattern))):
            pattern = tuple(isinstance(k, str) or term.pattern[k] for k in order)
            term = self.algebra.call(DimShuffle(tuple(order)), [term], pattern)
        return self.algebra.multiply(scale, term)

    def matrix_function(self, node: Apply) -> Term | None:
        op, algebra = node.op, self.algebra
        if op is eq:
            return self._eye(node)
        if isinstance(op, Softmax | LogSoftmax):
            z = self.bare(node.inputs[0])
            axes = tuple(k - node.output.ndim + len(z.pattern) for k in op.axes)
            return (
                algebra.call(type(op)(axes), [z], z.pattern) if min(axes, default=-1) >= 0 else None
            )
        is_cofactors = getattr(type(op), "kernel", None) is cofactors and node.output.ndim == 2
        if op not in (matrix_inverse, solve, det) and not is_cofactors:
            return None
        a, *b = map(self.whole, node.inputs)
        determinant = algebra.call(det, operands_of(a, TRANSPOSE) or [a], ())
        if is_cofactors:
            return algebra.multiply(determinant, self.transposed(self.inverse(a)))
        return determinant if op == det else self.dot(self.inverse(a), *b) if b else self.inverse(a)

    def _eye(self, node: Apply) -> Term | None:
        """arange(m) - arange(n)[:, None] == 0."""
        offsets = node.inputs[0].owner
        if not offsets or offsets.op is not sub or node.output.broadcastable != MATRIX:
            return None
        across, down = map(self.term, offsets.inputs) if self.knows(offsets) else (None, None)
        if (
            across
            and down
            and operands_of(down, COLUMN)
            and self.term(node.inputs[1]) is self.algebra.zero
        ):
            rows, columns = self.counted(down.parts[0]), self.counted(across)
            return self.eye(rows, columns) if rows and columns else None
        return None

    def indexing(self, node: Apply) -> Term | None:
        op = node.op
        if (
            isinstance(op, SurvivingWrites)
            and any(self.counted(self.term(k)) for k in node.inputs[1:])
            and op.pattern == DIAGONAL
        ):
            return self.algebra.one  # no entry is written twice
        if not isinstance(op, Subtensor | IncSubtensor | SetSubtensor):
            return None
        x, is_read = node.inputs[0], isinstance(op, Subtensor)
        indices = node.inputs[1 if is_read else 2 :]
        if not all(index.type.is_integer for index in indices):
            return None
        if not is_read and self.term(x) is not self.algebra.zero:
            return None
        places = [self.term(index) for index in indices]
        if op.pattern in ((SLOT, SLOT), DIAGONAL) and x.broadcastable == MATRIX:
            if self._is_diagonal(x, *places):
                return self._diagonal(node)
            return self._labels(node) if isinstance(op, IncSubtensor) else None
        is_row = (
            x.broadcastable == (True, False) and op.pattern[:1] == (0,) and len(op.pattern) == 2
        )
        if len(op.pattern) != 1 + is_row or any(index.ndim for index in indices):
            return None
        entry = op.pattern[-1]
        if is_read and not is_row and isinstance(entry, tuple):  # x[0 : len(x)] is x
            slots = iter(places)
            bounds = [
                next(slots) if k == SLOT else None if k is None else self.algebra.number(k)
                for k in entry
            ]
            start, stop, step = bounds
            rows = self.rows_of(self.called(node.output, node, [self.whole(x), *places]))
            if node.origin.backward and x.ndim == 1 and rows and len(rows) == 1:  # of a stack
                parts = [self.whole(x), self.algebra.number(rows[0])]
                return self.entry(*parts) or self.algebra.call(Subtensor((SLOT,)), parts, ())
            is_all = (
                start in (None, self.algebra.zero)
                and stop in (None, self.length(Axis(x, 0)))
                and not step
            )
            return self.term(x) if is_all else None
        if type(entry) is not int and entry != SLOT:
            return None
        place = places[0] if places else self.algebra.number(entry)
        if is_read and is_row:
            row = self._shuffled(self.whole(x), 2, [1])
            return self.algebra.call(Subtensor((entry,)), [row, *places], ())
        if is_read:
            return self.entry(self.whole(x), place)
        amount, rank = node.inputs[1], x.ndim - is_row
        if x.broadcastable[is_row]:
            return self.term(amount) if amount.ndim < x.ndim else None
        unit = self.algebra.call("one_hot", [place, self.length(Axis(x, int(is_row)))], VECTOR)
        if rank == 1 and amount.ndim == 0:
            return self.algebra.multiply(self.term(amount), unit)
        is_vector = rank == 2 and amount.broadcastable == VECTOR == x.broadcastable[1:]
        return self.outer(unit, self.whole(amount)) if is_vector else None

    def entry(self, array: Term, place: Term) -> Term | None:
        """array[place], where there is more to say than that."""
        algebra = self.algebra
        scale, array = self.apart(array)
        if self.counted(array) and place in algebra.counters:
            return algebra.multiply(scale, place)
        if array in self.identities:
            return algebra.multiply(
                scale, algebra.call("one_hot", [place, array.parts[-1]], VECTOR)
            )
        found = []
        for part in summands(array):  # (a e_0 + b e_1)[1] is b
            amount, unit = self.apart(part)
            numbers = [value_of(k) for k in (place, *operands_of(unit, "one_hot")[:1])]
            if (
                len(numbers) < 2
                or any(k is None or k < 0 for k in numbers)
                or unit.pattern != VECTOR
            ):
                return None
            found += [amount] if numbers[0] == numbers[1] else []
        return algebra.multiply(scale, algebra.add(*found))

    def _is_diagonal(self, x: Variable, first: Term, second: Term) -> bool:
        count = self.counted(first) if first is second else None
        sides = {self.length(axis) for axis in axes_of(x)}
        return count is not None and sides == set(operands_of(count, minimum) or [count])

    def _diagonal(self, node: Apply) -> Term | None:
        """The diagonal of a matrix, or zeros with something written on theirs."""
        x, algebra = node.inputs[0], self.algebra
        if isinstance(node.op, Subtensor):
            scale, matrix = self.apart(self.whole(x))
            parts = operands_of(matrix, TRANSPOSE) or [matrix]
            return algebra.multiply(scale, algebra.call("diagonal", parts, VECTOR))
        amounts = self.term(node.inputs[1])
        rows, columns = map(self.length, axes_of(x))
        is_square = not self.lengths.differ(*axes_of(x))
        if amounts.is_scalar:
            return algebra.multiply(amounts, self.eye(rows, columns, is_square))
        return self.diag(amounts, rows) if is_square else None

    def _labels(self, node: Apply) -> Term | None:
        """Zeros, with g added at [arange(len(y)), y]: the gradient of picking one label per row."""
        table, amounts, rows, labels = node.inputs
        if labels.ndim != 1:
            return None
        algebra, count = self.algebra, self.length(Axis(labels, 0))
        if self.counted(self.term(rows)) is not count or value_of(count) is not None:
            return None
        parts = [self.whole(labels), self.length(Axis(table, 1))]
        scale, varying = self.apart(self.term(amounts))
        if varying is not algebra.one:
            varying = algebra.call(COLUMN, [varying], (*varying.pattern, True))
        return algebra.multiply(scale, varying, algebra.call("one_hot", parts, table.broadcastable))

    def linear(self, node: Apply) -> Term | None:
        """Scalar factors move out of sums, products and rearrangements."""
        op, algebra = node.op, self.algebra
        ranks = {operand.ndim for operand in node.inputs}
        if isinstance(op, Sum | Mean):
            return self._total(node, op)
        if op == OUTER and 0 in ranks:
            return algebra.multiply(*map(self.term, node.inputs))
        if op == DOT and ranks <= {1, 2}:
            return self.dot(self.bare(node.inputs[0]), self.whole(node.inputs[1]))
        is_linear = traits(op).rearranges and not isinstance(op, Alloc)
        count = 2 if isinstance(op, Dot | MatMul) else int(is_linear)
        if not count:
            return None
        parts = [self.whole(operand) for operand in node.inputs]
        scales = []
        for position in range(count):
            if not parts[position].is_scalar:
                scale, parts[position] = self.apart(parts[position])
                scales.append(scale)
        return algebra.multiply(*scales, self.called(node.output, node, parts))

    def _total(self, node: Apply, op: Reduction) -> Term:
        algebra, (x,) = self.algebra, node.inputs
        lengths = [self.length(Axis(x, k)) for k in op.axes]
        if self.term(x).is_scalar:
            return algebra.multiply(self.term(x), *(lengths if isinstance(op, Sum) else ()))
        keeps_axes = op.keepdims and self.shows_unit_axes and not node.origin.backward
        scale, rest = self.apart(self.whole(x) if keeps_axes else self.bare(x))
        missing = x.ndim - len(rest.pattern)
        axes = tuple(k - missing for k in op.axes if k >= missing)
        keepdims = keeps_axes or (op.keepdims and len(axes) < len(rest.pattern))
        if not axes:
            return algebra.multiply(scale, rest)
        if isinstance(op, Sum) and axes == (len(rest.pattern) - 1,):
            if operands_of(rest, "diagonal") and not keepdims:
                return algebra.multiply(scale, algebra.call("trace", rest.parts, ()))
            powers = split(rest)[1]
            varying = [base for base in powers if not base.pattern[-1]]
            is_lone = len(varying) == 1 and powers[varying[0]] == 1
            if is_lone and _adds_up_to_one(varying[0]) and (keepdims or rest.pattern == VECTOR):
                return algebra.multiply(scale, rest, algebra.power(varying[0], Fraction(-1)))
        if isinstance(op, Sum) and self._is_centred(rest, axes):
            return algebra.zero
        if isinstance(op, Sum) and not keepdims and (found := self._total_of_outer(rest, axes)):
            return algebra.multiply(scale, found)
        kept = [b or k in axes for k, b in enumerate(rest.pattern) if keepdims or k not in axes]
        total = algebra.call(type(op)(axes, keepdims), [rest], tuple(kept))
        if isinstance(total, Call):
            total.lengths = tuple(lengths[len(lengths) - len(axes) :])
        return algebra.multiply(scale, total)

    def _total_of_outer(self, term: Term, axes: tuple[int, ...]) -> Term | None:
        """The rows of outer(u, v) * M add up to u * dot(M, v), and likewise its columns."""
        algebra, powers = self.algebra, split(term)[1]
        outer = next((b for b in powers if operands_of(b, OUTER) and powers[b] == 1), None)
        if outer is None or [part.pattern for part in outer.parts] != [VECTOR, VECTOR]:
            return None
        weights = algebra.multiply(term, algebra.power(outer, Fraction(-1)))
        u, v = outer.parts[::-1] if axes == (0,) else outer.parts
        if weights is algebra.one:
            totals = self.dot(self.ones(self.measure(v, -1)), v)
        elif weights.pattern == MATRIX:
            totals = self.dot(v, weights) if axes == (0,) else self.dot(weights, v)
        else:
            return None
        if len(axes) == 1:
            return algebra.multiply(u, totals)
        return None if totals.is_scalar else self.dot(u, totals)

    def _is_centred(self, term: Term, axes: tuple[int, ...]) -> bool:
        """Whether `term` is x - mean(x) or its negative, which add up to 0."""
        if len(summands(term)) != 2 or len(axes) != len(term.pattern):
            return False
        x, mean = sorted(term.parts, key=lambda part: part.is_scalar)
        if not mean.is_scalar:
            return False
        scale, x = self.apart(x)
        known = self.algebra.made(Mean(axes), [x], ())
        return (
            known is not None
            and self.algebra.add(self.algebra.multiply(scale, known), mean) is self.algebra.zero
        )

    def root(self, radicand: Term, degree: Fraction) -> Term | None:
        """A norm, if that is what this root is."""
        algebra = self.algebra
        if degree == 2 and len(set(operands_of(radicand, DOT))) == 1 and radicand.is_scalar:
            base = radicand.parts[0]
        elif operands_of(radicand, Sum) and radicand.is_scalar:
            coefficient, powers = split(radicand.parts[0])
            if coefficient != 1 or set(powers.values()) != {degree}:
                return None
            base = algebra.multiply(*powers)
            if not operands_of(base, abs_) and degree % 2:
                return None
            (base,) = operands_of(base, abs_) or [base]
        else:
            return None
        if degree != 2 and len(base.pattern) > 1:  # the p-norm of a matrix is something else
            return None
        norm = algebra.call("norm", [base] if degree == 2 else [base, algebra.number(degree)], ())
        algebra.roots[norm] = radicand, degree
        return norm


def _adds_up_to_one(term: Term) -> bool:
    """Along its last axis."""
    return bool(
        operands_of(term, "one_hot") or operands_of(term, Softmax((len(term.pattern) - 1,)))
    )
