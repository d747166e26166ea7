"""Readable names for generated code, such as x_dot_w, d_w and new_w in place of dot1 and add2.

`Names` extends the class of `graph/names.py`. It also records the *kernels*: our own Python helpers
that the code calls, whose source `f.source` prints.
"""

import inspect
from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

from minitheano.graph import names
from minitheano.graph.elementwise import Cast
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.products import Dot
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import Constant, Variable

# What to call the result of an op, where its own name says too little.
NOUNS = {
    "arange": "rows",
    "crossentropy_gradient": "d_scores",
    "dimshuffle": "view",
    "logsoftmax": "log_p",
    "softmax": "p",
    "subtensor": "part",
}

# Names that other files suggest, as `grad` suggests d_w for the gradient by w. They show only in
# generated code. Setting a variable's own `name` would also change its formula and its picture.
suggestions: WeakKeyDictionary[Variable, str] = WeakKeyDictionary()


def pass_on_suggestion(old: Variable, new: Variable) -> None:
    if old in suggestions and new.owner:
        suggestions.setdefault(new, suggestions[old])


def label(variable: Variable) -> str | None:
    """The name that the user gave, or else one that has been suggested."""
    return variable.name or suggestions.get(variable)


def _hint_for(variable: Variable) -> str | None:
    """A name that tells more than the op's own would, such as x_dot_w."""
    if variable.owner is None:
        return None
    if own := label(variable):
        return own
    match variable.owner.op, [label(operand) for operand in variable.owner.inputs]:
        case Dot(), [str(a), str(b)]:
            return f"{a} dot {b}"
        case DimShuffle(order=(1, 0)), [str(x)]:
            return f"{x} T"
        case Cast(dtype=dtype), [str(x)]:
            return f"{x} {dtype}"
    return NOUNS.get(variable.owner.op.name)


class Names(names.Names):
    def __init__(self) -> None:
        super().__init__()
        self.taken.add("math")
        self.kernels: dict[str, Any] = {}  # by their names in the code
        # After `z += b` the result is called z, but only in the function that is being written.
        self.taken_over: dict[Variable, str] = {}
        self.roles: dict[Variable, str] = {}  # names that suit a variable in this module alone

    def note_minibatches(self, nodes: Iterable[Apply]) -> None:
        """Choose names so that taking a minibatch reads as `x = all_x[start:stop]`."""
        for node in nodes:
            if isinstance(node.op, Subtensor) and node.op.pattern == ((SLOT, SLOT, None),):
                whole, start, stop = node.inputs
                for bound, role in [(start, "start"), (stop, "stop")]:
                    if bound.owner:  # an input keeps its own name
                        self.roles[bound] = role
                if part := label(node.output):
                    self.roles[whole] = f"all {part}"

    def of(self, variable: Variable) -> str:
        if variable in self.taken_over:
            return self.taken_over[variable]
        if variable not in self.chosen and not isinstance(variable, Constant):
            role = None if variable.name else self.roles.get(variable)
            if hint := role or _hint_for(variable):
                self.chosen[variable] = self.fresh(hint)
        return super().of(variable)

    def refer(self, function: Any, hint: str) -> str:
        """A name for a helper of one of our own ops. A kernel keeps the name that it has."""
        if not is_printable(function):
            return super().refer(function, hint)
        name = super().refer(function, function.__name__)
        if name in self.objects:  # and so it is not one of NumPy's
            self.kernels[name] = function
        return name

    def refer_to_given(self, value: Any, hint: str) -> str:
        """A name for an object that `f.source` does not print, such as a user's own function."""
        return super().refer(value, hint)


def is_printable(value: object) -> bool:
    """Whether `value` is a Python function at the top level of its module."""
    return inspect.isfunction(value) and value.__qualname__.isidentifier()
