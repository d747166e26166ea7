"""`scan` for its simplest uses."""

from collections.abc import Callable
from typing import Any

from minitheano.control.loops.arguments import Updates
from minitheano.control.loops.scan import lower, scan, unpacked
from minitheano.messages.purpose import Purpose, building_for


def map(
    fn: Callable[..., Any],
    sequences: Any,
    non_sequences: Any = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """`fn` of each entry, stacked."""
    return scan(fn, sequences, None, non_sequences, None, truncate_gradient, go_backwards, mode)


def reduce(
    fn: Callable[..., Any],
    sequences: Any,
    outputs_info: Any,
    non_sequences: Any = None,
    go_backwards: bool = False,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """The last value of each output. After no steps, that is its first value."""
    with building_for(Purpose.STEP):
        stacks, last, updates = lower(
            fn, sequences, outputs_info, non_sequences, go_backwards=go_backwards, mode=mode
        )
    return unpacked(
        [last[k] if k in last else stack[-1] for k, stack in enumerate(stacks)]
    ), updates


def foldl(
    fn: Callable[..., Any],
    sequences: Any,
    outputs_info: Any,
    non_sequences: Any = None,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """`reduce`, from the first entry to the last."""
    return reduce(fn, sequences, outputs_info, non_sequences, mode=mode)


def foldr(
    fn: Callable[..., Any],
    sequences: Any,
    outputs_info: Any,
    non_sequences: Any = None,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """`reduce`, from the last entry to the first."""
    return reduce(fn, sequences, outputs_info, non_sequences, go_backwards=True, mode=mode)
