"""Walk a graph. Nothing here recurses, so a graph may be deeper than Python's call stack."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from .node import Apply
from .variables import Variable

InputsOf: TypeAlias = Callable[[Apply], Iterable[Variable]]


def topological_order(
    outputs: Iterable[Variable],
    stop: Container[Variable] = (),
    inputs_of: InputsOf = lambda node: node.inputs,
) -> list[Apply]:
    """The nodes that `outputs` depend on, each after all the nodes that it depends on.

    The walk does not look behind the variables in `stop`, and follows only the `inputs_of` a node.
    """
    return list(walk(outputs, stop, inputs_of))


def walk(
    outputs: Iterable[Variable], stop: Container[Variable], inputs_of: InputsOf
) -> Iterator[Apply]:
    """Depth first: a node is yielded as soon as all of its inputs have been."""
    seen: set[Apply] = set()
    # The path leads from the outputs to where we are. Each entry is a node, and an iterator over
    # its inputs, which remembers how far we have got with them.
    path: list[tuple[Apply | None, Iterator[Variable]]] = [(None, iter(outputs))]
    while path:
        node, remaining = path[-1]
        variable = next(remaining, None)
        if variable is None:  # all of this node's inputs are done
            path.pop()
            if node is not None:
                yield node
        elif variable.owner and variable.owner not in seen and variable not in stop:
            seen.add(variable.owner)
            path.append((variable.owner, iter(inputs_of(variable.owner))))


def ancestors(outputs: Sequence[Variable], stop: Container[Variable] = ()) -> list[Variable]:
    """`outputs` and every variable that they depend on, each listed once."""
    found = [variable for node in topological_order(outputs, stop) for variable in node.inputs]
    return list(dict.fromkeys([*found, *outputs]))


def leaves(outputs: Sequence[Variable]) -> list[Variable]:
    """The inputs, constants and shared variables that `outputs` depend on."""
    return [variable for variable in ancestors(outputs) if variable.owner is None]


def substitute(
    outputs: Sequence[Variable], replacements: Mapping[Variable, Variable]
) -> list[Variable]:
    """A copy of the graph with each key replaced by its value. The original stays as it is.

    Only the nodes that depend on a replaced variable are copied. The two graphs share the rest.
    """
    new = dict(replacements)
    for node in topological_order(outputs, stop=replacements):
        copy = node.rebuilt([new.get(variable, variable) for variable in node.inputs])
        for old_output, new_output in zip(node.outputs, copy.outputs, strict=True):
            new.setdefault(old_output, new_output)
    return [new.get(variable, variable) for variable in outputs]
