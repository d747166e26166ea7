"""A placeholder for an op in one of Theano's own pickles for which minitheano has no equivalent.

With the placeholder, the rest of the saved model still opens, so its weights can be read.
"""

from collections.abc import Sequence
from typing import Any, NoReturn

from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import with_parameters


@with_parameters
class Untranslated(Op):
    """Takes the place of the unknown op. Computing or differentiating it is an error."""

    original: str  # the class that Theano stored
    reason: str
    result: TensorType | None = None  # unknown for an op that was saved outside any graph

    name = "untranslated"

    def infer(self, *inputs: Variable) -> Layout:
        return Layout(self.result.dtype, self.result.shape) if self.result else self.compute()

    def compute(self, *values: Any) -> NoReturn:
        raise NotImplementedError(
            f"This needs {self.original}, which Theano saved and minitheano cannot translate: "
            f"{self.reason}. The saved parameters are whole, so build the graph again from them."
        )

    def pullback(self, node: Apply, adjoints: Sequence[Any], wanted: Sequence[bool]) -> NoReturn:
        self.compute()

    def __repr__(self) -> str:
        return f"untranslated {self.original}"
