"""The *subject* of a tool is what it is asked to show: variables, or a compiled function.

This file turns any subject into a `Program`, so that each tool has only one case to handle.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from minitheano.compiler.compound import Compound
from minitheano.compiler.function import Function
from minitheano.compiler.mode import Mode, mode_for
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.guards import settled
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.messages.origin import node_like
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.arguments import listed
from minitheano.study.stages import Stage
from minitheano.transforms.rewriting import with_equal_inputs


class TooLargeError(ValueError):
    """The graph has more operations than a tool can show."""


def are_variables(items: list[Any]) -> bool:
    return all(isinstance(item, Variable) for item in items)


@building_for(Purpose.OWN)
def as_program(
    subject: Any, rewritten: bool, stabilize: bool = True, speed: bool = True
) -> Program:
    """The graph of `subject`, as it was written or as the compiler leaves it.

    `speed=False` leaves out the "speed" pass, in `compiler/speed/`. A backward pass needs
    that, because the ops which that stage puts in have no gradients.
    """
    if isinstance(subject, Function):
        if not (rewritten or isinstance(subject, Stage)):
            return subject.program
        if speed:
            return _rewritten_inside(subject.rewritten, subject.writer.mode)
        return subject.program.rewritten(subject.mode, [])
    outputs = listed(subject.outputs if isinstance(subject, Apply) else subject)
    for output in outputs:
        if not isinstance(output, Variable):
            raise TypeError(
                "Expected a variable, a list of variables or a compiled function, "
                f"but got {type(output).__name__}."
            )
    program = Program(inputs=[], outputs=settled(outputs), updates={})
    if not rewritten:
        return program
    mode = mode_for(stabilize)
    program = program.rewritten(mode, [])
    return _rewritten_inside(program.sped_up(mode, []), mode) if speed else program


def _rewritten_inside(program: Program, mode: Mode) -> Program:
    """The same program, with the rules also applied inside each loop and branch.

    The compiler rewrites an inner graph only as it writes that graph's code, and keeps no copy. It
    also moves work out of a loop at that point, which a picture shows as still inside the loop.
    """

    def change(inputs: Any, outputs: Any, mode: Mode) -> tuple[Any, list[Variable]]:
        inner = Program(inputs, outputs, {}).rewritten(mode, []).sped_up(mode, [])
        return inputs, _rewritten_inside(inner, mode).results

    new: dict[Variable, Variable] = {}
    for node in program.toposort():
        copy = with_equal_inputs(node, [new.get(v, v) for v in node.inputs])
        if isinstance(node.op, Compound):
            inner_mode = getattr(node.op, "mode", None) or mode
            op = node.op.with_inner_graph(partial(change, mode=inner_mode))
            copy = node_like(node, op, copy.inputs)
        new.update(zip(node.outputs, copy.outputs, strict=True))
    return Program(program.inputs, *program.split([new.get(v, v) for v in program.results]))


@building_for(Purpose.OWN)
def with_targets(subject: Any, wrt: Any, direction: Any) -> tuple[Any, Any, Any]:
    """The three arguments again, with `wrt` as a list, and each gradient in them in a single form.

    `grad` may leave a gradient in two forms, as written and stable, for the compiler to choose
    from. If the subject holds such a gradient, `settled` chooses here. That copies the graph, so
    `wrt` and the keys of `direction` are replaced by their copies.
    """
    if wrt is None:
        return subject, wrt, direction
    targets: list[Any] = [wrt] if isinstance(wrt, Variable | str) else list(wrt)
    outputs = listed(subject)
    if not are_variables(outputs + targets):
        return subject, targets, direction  # a function, or a mistake that is reported later
    both = settled(outputs + targets, named=targets)
    new = dict(zip(targets, both[len(outputs) :], strict=True))
    if isinstance(direction, Mapping):
        direction = {new.get(v, v): tangent for v, tangent in direction.items()}
    return both[: len(outputs)], list(new.values()), direction
