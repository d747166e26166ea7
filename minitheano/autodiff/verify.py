"""`verify_grad`: Theano's way to test the gradient of one function at one point."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minitheano.autodiff.check import Report, badness, comparisons
from minitheano.autodiff.grad import grad
from minitheano.autodiff.probing import Row, compiled
from minitheano.compiler.mode import get_mode
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.messages.errors import GradientError


def verify_grad(
    fun: Callable[..., Variable],
    pt: Sequence[Any],
    n_tests: int = 2,
    rng: Any = None,
    eps: float | None = None,
    out_type: Any = None,
    abs_tol: float | None = None,
    rel_tol: float | None = None,
    mode: Any = None,
    cast_to_output_type: bool = False,
    no_debug_ref: bool = True,
) -> None:
    """Raise GradientError unless the gradient of `fun` is right at the arrays `pt`.

    The output is reduced to a cost by a random weighting, `n_tests` times. An entry is wrong if
    it is outside both tolerances. Without them, and without the step `eps`, the check is that of
    `check_grad`. `out_type` and `no_debug_ref` change nothing: differences are taken in float64,
    and there is no slow debugging mode to avoid.

    >>> T.verify_grad(T.tanh, [np.array([0.5, -1.0])], rng=np.random.RandomState(0))

    """
    if not isinstance(pt, list | tuple):
        raise TypeError("pt must be a list, with one array for each argument of the function.")
    if eps is not None and not eps > 0:
        raise ValueError(f"eps is the size of a step, so it must be positive, not {eps}.")
    arrays = [np.array(value) for value in pt]
    inputs = [
        TensorType(array.dtype, [length == 1 for length in array.shape])(f"input {k}")
        for k, array in enumerate(arrays)
    ]
    output = fun(*inputs)
    if not isinstance(output, Variable):
        raise NotImplementedError(
            "verify_grad tests a function with one output. Test each in turn."
        )
    mode = get_mode(mode)
    values = dict(zip(inputs, arrays, strict=True))
    shape = compiled(inputs, output, mode)(*arrays).shape
    rng = np.random.RandomState(0) if rng is None else rng

    def is_wrong(row: Row) -> bool:
        is_close = abs_tol is not None and abs(row.analytic - row.numeric) <= abs_tol
        return not is_close and row.error > (row.tolerance if rel_tol is None else rel_tol)

    is_narrow = cast_to_output_type and output.dtype == "float32"
    for _ in range(n_tests):
        weights = np.asarray(rng.uniform(0.5, 1.5, shape), "float32" if is_narrow else "float64")
        cost = (weights * output).sum()
        gradients = grad(
            cost, inputs, disconnected_inputs="ignore", stabilize=mode.includes("stabilize")
        )
        found = comparisons(cost, dict(zip(inputs, gradients, strict=True)), values, mode, eps)
        wrong = [list(filter(is_wrong, rows)) for rows in found.values()]
        if any(wrong):
            report = Report([max(rows, key=badness) for rows in wrong if rows])
            raise GradientError(f"The gradient disagrees with finite differences:\n{report}")


verify_grad.E_grad = GradientError  # type: ignore[attr-defined]
