"""Write a syntax tree out again, rewriting the nodes that have a rule."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .trees import Names, Tree, kind

Rule = Callable[["Writer", Tree], str | None]
LINE_MARK = re.compile("\0(\\d+)\0")


@dataclass
class Writer:
    """A rule returns the new text of its node, or None to keep the node and rewrite its children.

    Each token is written with a mark that holds its line number. Rules may thus add and join
    lines freely, and `without_marks` still tells where each new line came from.
    """

    rules: dict[str, Rule]
    names: Names
    features: set[str]  # what the file imports from __future__
    encoding: str = "utf-8"
    file: Path | None = None
    runtime: str = "_py2"  # how the new code refers to the runtime
    has_unknown_names: bool = False  # as after `from module import *`
    taken: set[str] = field(default_factory=set)  # names that an `exec` finds assigned already
    openings: dict[int, list[str]] = field(default_factory=dict)  # lines to put first in a block

    def body(self, node: Tree) -> str:
        """The node's new text, without the spaces and comments before it."""
        rule = self.rules.get(kind(node))
        text = rule(self, node) if rule else None
        if text is None:
            text = self.join(node.children) if node.children else node.value
        if opening := self.openings.pop(id(node), None):
            text = self._opened(node, opening, text)
        return f"\0{node.lineno}\0{text}" if text.strip() and not node.children else text

    def join(self, nodes: Iterable[Tree]) -> str:
        return "".join((node.prefix if k else "") + self.body(node) for k, node in enumerate(nodes))

    def rest(self, nodes: Iterable[Tree]) -> str:
        """Like `join`, with the spaces before the first node."""
        return "".join(node.prefix + self.body(node) for node in nodes)

    def call(self, function: str, *arguments: str) -> str:
        return f"{self.runtime}.{function}({', '.join(arguments)})"

    def open_with(self, block: Tree, statement: str) -> None:
        self.openings.setdefault(id(block), []).append(statement)

    def _opened(self, block: Tree, statements: list[str], text: str) -> str:
        if kind(block) != "suite":  # it is on the same line as its colon
            return "; ".join([*statements, text])
        indent = " " * next(block.children[2].leaves()).column
        return "".join(f"\n{indent}{statement}" for statement in statements) + text


def without_marks(text: str) -> tuple[str, list[int]]:
    """The text, and for each of its lines the number of the line that it came from."""
    origins = [1]
    for line in text.split("\n"):
        mark = LINE_MARK.search(line)
        origins.append(int(mark[1]) if mark else origins[-1])
    return LINE_MARK.sub("", text), origins[1:]
