"""What the tools accept: a variable, a list of variables, or a compiled function."""

from typing import Any

from minitheano.backend.function import Function
from minitheano.backend.mode import get_mode
from minitheano.backend.program import Program
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable


def as_program(subject: Any, rewritten: bool, stabilize: bool = True) -> Program:
    """The graph of `subject`, as it was written or as the compiler leaves it."""
    if isinstance(subject, Function):
        return subject.rewritten if rewritten else subject.program
    if isinstance(subject, Apply):
        subject = subject.outputs
    outputs = list(subject) if isinstance(subject, list | tuple) else [subject]
    for output in outputs:
        if not isinstance(output, Variable):
            raise TypeError(
                "Expected a variable, a list of variables or a compiled function, "
                f"but got {type(output).__name__}."
            )
    program = Program(inputs=[], outputs=outputs, updates={})
    mode = get_mode("FAST_RUN") if stabilize else get_mode("FAST_RUN").excluding("stabilize")
    return program.rewritten(mode) if rewritten else program
