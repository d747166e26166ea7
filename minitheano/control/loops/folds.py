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
    """`fn` of each entry, stacked.

    >>> squares, _ = theano.map(lambda x: x**2, T.arange(3))
    >>> squares.eval()
    array([0, 1, 4])
    """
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
    """The last value of each output. After no steps, that is its first value.

    >>> total, _ = theano.reduce(lambda x, total: total + x, T.arange(1.0, 4.0), T.zeros(()))
    >>> total.eval()
    array(6.)
    """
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
    """`reduce`, from the first entry to the last.

    >>> theano.foldl(lambda x, n: 10 * n + x, T.arange(1.0, 4.0), T.zeros(()))[0].eval()
    array(123.)
    """
    return reduce(fn, sequences, outputs_info, non_sequences, mode=mode)


def foldr(
    fn: Callable[..., Any],
    sequences: Any,
    outputs_info: Any,
    non_sequences: Any = None,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """`reduce`, from the last entry to the first.

    >>> theano.foldr(lambda x, n: 10 * n + x, T.arange(1.0, 4.0), T.zeros(()))[0].eval()
    array(321.)
    """
    return reduce(fn, sequences, outputs_info, non_sequences, go_backwards=True, mode=mode)
