"""Theano's `Lop` and `Rop`: products with the Jacobian J, without ever building J.

`transforms/forward.py` explains the idea, and does the work. This file adds Theano's arguments, and
has both backward passes made by the full library's `grad`.
"""

from collections.abc import Iterable
from typing import Any

from minitheano.autodiff.grad import grad
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Variable
from minitheano.messages.origin import holding
from minitheano.ops.arguments import listed
from minitheano.ops.elementwise.identities import identity, untampered
from minitheano.transforms import forward


def Lop(
    f: Any,
    wrt: Any,
    eval_points: Any,
    consider_constant: Iterable[Variable] | None = None,
    disconnected_inputs: str = "raise",
) -> Any:
    """uᵀ J, where J is the Jacobian of `f` by `wrt`. `eval_points` is u, shaped like `f`.

    >>> x = T.dvector("x")
    >>> T.Lop(x**2, x, T.constant([1.0, 10.0])).eval({x: [1, 2]})
    array([ 2., 40.])
    """
    outputs, weights = _paired(f, eval_points)
    # Start from a copy of each output. If one output feeds another, its adjoint is its own weight
    # plus a share from the other, and `known_grads` would fix that adjoint at the weight alone.
    seeds = {identity(output): weight for output, weight in zip(outputs, weights, strict=True)}
    return grad(None, wrt, consider_constant, disconnected_inputs, known_grads=seeds)


def Rop(
    f: Any,
    wrt: Any,
    eval_points: Any,
    disconnected_outputs: str = "raise",
    return_disconnected: str = "zero",
) -> Any:
    """J v, where J is the Jacobian of `f` by `wrt`. `eval_points` is v, shaped like `wrt`.

    An output that does not depend on `wrt` gives zeros, or None with `return_disconnected="None"`.
    Where Theano would first raise or warn, as `disconnected_outputs` says, we do neither.

    >>> x = T.dvector("x")
    >>> T.Rop(T.sum(x**2), x, T.constant([1.0, 10.0])).eval({x: [1, 2]})
    array(42.)
    """
    if return_disconnected.lower() not in ("zero", "none"):
        raise ValueError(f"return_disconnected is 'zero' or 'None', not {return_disconnected!r}.")
    outputs = listed(f)
    inputs, directions = _paired(wrt, eval_points)

    def backward(seeds: Any, targets: Any, adjoints: Any) -> list[Variable]:
        # `grad_clip` and a loop's `truncate_gradient` change a gradient on purpose. They are no
        # part of J, so `untampered` turns them off during the first backward pass.
        with holding(untampered, seeds is outputs or untampered.get()):
            return Lop(seeds, targets, adjoints, disconnected_inputs="ignore")

    products: list[Any] = forward.Rop(outputs, inputs, directions, backward)
    # As in Theano, J v must depend on the inputs of `f`, even if J is the same at every point.
    # Otherwise `function` would refuse those inputs as unused. `fill` adds that dependence.
    products = [fill(output, product) for output, product in zip(outputs, products, strict=True)]
    if return_disconnected.lower() == "none":
        for k, output in enumerate(outputs):
            if set(inputs).isdisjoint(ancestors([output])):
                products[k] = None
    return type(f)(products) if isinstance(f, list | tuple) else products[0]


def _paired(variables: Any, eval_points: Any) -> tuple[list[Any], list[Any]]:
    """Both arguments as lists, which must be equally long."""
    variables, points = listed(variables), listed(eval_points)
    if len(variables) != len(points):
        raise ValueError(f"{variables} need one eval point each, but got {len(points)}.")
    return variables, points
