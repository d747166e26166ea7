"""A graph as text: `pp` writes one expression, and `debugprint` a tree with a line per node.

Both are Theano's tools. Unlike `formula`, they simplify nothing, and so show the graph as it is.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from minitheano.graph.elementwise import Elementwise
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import describe, notation
from minitheano.study.subject import as_program
from minitheano.study.values import summary

LONGEST_REPEAT = 80  # characters: a longer subexpression that is used twice is written once
LONGEST_LINE = 2_000  # characters: a longer subexpression gets a line of its own
DEEPEST_INDENT = 40  # levels: deeper nodes are not indented any further
ID_STYLES: dict[str, Callable[[Variable, int], str]] = {
    "CHAR": lambda variable, number: f"[id {_letters(number)}]",
    "int": lambda variable, number: f"[id {number}]",
    "id": lambda variable, number: f"[id {id(variable)}]",
    "": lambda variable, number: "",
}


def pp(expression: Any) -> str:
    """The expression in full, down to its inputs. Long parts are defined on lines of their own.

    >>> print(theano.pp(T.exp(T.dscalar("x"))))
    exp(x)
    """
    outputs = as_program(expression, rewritten=False).results
    nodes = topological_order(outputs)
    uses = Counter(operand for node in nodes for operand in node.inputs)
    texts: dict[Variable, str] = {}
    definitions: list[str] = []
    for node in nodes:
        whole = notation(node.op, *(texts.get(v) or describe(v) for v in node.inputs))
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
    done: dict[Any, str] | None = None,
    print_storage: bool = False,
    print_clients: bool = False,
    used_ids: dict[Any, str] | None = None,
) -> Any:
    """Print the graph as a tree, to `depth` levels. `file="str"` returns the text instead.

    A compiled function is shown as it runs, after rewriting. The inputs of a node are listed only
    the first time that the node appears. After that, its id tells you which node it is.

    Pass the same dict as `used_ids` to several calls, and a node has the same id in all of them.
    Pass it as `done`, and a later call also skips the inputs that an earlier call has listed.
    `print_storage` adds the value of each shared variable. `print_clients` adds the nodes that use
    a result, if there are several.
    """
    if ids not in ID_STYLES:
        raise ValueError(f"ids is one of {list(ID_STYLES)}, not {ids!r}.")
    done = {} if done is None else done
    opened = set(done)
    tags = {} if used_ids is None else used_ids
    tags.update(done)
    program = as_program(obj, rewritten=callable(obj))
    roots = [(output, "") for output in program.outputs]
    roots += [(value, f" (update of {target})") for target, value in program.updates.items()]
    clients = defaultdict(list)
    for node in topological_order(program.results) if print_clients else ():
        for operand in node.inputs:
            clients[operand].append(node.outputs[0])

    def tag(variable: Variable) -> str:
        return tags.setdefault(variable, ID_STYLES[ids](variable, len(tags)))

    lines = []
    pending = [(root, 0, note) for root, note in reversed(roots) if depth != 0]
    while pending:
        variable, level, note = pending.pop()
        label = _label(variable, tag(variable), print_type)
        if print_storage and isinstance(variable, SharedVariable):
            note += f" = {summary(variable.storage)}"
        if variable.owner and len(clients[variable]) > 1:
            note += f" clients: {' '.join(tag(v) or _label(v) for v in clients[variable])}"
        done[variable] = tag(variable)
        lines.append(" |" * min(level, DEEPEST_INDENT) + label + note)
        is_cut = level + 1 == depth or (stop_on_name and variable.name)
        if variable.owner and variable not in opened and not is_cut:
            opened.add(variable)
            pending += [(operand, level + 1, "") for operand in reversed(variable.owner.inputs)]

    text = "".join(f"{line}\n" for line in lines)
    if file == "str":
        return text
    (file or sys.stdout).write(text)
    return file


def _label(variable: Variable, tag: str = "", print_type: bool = False) -> str:
    """A line of the tree: the op or the leaf, and then its id, its type and its name."""
    node = variable.owner
    if node is None:
        parts = [describe(variable)]
    elif isinstance(node.op, Elementwise):
        parts = [node.op.name]
    else:
        parts = [notation(node.op, *["_"] * len(node.inputs))]  # which shows the op's parameters
    if tag:
        parts.append(tag)
    if print_type:
        parts.append(f"<{variable.type}>")
    if node and variable.name:
        parts.append(repr(variable.name))
    return " ".join(parts)


def _letters(number: int) -> str:
    """`number` in base 26, with letters for digits: 0 is A, 25 is Z, and 26 is BA."""
    rest, digit = divmod(number, 26)
    return (_letters(rest) if rest else "") + ascii_uppercase[digit]
