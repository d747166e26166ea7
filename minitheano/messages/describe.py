"""A short text for a variable or a node, for `repr` and for error messages."""

from minitheano.graph.elementwise import Cast, Elementwise, with_operator
from minitheano.graph.indexing import ARange, IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Reduction
from minitheano.graph.shapes import DimShuffle, Shape
from minitheano.graph.subscripts import subscript_text
from minitheano.graph.variables import Constant, Variable

MOST_ENTRIES = 4  # a constant with more entries is shown by its type


def describe(variable: Variable, depth: int = 3) -> str:
    """The variable's name or, if it has none, the top `depth` levels of its expression."""
    if variable.name:
        return str(variable.name)
    node = variable.owner
    if node is None:
        return as_typed(variable) or f"<{variable.type}>"
    if depth == 0:
        return "..."
    text = notation(node.op, *(describe(operand, depth - 1) for operand in node.inputs))
    return text if len(node.outputs) == 1 else f"{text}.{variable.index}"


def describe_node(node: Apply) -> str:
    return notation(node.op, *map(describe, node.inputs))


def as_typed(variable: Variable) -> str | None:
    """A small constant as a user would type it, such as "2" or "[1, 2]". Otherwise None."""
    if not isinstance(variable, Constant) or variable.data.size > MOST_ENTRIES:
        return None
    data = variable.data
    return str(data[()]).removesuffix(".0") if data.ndim == 0 else str(data.tolist())


def notation(op: Op, *operands: str) -> str:
    """The text for `op` applied to `operands`, such as "x.T" or "(x + y)".

    An op of the full library may have a method `notation` for this. The cases below are for the ops
    of `graph/`, which do not. Any other op is written like a function call.
    """
    if hasattr(op, "notation"):
        return op.notation(*operands)
    match op, operands:
        case Elementwise(symbol=str(symbol)), _:
            return f"({with_operator(symbol, operands)})"
        case Cast(dtype=dtype), [x]:
            return f"{dtype}({x})"
        case Shape(), [x]:
            return f"{x}.shape"
        case DimShuffle(order=order), [x]:
            return f"{x}.T" if order == (1, 0) else f"{x}.dimshuffle({repr(list(order))[1:-1]})"
        case Reduction() as reduction, [x]:
            return f"{op.name}({x}, {reduction.arguments()})"
        case Softmax(axes=axes), [z] if axes != (1,):
            return f"{op.name}({z}, axis={axes})"
        case Dot(depth=0), [a, b]:
            return f"outer({a}, {b})"
        case Dot(depth=depth), [a, b] if depth > 1:
            return f"tensordot({a}, {b}, {depth})"
        case Subtensor(pattern=pattern), [x, *indices]:
            return f"{x}[{subscript_text(pattern, indices)}]"
        case IncSubtensor(pattern=pattern), [x, y, *indices]:
            return f"{op.name}({x}[{subscript_text(pattern, indices)}], {y})"
        case ARange(), ["0", stop, "1"]:
            return f"arange({stop})"
    return f"{op.name}({', '.join(operands)})"
