"""`OpFromGraph`: wraps a piece of graph as one op, usually to give that piece another gradient.

It is written as a user would write an op for Theano, with `make_node` and `perform`: see op.py.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from minitheano.autodiff.forward import Rop
from minitheano.autodiff.grad import grad
from minitheano.autodiff.undefined import DisconnectedType, NullType
from minitheano.compiler.build import function
from minitheano.compiler.compound import free_copy
from minitheano.compiler.function import Function
from minitheano.graph import node as ours
from minitheano.graph.extents import Axis
from minitheano.graph.program import Program
from minitheano.graph.traverse import leaves, substitute
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.legacy.protocol.op import Apply, Op, or_zeros
from minitheano.messages.errors import MissingInputError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.shapes.lengths import traced_to_a_leaf
from minitheano.pickling import protocol_record


class OpFromGraph(Op):
    """The op that computes `outputs` from `inputs`. Shared variables become further inputs.

    An override takes the place of a derivative. It is a function that returns a list:

        grad_overrides(inputs, output_grads)             a share for each input
        lop_overrides(inputs, outputs, output_grads)     the same
        rop_overrides(inputs, eval_points)               a change for each output

    The last is for forward mode, where `eval_points` are the directions in which the inputs move.

    An override may also be another `OpFromGraph`, whose inputs are those lists joined into one.
    `NullType()()` makes the derivative undefined, and `DisconnectedType()()` makes it zero. An
    override may also be a list, with an entry for each share or change that is to be returned. The
    entry "default" keeps the usual derivative.

    With `inline` and no override, applying the op builds a copy of its graph, and no node of its
    own. Any other keyword arguments are passed to `function` when the graph is compiled.
    """

    def __init__(
        self,
        inputs: list[Variable],
        outputs: list[Variable],
        inline: bool = False,
        lop_overrides: Any = "default",
        grad_overrides: Any = "default",
        rop_overrides: Any = "default",
        connection_pattern: list[list[bool]] | None = None,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        for role, given in [("inputs", inputs), ("outputs", outputs)]:
            if not isinstance(given, list | tuple) or not all(
                isinstance(v, Variable) for v in given
            ):
                raise TypeError(f"The {role} of OpFromGraph are a list of variables, not {given}.")
        if "updates" in kwargs or "givens" in kwargs:
            raise TypeError("OpFromGraph takes neither updates nor givens.")
        if "default" not in (lop_overrides, grad_overrides):
            raise ValueError("Give lop_overrides or grad_overrides, but not both.")

        with building_for(Purpose.OWN):
            local = {x: free_copy(x) for x in inputs}
            cut = substitute(outputs, local)
            hidden: dict[Variable, Variable] = {
                v: free_copy(v) for v in Program([], cut, {}).shared
            }
            self.shared_inputs = list(hidden)
            self.local_inputs = [*local.values(), *hidden.values()]
            self.local_outputs = substitute(cut, hidden)
        free = Program([], self.local_outputs, {}).free_variables()
        if missing := [v for v in free if v not in self.local_inputs]:
            raise MissingInputError(f"The outputs depend on {missing}. Add them to the inputs.")

        self.input_types = [x.type for x in local.values()]
        self.is_inline, self.name, self.kwargs = inline, name, kwargs
        self._connection_pattern = connection_pattern
        self.set_rop_overrides(rop_overrides)
        self.set_grad_overrides(grad_overrides)
        if lop_overrides != "default":
            self.set_lop_overrides(lop_overrides)

    def set_grad_overrides(self, grad_overrides: Any) -> None:
        """Replace the gradient from now on, by a rule that reads the inputs and the adjoints."""
        self._backward, self._reads_outputs = grad_overrides, False

    def set_lop_overrides(self, lop_overrides: Any) -> None:
        """Replace the gradient from now on, by a rule that also reads the outputs."""
        self._backward, self._reads_outputs = lop_overrides, True

    def set_rop_overrides(self, rop_overrides: Any) -> None:
        """Replace the forward derivative from now on."""
        self._forward = rop_overrides

    def __call__(self, *inputs: Any, return_list: bool = False, **options: Any) -> Any:
        is_plain = type(self) is OpFromGraph and "grad" not in vars(self)
        if self.is_inline and is_plain and self._backward == self._forward == "default":
            outputs = self._applied_to(self.make_node(*inputs, **options).inputs)
            return outputs if return_list or len(outputs) > 1 else outputs[0]
        return super().__call__(*inputs, return_list=return_list, **options)

    def _applied_to(self, inputs: Sequence[Variable]) -> list[Variable]:
        return substitute(self.local_outputs, dict(zip(self.local_inputs, inputs, strict=True)))

    def make_node(self, *inputs: Operand) -> Any:
        """The node takes the shared variables of the graph after `inputs`."""
        operands = [*self._fitted(inputs, self.input_types), *self.shared_inputs]
        return Apply(self, operands, [y.type() for y in self.local_outputs])

    @cached_property
    def fn(self) -> Function:
        """The graph, compiled when it first runs."""
        options = {"on_unused_input": "ignore", **self.kwargs}
        with building_for(Purpose.OWN):
            return function(self.local_inputs, self.local_outputs, **options)

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        """Call the compiled graph."""
        for cell, result in zip(output_storage, self.fn(*inputs), strict=True):
            cell[0] = result

    def infer_shape(self, node: ours.Apply, shapes: list[Any]) -> list[Any]:
        """Each length of an output that equals a length of an input, and None for the others."""
        known = {
            Axis(x, axis): length
            for x, shape in zip(self.local_inputs, shapes, strict=True)
            for axis, length in enumerate(shape)
        }
        return [
            [known.get(traced_to_a_leaf(Axis(y, axis))) for axis in range(y.ndim)]  # type: ignore[arg-type]
            for y in self.local_outputs
        ]

    def connection_pattern(self, node: ours.Apply) -> list[list[bool]]:
        """For each input, which outputs depend on it. An override may depend on any."""
        if self._connection_pattern is not None:
            return self._connection_pattern
        read = [leaves([y]) for y in self.local_outputs]
        rules = self._one_each(self._backward, node.inputs)
        return [
            [x in found if rule == "default" else not _is_disconnected(rule) for found in read]
            for x, rule in zip(self.local_inputs, rules, strict=True)
        ]

    def L_op(
        self, inputs: list[Variable], outputs: list[Variable], output_grads: list[Variable]
    ) -> Any:
        """The share of each input, from its override or else from `grad`."""
        adjoints = list(map(or_zeros, output_grads, outputs))
        arguments = [inputs, outputs, adjoints] if self._reads_outputs else [inputs, adjoints]
        return self._overridden(
            self._backward, arguments, inputs, lambda: self.grad(inputs, output_grads)
        )

    def grad(self, inputs: list[Variable], output_grads: list[Variable]) -> Any:
        """The graph's own gradient. Older programs override it here, by assigning to `op.grad`."""
        copies = list(map(identity, inputs))  # so that in op(x, x) each operand has its own share
        pairs = zip(self._applied_to(copies), output_grads, strict=True)
        seeds = {identity(y): g for y, g in pairs if not _is_disconnected(g)}
        return grad(None, copies, copies, "ignore", known_grads=seeds, null_gradients="return")

    def R_op(self, inputs: list[Variable], eval_points: list[Variable]) -> Any:
        """The change in each output, from its override or else from the graph."""
        copies = list(map(identity, inputs))
        return self._overridden(
            self._forward,
            [inputs, eval_points],
            self.local_outputs,
            lambda: Rop(self._applied_to(copies), copies, eval_points),
        )

    def _overridden(
        self, rule: Any, arguments: list[Any], places: Sequence[Any], default: Callable[[], Any]
    ) -> Any:
        """One derivative for each of `places`, from an override in any of its forms."""
        if rule == "default":
            return default()
        if callable(rule):
            return _called(rule, arguments, return_list=True)
        rules = self._one_each(rule, places)
        defaults = default() if "default" in rules else rules
        return [
            usual if rule == "default" else _called(rule, arguments, return_list=False)
            for rule, usual in zip(rules, defaults, strict=True)
        ]

    def _one_each(self, rules: Any, places: Sequence[Any]) -> list[Any]:
        """A list with one override for each of `places`."""
        if not isinstance(rules, list):
            return [rules] * len(places)
        if len(rules) != len(places):
            raise ValueError(f"{self} needs a list of {len(places)} overrides, not {len(rules)}.")
        return rules

    def __str__(self) -> str:
        return self.name or type(self).__name__

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "fn"}

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is OpFromGraph:
            return *protocol_record("from_graph"), self.__getstate__()
        return super().__reduce_ex__(protocol)


def _called(rule: Any, arguments: list[list[Variable]], return_list: bool) -> Any:
    if isinstance(rule, OpFromGraph):
        return rule(*(v for group in arguments for v in group), return_list=return_list)
    if callable(rule):
        return rule(*arguments)
    if isinstance(rule, Variable) and isinstance(rule.type, NullType | DisconnectedType):
        return rule
    raise TypeError(
        "An override is 'default', a function, an OpFromGraph, NullType()() or "
        f"DisconnectedType()(), not {rule!r}."
    )


def _is_disconnected(rule: Any) -> bool:
    return isinstance(rule, Variable) and isinstance(rule.type, DisconnectedType)
