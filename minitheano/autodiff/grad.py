"""`grad`, with the arguments, errors and warnings that it has in Theano.

The gradient itself is built by a backward pass, in `backward.py`. This file chooses where that pass
starts, and decides what to return for a variable that gets no share, or an undefined one.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, overload

from minitheano.autodiff.backward import BackwardPass, jumped_over
from minitheano.autodiff.undefined import DisconnectedType, NullType, Undefined, why_undefined
from minitheano.compiler.names import suggestions
from minitheano.graph.elementwise import cast, flat
from minitheano.graph.gradient import adjoint_dtype, first_adjoint
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Operand
from minitheano.graph.variables import Constant, Variable, variables_in
from minitheano.messages.errors import DisconnectedInputError, NullTypeGradError
from minitheano.messages.origin import current_origin, inheriting
from minitheano.messages.purpose import collecting_nodes
from minitheano.ops.arguments import check_choice
from minitheano.ops.elementwise.identities import ZeroGrad, identity
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.sparse.ops import stored_as
from minitheano.ops.sparse.types import format_of
from minitheano.ops.traits import value_inputs


@overload
def grad(cost: Variable | None, wrt: Variable, *options: Any, **named: Any) -> Variable: ...
@overload
def grad(
    cost: Variable | None, wrt: Sequence[Variable], *options: Any, **named: Any
) -> list[Variable]: ...
def grad(
    cost: Variable | None,
    wrt: Any,
    consider_constant: Iterable[Variable] | None = None,
    disconnected_inputs: str = "raise",
    add_names: bool = True,
    known_grads: Mapping[Variable, Operand] | None = None,
    return_disconnected: str = "zero",
    null_gradients: str = "raise",
    *,
    stabilize: bool = True,
) -> Any:
    """The derivative of the scalar `cost` by `wrt`: one variable, or a list for a list.

    No gradient flows back through the variables in `consider_constant`. `known_grads` maps
    variables to adjoints that you have already, and `cost` may then be None. With `stabilize=False`
    every formula is differentiated as it was written. By default, a formula that can overflow, such
    as log(sigmoid(z)), is differentiated in its *stable form*: an equal one that does not overflow.

    `disconnected_inputs` says what to do if the cost does not depend on one of `wrt`: "raise",
    or give zeros with ("warn") or without ("ignore") a warning. In place of those zeros,
    `return_disconnected` can ask for "None", or for a "Disconnected" marker. A gradient that an op
    calls undefined is an error or, with `null_gradients="return"`, a marker of `NullType`.

    In Theano, `add_names` gives each gradient a name to print. Here it changes nothing.

    >>> x = T.dscalar("x")
    >>> theano.grad(x**2, x).eval({x: 3})
    array(6.)
    """
    if return_disconnected.lower() not in ("zero", "none", "disconnected"):
        raise ValueError(
            f"return_disconnected is 'zero', 'None' or 'Disconnected', not {return_disconnected!r}."
        )
    check_choice("null_gradients", null_gradients, ("raise", "return"))
    check_choice("disconnected_inputs", disconnected_inputs, ("raise", "warn", "ignore"))
    targets = _variables(wrt, "wrt")
    ends = () if consider_constant is None else consider_constant
    constants = set(_variables(ends, "consider_constant"))

    gradients: list[Variable | None] = []
    passes: dict[Variable, BackwardPass] = {}  # the backward pass that serves each target
    with inheriting(current_origin()._replace(backward=True)):
        with collecting_nodes() as built:
            seeds = first_adjoints(cost, known_grads or {})
            for group in target_groups(seeds, targets, constants):
                backward = BackwardPass(seeds, group, constants, stabilize, guarded=True)
                passes |= dict.fromkeys(group, backward)
        may_be_undefined = any(isinstance(node.op, Undefined) for node in built)
        for target in targets:
            adjoint, is_connected = passes[target].adjoint(target), passes[target].reaches(target)
            gradient = adjoint.value if adjoint else zeros_like(target, adjoint_dtype(target))
            if not is_connected:
                _report_disconnected(target, disconnected_inputs)
            elif adjoint is None and cost is not None:
                # These zeros must depend on the cost's inputs, or `function` finds those unused.
                gradient = fill(cost, gradient)
                if disconnected_inputs != "ignore":
                    _warn_if_flat(cost, target)
            if cost is not None and not known_grads:
                gradient = _noted(gradient, cost, target)
            gradient = stored_as(gradient, format_of(target))
            if may_be_undefined and (reason := why_undefined(gradient)):
                if null_gradients == "raise":
                    raise NullTypeGradError(f"There is no gradient by {target}. {reason}")
                gradient = NullType(reason)()
            absent = {"zero": gradient, "none": None, "disconnected": DisconnectedType()()}
            gradients.append(gradient if is_connected else absent[return_disconnected.lower()])

    if isinstance(wrt, Variable):
        return gradients[0]
    return tuple(gradients) if isinstance(wrt, tuple) else gradients


def _noted(gradient: Variable, cost: Variable, target: Variable) -> Variable:
    """`gradient`, with a note of what it is, from which `formula` writes a left-hand side."""
    if gradient.derivative_of or not gradient.origin.backward:
        # This variable is something else too: in a + b, both operands get the very same adjoint.
        gradient = identity(gradient)
    gradient.derivative_of = cost, target
    return gradient


def target_groups(
    seeds: dict[Variable, Variable], targets: list[Variable], constants: set[Variable]
) -> list[list[Variable]]:
    """The targets of each backward pass. Usually one pass serves them all.

    Take grad(log(p), [p, z]), with p = sigmoid(z). The stable gradient by z jumps over p, and would
    leave p without its share. So p gets a pass of its own, and the gradient by z stays stable.
    """
    jumped: set[Variable] = set()
    if len(targets) > 1 and any(v.owner or isinstance(v, Constant) for v in targets):
        jumped = jumped_over(seeds, constants)
    groups = [[v for v in targets if v not in jumped], *([v] for v in targets if v in jumped)]
    return [group for group in groups if group]


def first_adjoints(
    cost: Variable | None, known: Mapping[Variable, Operand]
) -> dict[Variable, Variable]:
    """The adjoints that the walk starts from."""
    seeds = {}
    if cost is None and not known:
        raise TypeError("grad needs a cost, or known_grads.")
    if cost is not None:
        seeds[cost] = first_adjoint(cost)
        if cost.owner:
            suggestions.setdefault(cost, "cost")
    for variable in _variables(known, "known_grads"):
        adjoint = cast(known[variable], adjoint_dtype(variable))
        if adjoint.ndim != variable.ndim:
            raise ValueError(
                f"The known gradient of {variable} ({variable.type}) must have its shape, "
                f"but is {adjoint.type}."
            )
        seeds[variable] = patternbroadcast(adjoint, variable.broadcastable)
    return seeds


def _variables(given: Any, argument: str) -> list[Variable]:
    is_many = isinstance(given, Iterable) and not isinstance(given, Variable | str)
    return variables_in(given if is_many else [given], argument)


def _report_disconnected(target: Variable, policy: str) -> None:
    message = (
        f"The cost does not depend on {target} ({target.type}), so it has no gradient. Check that "
        "the cost was built from this very variable, or pass disconnected_inputs='ignore'."
    )
    if policy == "raise":
        raise DisconnectedInputError(message)
    if policy == "warn":
        warnings.warn(message, stacklevel=3)


def _warn_if_flat(cost: Variable, target: Variable) -> None:
    """Warn that a gradient is always zero because of a step function, such as `x > 0` or `floor`.

    There is no warning if the user asked for the zero with `zero_grad`, or if the cost is itself a
    gradient, since a second derivative is often zero.
    """
    depending, steps = {target}, []
    for node in topological_order([cost]):
        if not depending.isdisjoint(value_inputs(node)):
            if isinstance(node.op, ZeroGrad) or node.origin.backward:
                return
            depending.update(node.outputs)
            if not node.outputs[0].type.is_float or getattr(node.op, "grad", None) is flat:
                steps.append(node)
    if steps:
        warnings.warn(
            f"The gradient for {target} is always zero: the cost depends on it only through steps "
            f"such as {steps[0]}, which have no slope. To train it, use a smooth cost, such as "
            "the cross-entropy in place of the error rate.",
            stacklevel=3,
        )
