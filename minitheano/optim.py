"""Optimisers. Each takes a cost and its parameters, and returns the `updates` of one step.

    train = theano.function([x, y], cost, updates=adam(cost, [W, b], rate=0.01))

The parameters are a list or a dict. You may pass their gradients in place of the cost, which lets
you change the gradients first:

    gradients = clip_by_global_norm(theano.grad(cost, [W, b]), 1.0)
    train = theano.function([x, y], cost, updates=adam(gradients, [W, b]))

What an optimiser remembers between steps lives in shared variables of its own, which the same
updates advance. The rate and the decays may be symbolic, and each parameter keeps its dtype.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import SharedVariable, Variable

Scalar: TypeAlias = float | Variable
Parameters: TypeAlias = SharedVariable | Iterable[SharedVariable] | Mapping[Any, SharedVariable]
Gradients: TypeAlias = Sequence[Variable] | Mapping[Any, Variable]
CostOrGradients: TypeAlias = Variable | Gradients
Updates: TypeAlias = list[tuple[SharedVariable, Variable]]


def sgd(cost: CostOrGradients, params: Parameters, rate: Scalar = 0.01) -> Updates:
    """Step against the gradient.

    >>> w = theano.shared(1.0)
    >>> _ = theano.function([], updates=theano.optim.sgd(w**2, w, rate=0.25))()
    >>> w.get_value()  # 1 - 0.25 * 2
    array(0.5)
    """
    return _keeping_dtypes([(p, p - rate * g) for p, g in _gradients(cost, params)])


def momentum(
    cost: CostOrGradients,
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
    cost: CostOrGradients,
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
    cost: CostOrGradients,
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


def adamw(
    cost: CostOrGradients,
    params: Parameters,
    rate: Scalar = 0.001,
    beta1: Scalar = 0.9,
    beta2: Scalar = 0.999,
    epsilon: Scalar = 1e-8,
    weight_decay: Scalar = 0.01,
) -> Updates:
    """As `adam`, but each step also shrinks the parameters (Loshchilov and Hutter, 2019).

    A penalty in the cost would not do the same, because Adam would rescale its gradient.

    >>> w = theano.shared(10.0)
    >>> _ = theano.function([], updates=theano.optim.adamw(w, w, rate=1, weight_decay=0.2))()
    >>> print(w.get_value().round(6))  # Adam's step of 1, and a fifth of 10
    7.0
    """
    gradients = dict(_gradients(cost, params))
    updates = dict(adam(gradients, {p: p for p in gradients}, rate, beta1, beta2, epsilon))
    for p in gradients:
        updates[p] -= rate * weight_decay * p
    return _keeping_dtypes(list(updates.items()))


def clip_by_global_norm(gradients: Gradients, max_norm: Scalar) -> Any:
    """The list or dict of gradients, scaled so that together their norm is at most `max_norm`.

    All are scaled by one factor, so the direction of the step does not change.

    >>> clipped = theano.optim.clip_by_global_norm([T.constant(3.0), T.constant(4.0)], 1)
    >>> [g.eval().item() for g in clipped]
    [0.6, 0.8]
    """
    if isinstance(gradients, Mapping):
        clipped = clip_by_global_norm(list(gradients.values()), max_norm)
        return dict(zip(gradients, clipped, strict=True))
    if not isinstance(gradients, Sequence) or not all(isinstance(g, Variable) for g in gradients):
        raise TypeError(f"Give a list or a dict of symbolic gradients to clip, not {gradients!r}.")
    if not isinstance(max_norm, Variable) and not max_norm > 0:
        raise ValueError(f"max_norm must be above 0, not {max_norm}.")
    # The square of a gradient that has exploded could overflow in float32.
    norm = T.sqrt(sum((T.cast(g, "float64") ** 2).sum() for g in gradients))
    excess = T.maximum(norm / max_norm, 1)
    return [g / T.cast(excess, g.dtype) for g in gradients]


def _gradients(cost: CostOrGradients, params: Parameters) -> list[tuple[SharedVariable, Variable]]:
    """Each parameter with its gradient. A parameter that is listed twice is returned only once."""
    if isinstance(cost, Mapping):
        if not isinstance(params, Mapping) or set(cost) != set(params):
            raise ValueError(f"The parameters must have the same keys as the gradients: {[*cost]}.")
        cost = [cost[key] for key in params]
    if isinstance(params, Mapping):
        params = params.values()
    given: list[Any] = [params] if isinstance(params, Variable) else list(params)
    if not given:
        raise ValueError("There are no parameters to optimise.")
    for p in given:
        if not isinstance(p, SharedVariable) or "float" not in p.dtype:
            raise TypeError(
                f"A parameter must be a shared variable of floats, such as shared(0.0), not {p!r}."
            )
    distinct = list(dict.fromkeys(given))
    if not isinstance(cost, Sequence):
        return list(zip(distinct, theano.grad(cost, distinct), strict=True))

    if not len(cost) == len(given) == len(distinct):
        raise ValueError(
            f"Got {len(cost)} gradients for {len(distinct)} different parameters. "
            "List each parameter once, and give one gradient for each."
        )
    pairs = list(zip(given, map(T.as_tensor_variable, cost), strict=True))
    for p, g in pairs:
        if g.ndim != p.ndim:
            raise TypeError(f"The gradient of {p} is {g.ndim}-d, not {p.ndim}-d.")
    return pairs


def _memory(p: SharedVariable, role: str) -> SharedVariable:
    """A new shared variable of zeros like `p`, in which an optimiser keeps a running value."""
    zeros = np.zeros_like(p.get_value(borrow=True))
    return theano.shared(zeros, f"{p.name or 'param'}_{role}", broadcastable=p.broadcastable)


def _keeping_dtypes(updates: Updates) -> Updates:
    """Cast each new value to its variable's dtype, so that a float64 rate cannot widen float32."""
    return [(target, T.cast(value, target.dtype)) for target, value in updates]
