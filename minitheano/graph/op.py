"""What an operation must say about itself. To add one, derive from `Op`:

    @dataclass(frozen=True)                 # its fields, if it has any, are its parameters
    class Rotate(Op):
        shift: int
        name = "rotate"

        def infer(self, x):                 # the type of the result
            return Layout(x.dtype, axes_of(x))

        def compute(self, x):               # its value. Here x is an array
            return np.roll(x, self.shift)

        def grad(self, g, out, x):          # its derivative. Here all three are variables
            return Rotate(-self.shift)(g)

Then `Rotate(1)(x)` adds a node to the graph. Nothing checks the three methods against each other,
so test a new op with finite differences. `Elementwise` and `Reduction` make their kinds shorter.
Our own ops add `eq=False, repr=False` to the decorator, to keep the methods at the end of `Op`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .extents import Extent
from .node import Apply
from .types import Array, Operand
from .variables import Variable, as_variable

# What a derivative rule returns: one share for each input, where None stands for zero. Integer
# inputs at the end, such as indices, may be left out, and a single share needs no list.
Gradients: TypeAlias = Variable | Sequence[Variable | None]
# `refer(function, hint)` gives the name under which generated code can call `function`.
Refer: TypeAlias = Callable[[Any, str], str]


class Layout(NamedTuple):
    """The dtype of a result, and what is known about the length of each of its axes."""

    dtype: str
    shape: tuple[Extent, ...]


class Op:
    """An operation, such as a sum: the type of its result, its value, and its derivative."""

    name = "op"

    def infer(self, *inputs: Variable) -> Layout | list[Layout]:
        """The layout of the result. Only the full library has ops that give a list of several."""
        raise NotImplementedError

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        """The pairs of lengths that must agree, such as the inner lengths of a matrix product."""
        return ()

    def compute(self, *values: Array) -> Array:
        """The value of the result. It must not write into `values`."""
        raise NotImplementedError

    def grad(self, g: Variable, out: Variable, *inputs: Variable) -> Gradients:
        """The *rule*: from g = dcost/dout, each input's *share*: its part of dcost/dinput."""
        raise NotImplementedError(f"{self.name} has no derivative rule.")

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        """`compute` as a line of NumPy, given the names of the operands. This default calls it."""
        return f"{refer(self.compute, self.name)}({', '.join(operands)})"

    def __call__(self, *inputs: Operand) -> Variable:
        """Add a node to the graph, and give its output."""
        return Apply(self, map(as_variable, inputs)).output

    def __eq__(self, other: object) -> bool:
        """Two ops of one class with the same parameters do the same thing."""
        return self is other or (type(self) is type(other) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash((self.name, *vars(self).values()))

    def __repr__(self) -> str:
        return self.name
