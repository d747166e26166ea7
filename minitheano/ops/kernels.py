"""Shortcuts for defining an op: the decorator `with_parameters`, and the base class `KernelOp`.

An ordinary op states its value twice: `compute` works it out, and `code` writes a line of NumPy
that does the same. A `KernelOp` names one function on arrays, its *kernel*, and gets both methods:

    @with_parameters
    class Roll(KernelOp):
        axis: int
        name = "roll"
        kernel = np.roll        # so the code of Roll(0)(x, shift) is np.roll(x, shift, axis=0)
"""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.traits import Traits

# This decorator makes the annotated fields of an op class into *parameters*, such as an axis, which
# cannot change once they are set. The class keeps the `==`, `hash` and `repr` of `Op`.
if not TYPE_CHECKING:
    with_parameters = dataclass(frozen=True, eq=False, repr=False)
else:  # the same thing, in the form that type checkers understand
    from typing_extensions import dataclass_transform

    _Class = TypeVar("_Class")

    @dataclass_transform(frozen_default=True)
    def with_parameters(op_class: _Class) -> _Class:
        return op_class


@with_parameters
class KernelOp(Op, Traits):
    """An op whose value is `kernel(*operands, **parameters)`.

    `f.source` must be able to run without minitheano. So a kernel is either a function of NumPy, or
    a module-level function that uses only `np`, `math` and other kernels, whose source is printed.
    The parameters are printed too, so they must be plain literals, such as numbers and tuples.
    """

    kernel: ClassVar[Any]

    @property
    def parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def infer(self, first: Variable, *rest: Variable) -> Any:
        """By default, the result has the dtype and the shape of the first input."""
        return Layout(first.dtype, axes_of(first))

    def compute(self, *values: Array) -> Array:
        return type(self).kernel(*values, **self.parameters)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        kernel = type(self).kernel
        name = kernel.__name__
        callee = f"np.linalg.{name}" if vars(np.linalg).get(name) is kernel else refer(kernel, name)
        keywords = [f"{key}={value!r}" for key, value in self.parameters.items()]
        return f"{callee}({', '.join([*operands, *keywords])})"


@with_parameters
class AxisOp(KernelOp):
    """A `KernelOp` whose one parameter is the axis that it works along."""

    axis: int

    def notation(self, *operands: str) -> str:
        return f"{self.name}({', '.join(operands)}, axis={self.axis})"
