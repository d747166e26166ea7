"""The loops that a user calls: `scan`, and its simpler forms `map`, `reduce`, `foldl`, `foldr`.

All of them hand their arguments to `lower`, in lowering.py, which builds the loop op.
"""

from collections.abc import Callable
from typing import Any

from minitheano.control.loops.arguments import Updates
from minitheano.control.loops.lowering import lower
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for


def scan(
    fn: Callable[..., Any],
    sequences: Any = None,
    outputs_info: Any = None,
    non_sequences: Any = None,
    n_steps: Operand = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    mode: Any = None,
    name: str | None = None,
    profile: bool = False,
    allow_gc: bool | None = None,
    strict: bool = False,
    return_list: bool = False,
) -> tuple[Any, Updates]:
    """Loop over `sequences`, with `fn` as the step. Returns the outputs and the updates.

    Each output is an array with one row for each step. Pass the updates on to `function`, if the
    step changes a shared variable or draws random numbers.

    The step's arguments are, in this order: the current entry of each sequence, the previous value
    of each output that is fed back, and the `non_sequences`, which are the same at every step.
    `outputs_info` has one entry for each output: its value before the first step, or None if the
    output is not fed back. The step returns its outputs. It may also return a dict of updates and,
    last of all, `until(condition)`.

    >>> x, zero = T.arange(1.0, 5.0), T.zeros(())
    >>> totals, updates = theano.scan(lambda x_t, total: total + x_t, x, zero)
    >>> totals.eval()
    array([ 1.,  3.,  6., 10.])

    `n_steps` is the number of steps. By default it is the length of the shortest sequence, so a
    loop without sequences must be given `n_steps`. A sequence with fewer entries is an error.

    >>> theano.scan(lambda p: 2 * p, outputs_info=T.ones(()), n_steps=3)[0].eval()
    array([2., 4., 8.])

    *Taps* let step t read other positions than the usual ones. Each tap is an offset from t, and
    gives the step one argument. With the taps [-1, 0], a step gets x[t - 1] and x[t], and the loop
    starts at the first t for which both exist.

    >>> pairs = dict(input=x**2, taps=[-1, 0])
    >>> theano.scan(lambda before, now: now - before, pairs)[0].eval()
    array([3., 5., 7.])

    The taps of an output are negative, and by default [-1]. An output that looks back k steps, for
    k above 1, needs an initial value with k rows, the oldest first. These are Fibonacci's numbers:

    >>> last_two = dict(initial=T.ones(2), taps=[-2, -1])
    >>> theano.scan(lambda a, b: a + b, outputs_info=last_two, n_steps=4)[0].eval()
    array([2., 3., 5., 8.])

    `go_backwards=True` reads each sequence from its last entry to its first. The rows of an output
    are still in the order in which the steps ran.

    >>> theano.scan(lambda x_t, total: total + x_t, x, zero, go_backwards=True)[0].eval()
    array([ 4.,  7.,  9., 10.])

    `truncate_gradient=k` backpropagates through the last k steps only. That saves time and memory,
    but the earlier steps add nothing to the gradient. The default, -1, goes through all the steps.

    >>> totals, _ = theano.scan(lambda x_t, total: total + x_t, x, zero, truncate_gradient=2)
    >>> T.grad(totals[-1], x).eval()
    array([0., 0., 1., 1.])

    `mode` says how the step is compiled. `strict=True` raises an error if the step reads a shared
    variable that is neither updated nor among the `non_sequences`. `return_list=True` returns even
    a single output in a list. Theano's `name`, `profile` and `allow_gc` cannot change a result.
    """
    with building_for(Purpose.STEP):
        stacks, _, updates = lower(
            fn,
            sequences,
            outputs_info,
            non_sequences,
            n_steps,
            truncate_gradient,
            go_backwards,
            mode,
            strict,
        )
    return (stacks if return_list else _unpacked(stacks)), updates


def map(
    fn: Callable[..., Any],
    sequences: Any,
    non_sequences: Any = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    mode: Any = None,
    name: str | None = None,
) -> tuple[Any, Updates]:
    """Apply `fn` to each entry of the sequences, and stack the results. Also returns the updates.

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
    """Like `scan`, but returns only the last value of each output, and the updates.

    If the sequences are empty, an output that is fed back keeps its initial value.

    >>> total, _ = theano.reduce(lambda x, total: total + x, T.arange(1.0, 4.0), T.zeros(()))
    >>> total.eval()
    array(6.)
    """
    with building_for(Purpose.STEP):
        stacks, last, updates = lower(
            fn, sequences, outputs_info, non_sequences, go_backwards=go_backwards, mode=mode
        )
    ends = [last[k] if k in last else stack[-1] for k, stack in enumerate(stacks)]
    return _unpacked(ends), updates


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


def _unpacked(outputs: list[Variable]) -> Any:
    """Several outputs are returned as a list, a single output by itself, and no outputs as None."""
    return outputs if len(outputs) > 1 else outputs[0] if outputs else None
