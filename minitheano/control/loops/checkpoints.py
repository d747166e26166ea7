"""`scan_checkpoints`: a loop whose gradient takes less memory, but more time.

A *state* is a value that each step hands to the next.

The gradient of a plain loop needs the states of all its n steps. Here the steps are grouped into
*stretches* of N steps. An outer loop goes over the stretches, and keeps only the state at the end
of each: a *checkpoint*. The backward pass recomputes the states of one stretch at a time, from the
checkpoint before it. So it holds only n / N + N states, but runs every step twice.
"""

from collections.abc import Callable, Mapping
from typing import Any

from minitheano.control.loops.arguments import Updates, as_list
from minitheano.control.loops.lowering import number_of_steps
from minitheano.control.loops.scan import scan
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.shapes.creation import arange


def scan_checkpoints(
    fn: Callable[..., Any],
    sequences: Any = None,
    outputs_info: Any = None,
    non_sequences: Any = None,
    name: str = "checkpointscan_fn",
    n_steps: Operand = None,
    save_every_N: int = 10,
    padding: bool = True,
) -> tuple[Any, Updates]:
    """Like `scan`, but the outputs hold only every `save_every_N`-th step, and the last step.

    A step can read only the previous value of an output, so there are no `taps`. The last stretch
    may be shorter than the others, whatever `padding` says.
    """
    if any(isinstance(given, Mapping) and "taps" in given for given in as_list(outputs_info)):
        raise RuntimeError("scan_checkpoints takes no taps. Carry each earlier value as an output.")
    if isinstance(save_every_N, int) and save_every_N < 1:
        raise ValueError(f"save_every_N is a number of steps, so it cannot be {save_every_N}.")
    # All the stretches must see the same sequences, counts and non-sequences, even if these are
    # random. So they are passed to the outer loop as non-sequences, which are computed once.
    # `identity` makes that hold for a shared variable too, by reading it before the loop starts.
    wholes = list(map(identity, as_list(sequences)))
    steps, length = identity(number_of_steps(n_steps, wholes)), identity(save_every_N)
    outside = [*wholes, steps, length, *as_list(non_sequences)]
    firsts = [i.get("initial") if isinstance(i, Mapping) else i for i in as_list(outputs_info)]

    def stretch(start: Variable, *states_and_outside: Variable) -> tuple[list[Variable], Updates]:
        count, remaining = minimum(length, steps - start), iter(states_and_outside)
        stacks, updates = scan(
            fn,
            [whole[start : start + count] for whole in wholes],
            [None if first is None else next(remaining) for first in firsts],
            non_sequences,
            n_steps=count,
            return_list=True,
        )
        if any(stack.owner and stack.owner.op.may_not_end for stack in stacks):
            raise ValueError("scan_checkpoints cannot stop at until(...). Use scan.")
        return [stack[-1] for stack in stacks], updates

    return scan(stretch, arange(0, steps, length), firsts, outside)
