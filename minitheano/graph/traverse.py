"""Walk a graph. Nothing here recurses, and nothing visits a node twice."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable


def topological_order(
    outputs: Iterable[Variable],
    stop: Container[Variable] = (),
    inputs_of: Callable[[Apply], Iterable[Variable]] = lambda node: node.inputs,
) -> list[Apply]:
    """The nodes that `outputs` depend on, each after the nodes that it depends on.

    The walk does not look behind the variables in `stop`.
    """
    return list(walk(outputs, stop, inputs_of))


def walk(
    outputs: Iterable[Variable],
    stop: Container[Variable],
    inputs_of: Callable[[Apply], Iterable[Variable]],
) -> Iterator[Apply]:
    """Depth first. A node is yielded as soon as all of its inputs have been."""
    seen: set[Apply] = set()
    # Each entry of the path is a node, and those of its inputs that are still to be visited.
    path: list[tuple[Apply | None, Iterable[Variable]]] = [(None, iter(outputs))]
    while path:
        node, pending = path[-1]
        for variable in pending:
            owner = variable.owner
            if owner is not None and owner not in seen and variable not in stop:
                seen.add(owner)
                path.append((owner, iter(inputs_of(owner))))
                break
        else:
            path.pop()
            if node is not None:
                yield node


def ancestors(outputs: Sequence[Variable], stop: Container[Variable] = ()) -> list[Variable]:
    """`outputs` and every variable that they depend on, each after its own ancestors."""
    found = [variable for node in topological_order(outputs, stop) for variable in node.inputs]
    return list(dict.fromkeys([*found, *outputs]))


def leaves(outputs: Sequence[Variable]) -> list[Variable]:
    """The inputs, constants and shared variables that `outputs` depend on."""
    return [variable for variable in ancestors(outputs) if variable.owner is None]


def substitute(
    outputs: Sequence[Variable], replacements: dict[Variable, Variable]
) -> list[Variable]:
    """A copy of the graph with each key replaced by its value, all at once.

    The parts that no replacement reaches are not copied: both graphs share them.
    """
    new = dict(replacements)
    for node in topological_order(outputs, stop=replacements):
        copy = node.rebuilt([new.get(variable, variable) for variable in node.inputs])
        for old_output, new_output in zip(node.outputs, copy.outputs, strict=True):
            new.setdefault(old_output, new_output)
    return [new.get(variable, variable) for variable in outputs]
