"""A graph as text: `pp` writes one expression, and `debugprint` a tree with a line per node."""

import sys
from collections import Counter
from string import ascii_uppercase
from typing import Any

from minitheano.graph.describe import describe
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise import Elementwise
from minitheano.study.subject import as_program

LONGEST_REPEAT = 80  # characters: a longer subexpression that is used twice is written once
LONGEST_LINE = 2_000
DEEPEST_INDENT = 40


def pp(expression: Any) -> str:
    """The expression in full, down to its leaves. Long parts are defined on lines of their own."""
    outputs = as_program(expression, rewritten=False).results
    nodes = topological_order(outputs)
    uses = Counter(operand for node in nodes for operand in node.inputs)
    texts: dict[Variable, str] = {}
    definitions: list[str] = []
    for node in nodes:
        whole = node.op.notation(*(texts.get(v) or describe(v) for v in node.inputs))
        for output in node.outputs:
            text = whole if len(node.outputs) == 1 else f"{whole}.{output.index}"
            if uses[output] and len(text) > (LONGEST_REPEAT if uses[output] > 1 else LONGEST_LINE):
                label = f"${len(definitions) + 1}"
                definitions.append(f"  where {label} = {text}")
                text = label
            texts[output] = text
    return "\n".join([*(texts.get(v) or describe(v) for v in outputs), *reversed(definitions)])


def debugprint(
    obj: Any,
    depth: int = -1,
    print_type: bool = False,
    file: Any = None,
    ids: str = "CHAR",
    stop_on_name: bool = False,
) -> Any:
    """Print the graph as a tree, to `depth` levels. `file="str"` returns the text instead.

    A compiled function is shown as it runs, after rewriting. A node that has been shown before
    is not opened again: its id tells which one it is.
    """
    program = as_program(obj, rewritten=callable(obj))
    roots = [(output, "") for output in program.outputs]
    roots += [(value, f" (update of {target})") for target, value in program.updates.items()]

    numbers: dict[Variable, int] = {}
    opened: set[Variable] = set()
    lines = []
    pending = [(root, 0, note) for root, note in reversed(roots)]
    while pending:
        variable, level, note = pending.pop()
        label = _label(variable, numbers.setdefault(variable, len(numbers)), ids, print_type)
        lines.append(" |" * min(level, DEEPEST_INDENT) + label + note)
        is_cut = level + 1 == depth or (stop_on_name and variable.name and level > 0)
        if variable.owner and variable not in opened and not is_cut:
            opened.add(variable)
            pending += [(operand, level + 1, "") for operand in reversed(variable.owner.inputs)]

    text = "".join(f"{line}\n" for line in lines)
    if file == "str":
        return text
    (file or sys.stdout).write(text)
    return file


def _label(variable: Variable, number: int, ids: str, print_type: bool) -> str:
    node = variable.owner
    if node is None:
        parts = [describe(variable)]
    elif isinstance(node.op, Elementwise):
        parts = [node.op.name]
    else:
        parts = [node.op.notation(*["_"] * len(node.inputs))]  # which shows the op's parameters
    if ids:
        parts.append(f"[id {_letters(number) if ids == 'CHAR' else number}]")
    if print_type:
        parts.append(f"<{variable.type}>")
    if node and variable.name:
        parts.append(repr(variable.name))
    return " ".join(parts)


def _letters(number: int) -> str:
    """`number` in base 26."""
    rest, digit = divmod(number, 26)
    return (_letters(rest) if rest else "") + ascii_uppercase[digit]
