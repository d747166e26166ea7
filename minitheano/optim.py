"""Optimisers. Each takes a cost and its parameters, and returns the `updates` of one step.

    train = theano.function([x, y], cost, updates=adam(cost, [W, b], rate=0.01))

What an optimiser remembers between steps lives in shared variables of its own, which the same
updates advance. The rate and the decays may be symbolic, and each parameter keeps its dtype.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import SharedVariable, Variable

Scalar: TypeAlias = float | Variable
Parameters: TypeAlias = SharedVariable | Iterable[SharedVariable]
Updates: TypeAlias = list[tuple[SharedVariable, Variable]]


def sgd(cost: Variable, params: Parameters, rate: Scalar = 0.01) -> Updates:
    """Step against the gradient.

    >>> w = theano.shared(1.0)
    >>> _ = theano.function([], updates=theano.optim.sgd(w**2, w, rate=0.25))()
    >>> w.get_value()  # 1 - 0.25 * 2
    array(0.5)
    """
    return _keeping_dtypes([(p, p - rate * g) for p, g in _gradients(cost, params)])


def momentum(
    cost: Variable,
    params: Parameters,
    rate: Scalar = 0.01,
    momentum: Scalar = 0.9,
    nesterov: bool = False,
) -> Updates:
    """Step by a *velocity*, which is a decaying sum of the past gradient steps.

    With `nesterov`, the stored parameter is kept one momentum step ahead, so that the next gradient
    is taken at the point to which the velocity is about to lead.

    >>> w = theano.shared(0.0)
    >>> step = theano.function([], updates=theano.optim.momentum(w, w, rate=1, momentum=0.5))
    >>> _ = step(), step()
    >>> w.get_value()  # a step of 1, and one of 1.5
    array(-2.5)
    """
    updates = []
    for p, g in _gradients(cost, params):
        velocity = _memory(p, "velocity")
        new_velocity = momentum * velocity - rate * g
        step = momentum * new_velocity - rate * g if nesterov else new_velocity
        updates += [(velocity, new_velocity), (p, p + step)]
    return _keeping_dtypes(updates)


def rmsprop(
    cost: Variable,
    params: Parameters,
    rate: Scalar = 0.001,
    decay: Scalar = 0.9,
    epsilon: Scalar = 1e-8,
) -> Updates:
    """Divide each gradient by its recent size, so that all entries move at a similar pace.

    >>> w = theano.shared(0.0)
    >>> _ = theano.function([], updates=theano.optim.rmsprop(50 * w, w, rate=1, decay=0.75))()
    >>> w.get_value()  # -50 / sqrt(0.25 * 50**2)
    array(-2.)
    """
    updates = []
    for p, g in _gradients(cost, params):
        square = _memory(p, "mean_square")
        new_square = decay * square + (1 - decay) * g**2
        updates += [(square, new_square), (p, p - rate * g / (T.sqrt(new_square) + epsilon))]
    return _keeping_dtypes(updates)


def adam(
    cost: Variable,
    params: Parameters,
    rate: Scalar = 0.001,
    beta1: Scalar = 0.9,
    beta2: Scalar = 0.999,
    epsilon: Scalar = 1e-8,
) -> Updates:
    """Adam (Kingma and Ba, 2015): as `rmsprop`, but with a running mean of the gradient.

    The running means of the gradient and of its square both start at zero, so after t steps they
    are too small by the factor 1 - beta**t. Dividing by that factor removes this bias.

    >>> w = theano.shared(0.0)
    >>> _ = theano.function([], updates=theano.optim.adam(50 * w, w, rate=0.1))()
    >>> w.get_value()  # the first step is as long as the rate
    array(-0.1)
    """
    steps = theano.shared(np.float64(0), name="adam_steps")
    t = steps + 1
    updates = [(steps, t)]
    for p, g in _gradients(cost, params):
        mean, square = _memory(p, "mean"), _memory(p, "mean_square")
        new_mean = beta1 * mean + (1 - beta1) * g
        new_square = beta2 * square + (1 - beta2) * g**2
        unbiased_mean = new_mean / T.cast(1 - beta1**t, p.dtype)
        unbiased_square = new_square / T.cast(1 - beta2**t, p.dtype)
        step = rate * unbiased_mean / (T.sqrt(unbiased_square) + epsilon)
        updates += [(mean, new_mean), (square, new_square), (p, p - step)]
    return _keeping_dtypes(updates)


def _gradients(cost: Variable, params: Parameters) -> list[tuple[SharedVariable, Variable]]:
    """Each parameter with its gradient. A parameter that is listed twice is returned only once."""
    given: list[Any] = [params] if isinstance(params, Variable) else list(params)
    if not given:
        raise ValueError("There are no parameters to optimise.")
    for p in given:
        if not isinstance(p, SharedVariable) or "float" not in p.dtype:
            raise TypeError(
                f"A parameter must be a shared variable of floats, such as shared(0.0), not {p!r}."
            )
    distinct = list(dict.fromkeys(given))
    return list(zip(distinct, theano.grad(cost, distinct), strict=True))


def _memory(p: SharedVariable, role: str) -> SharedVariable:
    """A new shared variable of zeros like `p`, in which an optimiser keeps a running value."""
    zeros = np.zeros_like(p.get_value(borrow=True))
    return theano.shared(zeros, f"{p.name or 'param'}_{role}", broadcastable=p.broadcastable)


def _keeping_dtypes(updates: Updates) -> Updates:
    """Cast each new value to its variable's dtype, so that a float64 rate cannot widen float32."""
    return [(target, T.cast(value, target.dtype)) for target, value in updates]
