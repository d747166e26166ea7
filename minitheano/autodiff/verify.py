"""`verify_grad`: Theano's way to test the gradient of one function at one point."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minitheano.autodiff.check import check_grad
from minitheano.backend.build import function
from minitheano.errors import GradientError
from minitheano.graph.traverse import leaves
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable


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
    it is outside both tolerances. The step is chosen by `check_grad`, so `eps` is not needed.
    """
    if not isinstance(pt, list | tuple):
        raise TypeError("pt must be a list, with one array for each argument of the function.")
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
    shape = function(inputs, output, on_unused_input="ignore")(*arrays).shape
    used = [leaf for leaf in leaves([output]) if leaf in inputs]
    rng = np.random.RandomState(0) if rng is None else rng

    for _ in range(n_tests):
        weights = np.asarray(rng.uniform(0.5, 1.5, shape), output.dtype)
        report = check_grad((weights * output).sum(), used, dict(zip(inputs, arrays, strict=True)))
        for row in report.rows:
            is_close = abs_tol is not None and abs(row.analytic - row.numeric) <= abs_tol
            if not is_close and row.error > (row.tolerance if rel_tol is None else rel_tol):
                raise GradientError(f"The gradient disagrees with finite differences:\n{report}")


verify_grad.E_grad = GradientError  # type: ignore[attr-defined]
