"""The "inline" pass: write a scalar or a view into the one line that uses it, as people would."""

from collections.abc import Sequence

from minitheano.compiler.schedule import Step, Uses
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.ops.traits import traits

MOST_OPERATIONS = 4  # in one line


def inlined_variables(steps: Sequence[Step], uses: Uses) -> set[Variable]:
    """Only what is computed just before its use, so that its operands cannot have changed."""
    inlined: set[Variable] = set()
    just_before: list[tuple[Variable, int]] = []  # with the number of operations in its line
    for step in steps:
        size = 1
        while isinstance(step, Apply) and just_before:
            variable, its_size = just_before[-1]
            if uses[variable] != [step] or size + its_size > MOST_OPERATIONS:
                break
            inlined.add(variable)
            size += its_size
            just_before.pop()
        if isinstance(step, Apply) and _is_slight(step):
            just_before.append((step.output, size))
        else:
            just_before.clear()
    return inlined


def _is_slight(node: Apply) -> bool:
    if len(node.outputs) > 1 or node.output.name or traits(node.op).has_effects:
        return False
    return node.output.ndim == 0 or bool(traits(node.op).view_of)
