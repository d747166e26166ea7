"""What a loop means: a recurrence, a stack of rows, or, for a Jacobian, a matrix.

Row t of a Jacobian is a backward pass that starts from the unit vector e_t. That pass is linear, so
the row is M e_t for some matrix M, which can be read off its formula. The stack of the rows is Mᵀ.
This looks only at the graph, so it holds for a copy, and for a loop that a user wrote, as well.
"""

from minitheano.compiler.compound import free_copy
from minitheano.control.loops.loop import Loop
from minitheano.graph.arithmetic import switch
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.reductions import Sum as Total
from minitheano.graph.subscripts import SLOT
from minitheano.graph.traverse import substitute, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.reductions.running import CumSum
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.reshaping import Reshape
from minitheano.study.maths.matrices import COLUMN, DOT, MATRIX, VECTOR
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import (
    Bound,
    Call,
    Product,
    Repetition,
    State,
    Sum,
    Term,
    is_zeros,
    operands_of,
    split,
)

LARGEST_ROW = 400  # symbols and operations: a larger row is not turned into a matrix


class NotLinear(Exception):
    """A row is not a matrix times the unit vector, in any way that is known here."""


class LoopSimplification(Simplification):
    """Looks inside loops, where `Simplification` leaves them as calls."""

    def meanings(self, node: Apply) -> list[Term]:
        loop = node.op
        if not isinstance(loop, Loop):
            return super().meanings(node)
        sequences, firsts, invariants = loop.by_role(node.inputs[1:])
        counter = self._counter("t" if loop.states else "i")
        earlier = [
            self._bound(
                free_copy(inner) if None in loop.known_shape(inner) else identity(first),
                "h",
                counter,
            )
            for inner, first in zip(loop.states, firsts, strict=True)
        ]
        entries = [Subtensor((SLOT,))(sequence, counter.variable) for sequence in sequences]
        outer = [*entries, *(state.variable for state in earlier), *invariants]
        body = substitute(loop.inner_outputs, dict(zip(loop.inner_inputs, outer, strict=True)))
        nodes = topological_order(body, stop=set(node.inputs))
        self.lengths.include(nodes)
        nodes = [inner for inner in nodes if inner.outputs[0] not in self.symbols]
        for inner in nodes:
            self.visit(inner)
        steps = self.term(node.inputs[0])
        if (
            not loop.states
            and loop.stop is None
            and (grids := self._by_entry(nodes, body, counter, steps))
        ):
            return [steps, *grids]

        results = [self.whole(v) for v in body]
        stop = None if loop.stop is None else results.pop()
        states = list(map(State, earlier, map(self.whole, firsts), results))

        def repeated(row: Term, is_stack: bool = True) -> Term:
            needed = _needed(states, [row, *([stop] if stop else [])], last=row)
            term = Repetition(counter, steps, needed, row, stop, is_stack)
            return self._as_matrix(term) if is_stack and not needed and not stop else term

        taken = self.algebra.call(Length(0), [repeated(counter)], ()) if stop else steps
        last = [repeated(state.new, is_stack=False) for state in states]
        return [taken, *last, *map(repeated, results[len(states) :])]

    def _by_entry(
        self, nodes: list[Apply], body: list[Variable], counter: Bound, steps: Term
    ) -> list[Term]:
        """A loop over the entries of a flattened matrix, as one over its rows and its columns."""
        algebra = self.algebra
        unit = algebra.call("one_hot", [counter, steps], VECTOR)
        terms = [self.apart(self.term(n.output))[1] for n in nodes if isinstance(n.op, Reshape)]
        for folded in terms:
            if operands_of(folded, Reshape)[:1] != (unit,) or folded.pattern != MATRIX:
                continue
            (i, j), (rows, columns) = map(self._counter, "ij"), folded.parts[1:]
            units = (algebra.call("one_hot", parts, VECTOR) for parts in ([i, rows], [j, columns]))
            algebra.names[folded] = self.outer(*units)
            for inner in nodes:
                self.visit(inner)
            grids = [
                Repetition(i, rows, [], self._as_matrix(Repetition(j, columns, [], self.whole(v))))
                for v in body
            ]
            del algebra.names[folded]
            shapes = [
                [steps, *(self.measure(grid, -k) for k in range(v.ndim, 0, -1))]
                for grid, v in zip(grids, body, strict=True)
            ]
            if not any(counter in grid.free for grid in grids):
                return [
                    algebra.call(Reshape(), [grid, *shape], (False, *v.broadcastable))
                    for grid, shape, v in zip(grids, shapes, body, strict=True)
                ]
            for inner in nodes:
                self.visit(inner)
        return []

    def _counter(self, stem: str) -> Bound:
        counter = self._bound(Variable(TensorType("int64", ())), stem)
        self.algebra.counters.add(counter)
        return counter

    def _bound(self, variable: Variable, stem: str, counter: Bound | None = None) -> Bound:
        self._terms[variable] = term = Bound(variable, stem, counter)
        self.algebra.register(term)
        self.symbols = {**self.symbols, variable: term}
        return term

    def _as_matrix(self, stack: Repetition) -> Term:
        row = stack.row
        if row is self.algebra.zero or is_zeros(row):
            lengths = [self.measure(row, axis) for axis in range(-len(row.pattern), 0)]
            return self.algebra.call("zeros", [stack.steps, *lengths], stack.pattern)
        unit = self.algebra.call("one_hot", [stack.counter, stack.steps], VECTOR)
        if row.size > LARGEST_ROW:
            return stack
        try:
            if row.is_scalar:
                found = self._weights(row, unit)
            else:
                found = self.transposed(self._matrix(row, unit, self.algebra.one))
        except NotLinear:
            return stack
        return stack if stack.counter in found.free else found

    def _matrix(self, v: Term, unit: Term, scale: Term) -> Term:
        """The M for which `scale` * `v` is M `unit`. Here `scale` is a scalar or a vector."""
        found = self._matrix_or_less(v, unit, scale) if v.pattern == VECTOR else None
        if found is None or found.pattern != MATRIX:
            raise NotLinear
        return found

    def _matrix_or_less(self, v: Term, unit: Term, scale: Term) -> Term | None:
        algebra, length = self.algebra, self.measure(v, -1)

        def of_part(part: Term, scale: Term) -> Term:
            if not part.is_scalar:
                return self._matrix(part, unit, scale)
            return self.outer(self._spread(scale, length), self._weights(part, unit))

        if v is unit:
            return self.diag(scale, length)
        if unit.parts[0] not in v.free:  # the entries of the unit vector add up to 1
            return self.outer(
                self._spread(algebra.multiply(scale, v), length), self.ones(unit.parts[1])
            )
        if isinstance(v, Sum):
            return self.add(*(of_part(part, scale) for part in v.parts))
        if isinstance(v, Product):
            factor, rest = self._only_factor(v, unit)
            return of_part(factor, algebra.multiply(scale, rest))
        if (asked := operands_of(v, switch)) and unit.parts[0] not in asked[0].free:
            return self._chosen(
                asked[0], [b if b is algebra.zero else of_part(b, scale) for b in asked[1:]]
            )
        position = _only_part(v, unit)
        if operands_of(v, DOT) and position == 1:
            found = self.dot(v.parts[0], self._matrix(v.parts[1], unit, algebra.one))
        elif isinstance(v, Call) and _is_along_rows(v.op) and position == 0:
            found = algebra.call(v.op, [of_part(v.parts[0], algebra.one), *v.parts[1:]], MATRIX)
        elif isinstance(v, Call) and isinstance(v.op, IncSubtensor) and position == 1:
            zeros, amounts, *indices = v.parts  # adding at some places is the transpose of picking
            if not is_zeros(zeros) or amounts.pattern != VECTOR:
                return None
            picking = algebra.call(
                Subtensor(v.op.pattern), [self.eye(length, length), *indices], MATRIX
            )
            found = self.dot(self.transposed(picking), of_part(amounts, algebra.one))
        else:
            return None
        return self.dot(self.diag(scale, length), found)

    def _spread(self, term: Term, length: Term) -> Term:
        """A scalar or a vector, as a vector."""
        return self.algebra.multiply(term, self.ones(length))

    def _chosen(self, condition: Term, matrices: list[Term]) -> Term:
        """Each row from the first of the `matrices` where `condition` holds, or from the second."""
        algebra = self.algebra
        diagonals = []
        for scale, matrix in map(self.apart, matrices):
            if matrix.is_scalar or matrix in self.identities or operands_of(matrix, "diag"):
                diagonals.append(algebra.multiply(scale, *operands_of(matrix, "diag")))
        if len(diagonals) == 2 and condition.pattern == VECTOR:
            return self.diag(self.switch(condition, *diagonals), self.measure(condition, -1))
        if not condition.is_scalar:
            condition = algebra.call(COLUMN, [condition], (*condition.pattern, True))
        return self.switch(condition, *matrices)

    def _weights(self, s: Term, unit: Term) -> Term:
        """The vector w for which the scalar `s` is dot(w, `unit`)."""
        algebra, found = self.algebra, None
        if unit.parts[0] not in s.free:
            found = self._spread(s, unit.parts[1])
        elif isinstance(s, Sum):
            found = self.add(*(self._weights(part, unit) for part in s.parts))
        elif isinstance(s, Product):
            factor, rest = self._only_factor(s, unit)
            found = algebra.multiply(rest, self._weights(factor, unit))
        elif isinstance(s, Call):
            position = _only_part(s, unit)
            v = s.parts[position]
            matrix = self._matrix(v, unit, algebra.one)
            if isinstance(s.op, Total):
                found = self.dot(self.ones(self.measure(matrix, -2)), matrix)
            elif s.op == DOT:
                found = self.dot(s.parts[1 - position], matrix)
            elif isinstance(s.op, Subtensor) and len(s.op.pattern) == 1 and not position:
                place = s.parts[1] if s.parts[1:] else algebra.number(s.op.pattern[0])
                found = self.dot(
                    algebra.call("one_hot", [place, self.measure(matrix, -2)], VECTOR), matrix
                )
        if found is None or found.pattern != VECTOR:
            raise NotLinear
        return found

    def _only_factor(self, product: Product, unit: Term) -> tuple[Term, Term]:
        """The one factor in which `unit` occurs, and the product of the others."""
        factor = product.parts[_only_part(product, unit)]
        coefficient, powers = split(product)
        if powers.pop(factor) != 1:
            raise NotLinear
        return factor, self.algebra.product(coefficient, powers)


def _is_along_rows(op: Op | str) -> bool:
    """Whether a linear op does to each column of a matrix what it does to a vector."""
    return isinstance(op, CumSum) or (isinstance(op, Subtensor) and len(op.pattern) == 1)


def _only_part(term: Term, unit: Term) -> int:
    positions = [k for k, part in enumerate(term.parts) if unit.parts[0] in part.free]
    if len(positions) != 1:
        raise NotLinear
    return positions[0]


def _needed(states: list[State], results: list[Term], last: Term) -> list[State]:
    """The states that `results` depend on, at this step or an earlier one. That of `last` ends."""
    needed: list[State] = []
    while more := [
        s for s in states if s not in needed and any(s.earlier in r.free for r in results)
    ]:
        needed += more
        results = [state.new for state in more]
    return sorted(needed, key=lambda state: (state.new is last, states.index(state)))
