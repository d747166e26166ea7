"""How a call is spelled in plain text, with all that tells it from another call."""

from collections.abc import Sequence
from dataclasses import MISSING, fields, is_dataclass

from minitheano.compiler.compound import Compound
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import ARange
from minitheano.graph.op import Op
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Reduction
from minitheano.graph.shapes import DimShuffle
from minitheano.messages.describe import notation
from minitheano.ops.kernels import KernelOp
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.nnet.convolution import Filtering
from minitheano.ops.random.sampling import Draw
from minitheano.ops.shapes.broadcasting import Length
from minitheano.study.maths.terms import Call


def template(term: Call, places: Sequence[str]) -> str:
    """The text of `term`, with `places` standing for its operands."""
    op, listed = term.op, ", ".join(places)
    if isinstance(op, str):
        return f"{op}([{listed}])" if op in ("ones", "zeros") else f"{op}({listed})"
    if op == Length(0):
        return f"len({listed})"
    if isinstance(op, Reduction) and term.is_scalar:
        return f"{op.name}({listed})"
    if isinstance(op, Softmax | LogSoftmax) and len(term.pattern) == 1:
        return f"{op.name}({listed})"
    if isinstance(op, DimShuffle) and op.order:
        kept = [axis for axis in op.order if axis != "x"]
        if kept == list(range(len(term.parts[0].pattern))):
            return f"{listed}[{', '.join('None' if k == 'x' else ':' for k in op.order)}]"
    if isinstance(op, Draw):
        parameters, size = places[1 : 1 + op.count], ", ".join(places[1 + op.count :])
        return f"{op.distribution}({', '.join([*parameters, f'size=[{size}]'])}, state={places[0]})"
    text = notation(op, *places)
    is_abridged = any("\0" in place and place not in text for place in places)
    if (
        is_abridged
        or text == f"{op.name}({listed})"
        or (isinstance(op, KernelOp) and text.startswith(f"{op.name}("))
    ):
        return f"{op.name}({', '.join([*places, *_parameters(op)])})"
    return text


def _parameters(op: Op) -> list[str]:
    """Those that can change the op's values, and are not as usual."""
    if not is_dataclass(op) or isinstance(
        op, Elementwise | Softmax | LogSoftmax | Dot | ARange | Compound
    ):
        return []
    usual = {"border": "valid", "flip": True, "groups": 1}
    shown = []
    for field in fields(op):
        value = getattr(op, field.name)
        default = (
            usual.get(field.name, field.default) if isinstance(op, Filtering) else field.default
        )
        if isinstance(op, Filtering) and field.name in ("stride", "dilation"):
            default = (1,) * len(value)
        is_plain = isinstance(value, int | float | str | tuple)
        if is_plain and field.name != "name" and (default is MISSING or value != default):
            shown.append(f"{field.name}={value!r}")
    return shown
