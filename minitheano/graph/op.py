"""The protocol that every operation follows.

An op is a frozen value that compares by content. It answers three questions:

    infer      what dtype and shape does the result have?
    compute    what is its value?
    grad       given the adjoint of the result, what is the adjoint of each input?

Everything else here has a default.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from minitheano.graph.extents import Extent
from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable

# What a derivative rule returns: a list with one share per input, where None stands for zero.
# Integer inputs at the end, such as indices, may be left out, and a single share needs no list.
Gradients: TypeAlias = Variable | Sequence[Variable | None]
# Gives generated code a name for an object, such as a helper function: refer(object, hint).
Refer: TypeAlias = Callable[[Any, str], str]


class Layout(NamedTuple):
    """The dtype and shape of one output."""

    dtype: str
    shape: tuple[Extent, ...]


def is_ours(definition: object) -> bool:
    """Whether minitheano itself defines this class or function."""
    return str(getattr(definition, "__module__", "")).startswith("minitheano.")


@dataclass(frozen=True, eq=False, repr=False)
class Op:
    name = "op"  # what people call it. Pickles store this, so it never changes

    def infer(self, *inputs: Variable) -> Layout | list[Layout]:
        """The layout of the output, or a list for several. Raises on inputs that make no sense."""
        raise NotImplementedError

    def compute(self, *values: Array) -> Array:
        """The output's value, or a tuple for several. It never writes into `values`."""
        raise NotImplementedError

    def grad(self, g: Variable, out: Variable, *inputs: Variable) -> Gradients:
        """Each input's share of `g`, the adjoint of the output `out`.

        A share may keep the axes that its input was broadcast along: the caller sums them.
        """
        raise NotImplementedError(f"{self.name} has no derivative rule.")

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        """`grad` in full, for an op with several outputs or with shares too costly to waste."""
        (g,) = adjoints
        assert g is not None
        return self.grad(g, node.output, *node.inputs)

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The inputs that these of the node's outputs depend on."""
        return node.inputs

    def inputs_needed(self, node: Apply, values: Mapping[Variable, Array]) -> Iterable[Variable]:
        """The inputs to compute. A lazy op yields one, and finds it in `values` when it resumes."""
        return node.inputs

    # What the compiler may rely on.

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        """Pairs of lengths that must agree. They are checked even where the work is skipped."""
        return ()

    def can_fail(self, *inputs: Variable) -> bool:
        """Whether `compute` can raise although `equal_lengths` holds."""
        return True

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        """The inputs whose memory the output may share. A user's own op may return any of them."""
        return [node.inputs[k] for k in self.view_of] if is_ours(type(self)) else node.inputs

    def rehearsal(self, node: Apply) -> Apply | None:
        """A cheaper node that fails just when `node` does, for when its value is not needed."""
        return None

    # These are plain class attributes, not dataclass fields.
    shape_only = frozenset[int]()  # inputs whose shape is read, but not their values
    view_of = frozenset[int]()  # the positions of the `viewed_inputs`
    is_elementwise = False  # each output entry depends on the matching entry of each input
    rearranges = False  # each output entry is a copy of an entry of the first input
    has_effects = False  # it must run at each call, even on constants: to print, for example

    @property
    def inner_graphs(self) -> Sequence[Sequence[Variable]]:
        """The outputs of each graph that the op holds inside itself, such as a loop's body."""
        return ()

    def with_inner_graph(self, change: Callable[..., Any]) -> Op:
        """The op, around the inputs and outputs that `change(inputs, outputs)` makes of its own."""
        return self

    def equal_form(self, output: Variable) -> Variable | None:
        """One of its outputs in terms of the others, if that shows what an inner graph hides."""
        return None

    # How the op is written.

    def notation(self, *operands: str) -> str:
        """The op applied to `operands`, for people to read."""
        return f"{self.name}({', '.join(operands)})"

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        """`compute` as a Python expression for `node`, in which NumPy is `np`."""
        return f"{refer(self.compute, self.name)}({', '.join(operands)})"

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        """The inputs whose arrays `code_into` could reuse, if they have the output's type."""
        return ()

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        """`code`, but with the result written into the array `target`."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash((self.name, *vars(self).values()))

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *inputs: Variable) -> Variable:
        """Add a node to the graph. For an op with several outputs, use `Apply` directly."""
        return Apply(self, inputs).output
