"""A *guard* is the condition under which a gradient may use the stable form of a formula.

For p = sigmoid(z), the stable gradient of log(p) goes straight to z: it *jumps over* p. That would
be wrong if the user later replaced p, by `function(givens={p: q})`. So the gradient holds both
forms of its share:

    ifelse(unchanged(p, twin), stable share, written share)

The *twin* is a private copy of the node that computes p. Nobody else holds it, so a substitution
for p leaves it alone, while a substitution further back changes both alike. Once all the
substitutions are made, `settled` compares the two and keeps only the form that applies.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.compiler.names import pass_on_suggestion
from minitheano.control.branches import IfElse, Unchanged
from minitheano.graph.arithmetic import and_
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order, walk
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import node_like
from minitheano.transforms.rewriting import with_equal_inputs


def guard(jumped: Iterable[Variable]) -> Variable:
    """The condition that none of these variables has been replaced."""
    return reduce(and_, [Unchanged()(variable, _twin(variable)) for variable in jumped])


def decided_guard(node: Apply) -> Variable:
    """A guard that keeps the truth value that `node` has now, whatever is replaced later."""
    return Unchanged()(Constant(0), Constant(0 if _is_unchanged(*node.inputs) else 1))


def _twin(variable: Variable) -> Variable:
    if isinstance(variable, Constant):
        return Constant(variable.data)
    assert variable.owner is not None
    return Apply(variable.owner.op, variable.owner.inputs).outputs[variable.index]


def _is_unchanged(variable: Variable, twin: Variable) -> bool:
    if isinstance(variable, Constant) and isinstance(twin, Constant):
        return np.array_equal(variable.data, twin.data)
    node, copy = variable.owner, twin.owner
    if node is None or copy is None:
        return False
    return (node.op, node.inputs, variable.index) == (copy.op, copy.inputs, twin.index)


def _is_condition(node: Apply) -> bool:
    """Whether `node` could be a guard, or combine guards: its result is one truth value."""
    return len(node.outputs) == 1 and (node.output.dtype, node.output.ndim) == ("bool", 0)


def failing_over(nodes: Sequence[Apply], named: Container[Variable]) -> dict[Variable, Variable]:
    """Copies of the parts of earlier gradients, in which each guard on a `named` variable fails.

    `named` has the variables that the present call of `grad` mentions, such as those in `wrt`.
    A guard *fails* if it is false, so that the written form is used. Take g = grad(log(p), z), and
    then grad(g, p), where p is `named`. The stable form of g does not mention p, so the second
    `grad` has to walk through the written form, which a failing guard selects.

    Only the inside of g is copied. g itself, which the user's own nodes read, has the same value
    in either form, and must stay in the graph in case `givens` replaces it.
    """
    finished = {v for node in nodes if not node.origin.backward for v in node.inputs}
    failing: dict[Variable, Variable] = {}
    for node in nodes:
        if isinstance(node.op, Unchanged):
            if node.inputs[0] in named:
                failing[node.output] = Unchanged()(Constant(0), Constant(1))
        elif failing and any(v in failing for v in node.inputs):
            copy = node.rebuilt([failing.get(v, v) for v in node.inputs])
            for old, new in zip(node.outputs, copy.outputs, strict=True):
                if _is_condition(node) or (node.origin.backward and old not in finished):
                    failing[old] = new
    return failing


def settled(
    outputs: Sequence[Variable],
    named: Container[Variable] = (),
    decided: dict[Variable, bool] | None = None,
) -> list[Variable]:
    """The graph with each guard decided, and with only the form that applies left in it.

    `named` has the variables that the caller will differentiate by. A stable form must not jump
    over those, so a guard on one counts as false. `decided` has the conditions known already.
    """
    decided = dict(decided or {})
    if not decided and not any(isinstance(n.op, Unchanged) for n in topological_order(outputs)):
        return list(outputs)
    new: dict[Variable, Variable] = {v: Constant(holds) for v, holds in decided.items()}

    def inputs_of(node: Apply) -> Iterator[Variable]:
        """The inputs to visit: of an ifelse on a guard, the guard and then the chosen form alone.

        This is a generator, so the loop below has decided the first input by the time it resumes.
        """
        if isinstance(node.op, Unchanged):
            return
        yield from node.inputs[:1]
        if isinstance(node.op, IfElse) and node.inputs[0] in decided:
            yield _chosen(node, decided)
        else:
            yield from node.inputs[1:]

    for node in walk(outputs, (), inputs_of):
        inputs = [new.get(v, v) for v in node.inputs]
        if isinstance(node.op, IfElse) and node.inputs[0] in decided:
            chosen = _chosen(node, decided)
            result = new.get(chosen, chosen)
        elif isinstance(node.op, Unchanged):
            result = Constant(node.inputs[0] not in named and _is_unchanged(*node.inputs))
        elif _follows_from(node, decided):
            result = Constant(node.op.compute(*(vars(v)["data"] for v in inputs)))
        else:
            rebuilt = with_equal_inputs(_settled_inside(node, decided), inputs)
            new.update(zip(node.outputs, rebuilt.outputs, strict=True))
            continue
        new[node.output] = _named_like(result, node.output)
        if isinstance(result, Constant) and _is_condition(node):
            decided[node.output] = bool(result.data)
    return [new.get(v, v) for v in outputs]


def _chosen(choice: Apply, decided: dict[Variable, bool]) -> Variable:
    condition, if_true, if_false = choice.inputs
    return if_true if decided[condition] else if_false


def _follows_from(node: Apply, decided: Container[Variable]) -> bool:
    """Whether `node` only combines decided conditions, as `a & b` does."""
    if not any(v in decided for v in node.inputs) or not _is_condition(node):
        return False
    return all(v in decided or isinstance(v, Constant) for v in node.inputs)


def _named_like(result: Variable, old: Variable) -> Variable:
    """`result`, to take the place of `old`. If `old` has a name, a copy that bears that name."""
    pass_on_suggestion(old, result)
    if not old.name or result.owner is None:
        return result
    node = result.owner
    copy = node_like(node, node.op, node.inputs).outputs[result.index]
    copy.name = old.name
    return copy


def _settled_inside(node: Apply, decided: dict[Variable, bool]) -> Apply:
    """`node`, with the guards in its inner graphs decided too.

    A loop may take a guard as an operand, and choose between the two forms in its body.
    """
    if not isinstance(node.op, Compound) or not any(v in decided for v in node.inputs):
        return node

    def change(inputs: list[Variable], outputs: list[Variable]) -> Any:
        pairs = zip(inputs[::-1], node.inputs[::-1], strict=False)  # the last operands feed them
        return inputs, settled(outputs, (), {a: decided[b] for a, b in pairs if b in decided})

    return node_like(node, node.op.with_inner_graph(change), node.inputs)
