"""Write a Python 2 syntax tree out as Python 3 text.

A *rule* is a function that translates one kind of node. It is given the `Writer` and the node, and
returns the new text. If it returns None, the node stays as it is, and its children are translated.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .trees import Names, Tree, kind

Rule = Callable[["Writer", Tree], str | None]
LINE_MARK = re.compile("\0(\\d+)\0")


@dataclass
class Writer:
    """Applies the rules to one module, and holds what they need to know about that module.

    The text of each node starts with a *mark*: its line number, between two zero characters. So a
    rule may add or join lines freely, and a traceback can still show the original line.
    """

    rules: dict[str, Rule]
    names: Names
    features: set[str]  # what the file imports from __future__
    encoding: str
    has_unknown_names: bool  # as after `from module import *`
    file: Path | None = None
    runtime: str = "_py2"  # how the new code refers to the runtime
    taken: Sequence[str] = ()  # for `exec`: the builtins that the caller has redefined
    openings: dict[int, list[str]] = field(default_factory=dict)  # lines to put first in a block

    def body(self, node: Tree) -> str:
        """The node's new text, without the spaces and comments before it."""
        rule = self.rules.get(kind(node))
        text = rule(self, node) if rule else None
        if text is None:
            text = self.join(node.children) if node.children else node.value
        if opening := self.openings.pop(id(node), None):
            text = self._opened(node, opening, text)
        return f"\0{node.get_lineno()}\0{text}" if text.strip() else text

    def join(self, nodes: Sequence[Tree]) -> str:
        """The new text of several nodes, with the spaces and comments between them."""
        return self.body(nodes[0]) + self.rest(nodes[1:])

    def rest(self, nodes: Iterable[Tree]) -> str:
        """Like `join`, but it also keeps the spaces and comments before the first node."""
        return "".join(node.prefix + self.body(node) for node in nodes)

    def call(self, function: str, *arguments: str) -> str:
        """The text of a call of a helper, such as `_py2.div(a, b)`."""
        return f"{self.runtime}.{function}({', '.join(arguments)})"

    def call_on_source(self, function: str, source: Tree, *others: str) -> str:
        """A call of a helper like `eval`. By default, `source` sees the caller's variables."""
        future = [f"future={sorted(self.features)}"] if self.features else []
        return self.call(function, self.body(source), *others or ["globals(), locals()"], *future)

    def open_with(self, block: Tree, statement: str) -> None:
        """Put a statement at the start of a block that has yet to be written."""
        self.openings.setdefault(id(block), []).append(statement)

    def _opened(self, block: Tree, statements: list[str], text: str) -> str:
        if kind(block) != "suite":  # as in `except E: pass`, all on one line
            return "; ".join([*statements, text])
        indent = " " * next(block.children[2].leaves()).column
        return "".join(f"\n{indent}{statement}" for statement in statements) + text


def without_marks(text: str) -> tuple[str, list[int]]:
    """The text without its marks, and for each line the number of the line that it came from."""
    origins = [1]
    for line in text.split("\n"):
        mark = LINE_MARK.search(line)
        origins.append(int(mark[1]) if mark else origins[-1])
    return LINE_MARK.sub("", text), origins[1:]
