"""Try one op's rule by itself, with an adjoint g that is far from 1."""

import numpy as np
from graph import Constant, Variable
from graph.traverse import leaves
from tools import M, blame, close, numbers, value


def slopes(formula, adjoint, arrays, k):
    """The share of `arrays[k]`, by the definition of a derivative: move each entry each way."""
    found = np.zeros_like(arrays[k])
    for entry in np.ndindex(found.shape):
        for step in (1e-6, -1e-6):
            moved = [*map(np.array, arrays)]
            moved[k][entry] += step
            found[entry] += np.sum(adjoint * formula(*moved)) / step / 2
    return found


def check_rule(label, op, formula, arrays, advice="", mistakes=lambda *_: []):
    """`formula` is `op` in NumPy. `mistakes` gives pairs of a wrong share and the hint for it."""
    inputs = [*map(Constant, arrays, "xy")]
    g, rule = Constant(numbers(*np.shape(formula(*arrays))) + 2), f"The rule of {label}"
    with blame((TypeError, ValueError), f"{rule} fails, or joins shapes that misfit. {advice}"):
        shares = op.grad(g, op(*inputs), *inputs)
        assert shares is not ..., f"{rule} is not written yet."
        shares = shares if isinstance(shares, list | tuple) else [shares]
        assert len(shares) == len(inputs), f"{rule} must give one share for each of {inputs}."

        for k, share in enumerate(shares):
            assert isinstance(share, Variable), f"{rule} must build variables, not {share!r}."
            assert g in leaves([share]), f"{rule} forgets g. Every share is g times a derivative."
            found, wanted = value(share), slopes(formula, g.data, arrays, k)
            if close(found, wanted):
                continue
            assert np.isfinite(found).all(), (
                f"{rule} is not finite at {arrays}, although the derivative is. Does it divide by "
                "something that may be 0, or overflow?"
            )
            assert not close(-found, wanted), f"{rule} gives {inputs[k]} a share of the wrong sign."
            for wrong, hint in mistakes(g.data, *arrays):
                assert not close(found, wrong), f"{rule} {hint}"
            raise AssertionError(
                f"{rule} gives {inputs[k]} a wrong share, of shape {found.shape}. It begins "
                f"{found.flat[:3]}, and finite differences give {wanted.flat[:3]}, in the shape "
                f"{wanted.shape}. {advice}"
            )


def check_softmax(kind, from_log, point):
    """For Softmax and LogSoftmax. `from_log` turns log p into the result of that `kind` of op."""

    def formula(z):
        return from_log(z - np.logaddexp.reduce(z, axes, keepdims=True))

    for axes in [(1,), (0,), (0, 1)]:
        op, z = kind(axes), M.copy()
        advice = f"Reduce along the axes that are given, here {axes}, with keepdims=True."
        assert close(op.compute(z), formula(M)), f"The value of {op} is wrong. {advice}"
        assert close(z, M), f"Computing {op} must not write into z."
        z = 1e4 * (z - 1.5)
        assert close(op.compute(z), formula(z)), (
            f"The value of {op} is wrong for scores in the thousands. Subtract each row's own "
            "largest score. After subtracting the mean, or the largest of all rows, exp still "
            "fails. Do not clip the scores, and take no log of a p, which may have rounded to 0."
        )
        advice += " A score moves every entry of its row, so the terms for i = j are not enough."
        check_rule(op, op, formula, [point], advice)
