"""What the tools accept: a variable, a list of variables, or a compiled function."""

from collections.abc import Mapping
from typing import Any

from minitheano.compiler.function import Function
from minitheano.compiler.mode import get_mode
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.guards import settled
from minitheano.compiler.speed import sped_up, with_quick_insides
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for


class TooLargeError(ValueError):
    """The graph has more operations than a tool can show."""


@building_for(Purpose.OWN)
def as_program(
    subject: Any, rewritten: bool, stabilize: bool = True, speed: bool = True
) -> Program:
    """The graph of `subject`, as it was written or as the compiler leaves it.

    A backward pass needs the graph from before the `speed` pass, whose ops have no gradients.
    """
    if isinstance(subject, Function):
        if not rewritten:
            return subject.program
        return subject.rewritten if speed else subject.program.rewritten(subject.mode)
    if isinstance(subject, Apply):
        subject = subject.outputs
    outputs = list(subject) if isinstance(subject, list | tuple) else [subject]
    for output in outputs:
        if not isinstance(output, Variable):
            raise TypeError(
                "Expected a variable, a list of variables or a compiled function, "
                f"but got {type(output).__name__}."
            )
    program = Program(inputs=[], outputs=settled(outputs), updates={})
    mode = get_mode("FAST_RUN") if stabilize else get_mode("FAST_RUN").excluding("stabilize")
    if not rewritten:
        return program
    program = program.rewritten(mode)
    return with_quick_insides(sped_up(program, mode), mode) if speed else program


@building_for(Purpose.OWN)
def with_targets(subject: Any, wrt: Any, direction: Any = None) -> tuple[Any, Any, Any]:
    """The same three, with each gradient in them in the one form that `wrt` calls for."""
    if wrt is None:
        return subject, wrt, direction
    targets: list[Any] = [wrt] if isinstance(wrt, Variable | str) else list(wrt)
    outputs = list(subject) if isinstance(subject, list | tuple) else [subject]
    if not all(isinstance(v, Variable) for v in [*outputs, *targets]):
        return subject, targets, direction  # a function, or a mistake that `grad` will name
    both = settled([*outputs, *targets], named=targets)
    new = dict(zip(targets, both[len(outputs) :], strict=True))
    if isinstance(direction, Mapping):
        direction = {new.get(v, v): tangent for v, tangent in direction.items()}
    return both[: len(outputs)], list(new.values()), direction
