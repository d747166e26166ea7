"""How a formula writes a loop: its body once, with symbols for the counter and the states.

A *state* is a value that each step hands to the next. A loop with states is written as a
recurrence, which gives the first value of each state, and its next value in terms of the last.
A loop without states only gives one row for each step, and `jacobians.py` may be able to write
those rows as one matrix. `control/loops/loop.py` names the other parts of a loop.
"""

from typing import Any

from minitheano.compiler.compound import free_copy
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.subscripts import SLOT
from minitheano.graph.traverse import substitute, topological_order
from minitheano.graph.values import lscalar
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.shapes.reshaping import Reshape
from minitheano.study.maths.matrices import MATRIX, apart, one_hot, outer
from minitheano.study.maths.rules.jacobians import as_matrix
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import (
    Bound,
    Repetition,
    State,
    Term,
    call,
    measure,
    operands_of,
)


def loop(t: Simplification, node: Any, count: Variable, *operands: Variable) -> list[Term]:
    """A term for each output: the number of steps taken, the last states, and the stacked rows."""
    op, steps = node.op, t[count]
    sequences, firsts, invariants = op.by_role(operands)
    counter = _bind(t, lscalar(), "t" if op.states else "i")
    # Each state gets a new variable, for its value before a step. If the state keeps its shape,
    # that variable is a copy of the first value, so that the formula knows the state's lengths.
    earlier = [
        _bind(t, free_copy(h) if None in op.known_shape(h) else identity(first), "h", counter)
        for h, first in zip(op.states, firsts, strict=True)
    ]
    entries = [Subtensor((SLOT,))(sequence, counter.variable) for sequence in sequences]
    outside = [*entries, *(h.variable for h in earlier), *invariants]
    body = substitute(op.inner_outputs, dict(zip(op.inner_inputs, outside, strict=True)))
    nodes = topological_order(body, stop=set(node.inputs))
    t.lengths.include(nodes)
    nodes = [inner for inner in nodes if inner.outputs[0] not in t.symbols]

    results = _translated(t, nodes, body)
    stop = None if op.stop is None else results.pop()
    states = list(map(State, earlier, map(t.whole, firsts), results))
    if not states and not stop and (grids := _by_entry(t, nodes, body, counter, steps)):
        return [steps, *grids]

    def repeated(row: Term, is_stack: bool = True) -> Term:
        needed = _needed(states, row, stop or row)
        term = Repetition(counter, steps, row, needed, stop, is_stack)
        return as_matrix(term) if is_stack and not needed and not stop else term

    taken = measure(repeated(counter), 0) if stop else steps
    last = [repeated(state.new, is_stack=False) for state in states]
    return [taken, *last, *map(repeated, results[len(states) :])]


def _bind(t: Simplification, variable: Variable, stem: str, counter: Bound | None = None) -> Bound:
    """Have `variable` written as a letter that exists only inside the loop, such as t or h."""
    t.symbols[variable] = term = Bound(variable, stem, counter)
    return term


def _translated(t: Simplification, nodes: list[Apply], body: list[Variable]) -> list[Term]:
    for node in nodes:
        t.visit(node)
    return list(map(t.whole, body))


def _needed(states: list[State], row: Term, stop: Term) -> list[State]:
    """The states that `row` and `stop` depend on, at this step or at an earlier one.

    If the row is itself a state, that state goes last, because `Repetition` stacks its last item.
    """
    mentioned = row.free | stop.free
    for _ in states:  # each round goes back one step, and one round for each state is enough
        mentioned = mentioned.union(*(s.new.free for s in states if s.earlier in mentioned))
    return sorted((s for s in states if s.earlier in mentioned), key=lambda s: s.new is row)


def _by_entry(
    t: Simplification, nodes: list[Apply], body: list[Variable], counter: Bound, steps: Term
) -> list[Term]:
    """Write a loop over the entries of a flattened matrix as two loops, over rows and columns.

    The Jacobian of a matrix is such a loop. Its body reshapes one_hot(k, rows * columns) into a
    matrix, which reads better as outer(one_hot(i, rows), one_hot(j, columns)). So the body is
    translated again with that in its place. This works if the old counter k is then gone.
    """
    for folded in [apart(t[n.output])[1] for n in nodes if isinstance(n.op, Reshape)]:
        if (
            operands_of(folded, Reshape)[:1] != (one_hot(counter, steps),)
            or folded.pattern != MATRIX
        ):
            continue
        i, j = (_bind(t, lscalar(), stem) for stem in "ij")
        _, rows, columns = folded.parts
        t.algebra.names[folded] = outer(one_hot(i, rows), one_hot(j, columns))
        entries = _translated(t, nodes, body)
        del t.algebra.names[folded]
        if not any(counter in entry.free for entry in entries):
            grids = [Repetition(i, rows, as_matrix(Repetition(j, columns, e))) for e in entries]
            return [_flattened(grid, steps) for grid in grids]
        _translated(t, nodes, body)
    return []


def _flattened(grid: Term, steps: Term) -> Term:
    """`grid` with its first two axes joined, as the loop gives it."""
    lengths = [measure(grid, k) for k in range(2, grid.ndim)]
    return call(Reshape(), grid, steps, *lengths, shape=[steps, *grid.shape[2:]])
