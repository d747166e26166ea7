"""Try one op's rule by itself, with an adjoint g that is far from 1."""

import numpy as np
from graph import Variable
from graph.traverse import leaves
from graph.types import TensorType
from interpreter import evaluate
from numerical import close, numbers, slopes


def input_like(array, name):
    """An input for `array`, in which the axes of length 1 may broadcast."""
    return TensorType("float64", [length == 1 for length in np.shape(array)])(name)


def check_rule(label, op, formula, arrays, advice="", mistakes=lambda g, *arrays: []):
    """`formula` is `op` in NumPy. `mistakes` gives pairs of a wrong share and the hint for it."""
    inputs = [input_like(array, name) for array, name in zip(arrays, "xy", strict=False)]
    adjoint = numbers(*np.shape(formula(*arrays))) + 2
    g, rule = input_like(adjoint, "g"), f"The rule of {label}"
    try:
        shares = op.grad(g, op(*inputs), *inputs)
    except (TypeError, ValueError) as error:
        if "__array_" in str(error):
            advice = "A rule works on variables, so it cannot call NumPy."
        error.args = (f"{rule} fails: {str(error).rstrip('.')}. {advice}".strip(),)
        raise
    assert shares is not ..., f"{rule} is not written yet."
    shares = list(shares) if isinstance(shares, list | tuple) else [shares]
    assert len(shares) == len(inputs), f"{rule} must give one share for each of {inputs}."

    for k, (operand, share) in enumerate(zip(inputs, shares, strict=True)):
        assert isinstance(share, Variable), f"{rule} must build variables from g, not {share!r}."
        assert g in leaves([share]), (
            f"{rule} forgets g in the share of {operand}. By the chain rule, every share is g "
            "times a derivative."
        )
        wanted = slopes(lambda *values: np.sum(adjoint * formula(*values)), arrays, k)
        try:
            (found,) = evaluate([share], {g: adjoint, **dict(zip(inputs, arrays, strict=True))})
        except ValueError as error:
            message = f"{rule} combines shapes that do not fit ({error}). {advice}"
            raise AssertionError(message) from error
        if close(found, wanted):
            continue
        assert not close(-found, wanted), f"{rule} has the wrong sign in the share of {operand}."
        for wrong, hint in mistakes(adjoint, *arrays):
            assert not close(found, wrong), f"{rule} {hint}"
        assert np.shape(found) == wanted.shape, (
            f"{rule} gives {operand}, of shape {wanted.shape}, a share of shape "
            f"{np.shape(found)}. {advice}"
        )
        raise AssertionError(
            f"{rule} gives {operand} a wrong share. It begins {np.ravel(found)[:3]}, and finite "
            f"differences give {wanted.ravel()[:3]}. {advice}"
        )
