"""A graph as text in the DOT language, which Graphviz draws: `dot -Tsvg graph.dot > graph.svg`.

Each variable is a box, with an arrow from each of its operands. For y = exp(x), `to_dot([y])` is:

    digraph {
      v0 [label="x\\nfloat64 scalar", shape=ellipse]
      v1 [label="exp\\nfloat64 scalar", shape=box]
      v0 -> v1
    }
"""

from collections.abc import Sequence

from .traverse import ancestors
from .variables import Constant, Variable


def to_dot(outputs: Sequence[Variable]) -> str:
    """The graph behind a list of `outputs`. Add a gradient to the list to see the backward pass."""
    numbers = {variable: number for number, variable in enumerate(ancestors(outputs))}
    lines = []
    for variable, number in numbers.items():
        shape = "box" if variable.owner else "ellipse"
        label = f"{escaped(title(variable))}\\n{variable.type}"
        lines.append(f'  v{number} [label="{label}", shape={shape}]')
        for operand in variable.owner.inputs if variable.owner else ():
            lines.append(f"  v{numbers[operand]} -> v{number}")
    return "\n".join(["digraph {", *lines, "}"])


def title(variable: Variable) -> str:
    """Such as "x", "2.0", "add", or "cost = sum" for a result that has a name."""
    if variable.owner:
        op = variable.owner.op.name
        return f"{variable.name} = {op}" if variable.name else op
    if isinstance(variable, Constant) and variable.ndim == 0:
        return variable.name or str(variable.data)
    return variable.name or "unnamed"


def escaped(text: str) -> str:
    """In a label, DOT gives a meaning to backslashes, to quotes, and to HTML's `&`."""
    return text.replace("\\", "\\\\").replace("&", "&amp;").replace('"', "&quot;")
