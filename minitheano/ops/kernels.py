"""An op whose value takes several lines of NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from minitheano.graph.node import Apply
from minitheano.graph.op import Op, Refer
from minitheano.graph.types import Array
from minitheano.ops.traits import Traits


@dataclass(frozen=True, eq=False, repr=False)
class KernelOp(Op, Traits):
    """Its value is `kernel(*operands, **fields)`.

    `f.source` prints the kernel, so it is a module-level function that uses only `np`, `math`
    and other such functions. The fields are printed too, so they are plain literals.
    """

    kernel: ClassVar[Callable[..., Array]]

    @property
    def parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def compute(self, *values: Array) -> Array:
        return type(self).kernel(*values, **self.parameters)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        kernel = type(self).kernel
        keywords = [f"{name}={value!r}" for name, value in self.parameters.items()]
        return f"{refer(kernel, kernel.__name__)}({', '.join([*operands, *keywords])})"
