"""How a formula in plain text spells the call of an op, such as `len(x)` or `x[:, None]`.

`SPELLINGS` maps an op, or a class of ops, to a function. That function is given the call's term and
the text of each operand. It returns the call's text, or None to leave the call to the function for
a base class.

Two calls that can have different values must not be spelled alike. So a convolution shows its
stride, and a random draw shows its state.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

from minitheano.compiler.compound import Compound
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import ARange
from minitheano.graph.op import Op
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Reduction
from minitheano.graph.shapes import DimShuffle
from minitheano.messages.describe import notation
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.kernels import KernelOp
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.nnet.convolution import Filtering
from minitheano.ops.random.sampling import Draw
from minitheano.ops.shapes.broadcasting import Length
from minitheano.study.maths.matrices import counted
from minitheano.study.maths.terms import Term
from minitheano.transforms.helpers import Marker


def _call(name: str, *arguments: str) -> str:
    return f"{name}({', '.join(arguments)})"


def _any_op(term: Term, *operands: str) -> str:
    """The op's own notation, unless that may leave out an operand or a parameter."""
    op = term.op
    text = notation(op, *operands)
    is_abridged = any(operand not in text for operand in operands)
    is_kernel = isinstance(op, KernelOp) and text.startswith(f"{op.name}(")
    if is_abridged or is_kernel or text == _call(op.name, *operands):
        return _call(op.name, *operands, *_parameters(op))
    return text


def _parameters(op: Op) -> list[str]:
    """The op's parameters that differ from their defaults, as `name=value`."""
    are_implied = isinstance(op, Elementwise | Softmax | LogSoftmax | Dot | ARange | Compound)
    if are_implied or not is_dataclass(op):
        return []
    defaults = {field.name: field.default for field in fields(op)} | {"name": op.name}
    if isinstance(op, Filtering):
        ones = (1,) * len(op.stride)
        defaults |= {"border": "valid", "flip": True, "groups": 1, "stride": ones, "dilation": ones}
    return [
        f"{name}={value!r}"
        for name, default in defaults.items()
        if isinstance(value := getattr(op, name), int | float | str | tuple) and value != default
    ]


def _new_axes(term: Term, x: str) -> str | None:
    """x[:, None], for a `DimShuffle` that only adds axes."""
    order = term.op.order
    if order and [k for k in order if k != "x"] == list(range(term.parts[0].ndim)):
        return f"{x}[{', '.join('None' if k == 'x' else ':' for k in order)}]"
    return None


def _draw(term: Term, state: str, *operands: str) -> str:
    op = term.op
    size = ", ".join(operands[op.count :])
    return _call(op.distribution, *operands[: op.count], f"size=[{size}]", f"state={state}")


def _marker(term: Term, x: str, *others: str) -> str | None:
    """A *marker* is an op that gives its first operand unchanged, to mark a place in the graph.

    A keyword says what the other operands are for, as in checkpoint(y, keeping=[x]).
    """
    role = "keeping" if term.op.name == "checkpoint" else "alongside"
    return f"{term.op.name}({x}, {role}=[{', '.join(others)}])" if others else None


SPELLINGS: dict[Any, Callable[..., str | None]] = {
    Op: _any_op,
    str: lambda term, *operands: _call(term.op, *operands),
    **dict.fromkeys(["ones", "zeros"], lambda term, *sides: f"{term.op}([{', '.join(sides)}])"),
    Length(0): lambda term, x: f"len({x})",
    ARange: lambda term, start, stop, step: f"arange({stop})" if counted(term) else None,
    # A sum over all axes, or the softmax of a vector, need not name its axes.
    Reduction: lambda term, x: _call(term.op.name, x) if term.is_scalar else None,
    **dict.fromkeys(
        [Softmax, LogSoftmax], lambda term, z: _call(term.op.name, z) if term.ndim == 1 else None
    ),
    DimShuffle: _new_axes,
    Draw: _draw,
    Identity: _any_op,  # unlike the other markers, it reads its further operands
    Marker: _marker,
}
