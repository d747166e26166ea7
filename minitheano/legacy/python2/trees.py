"""Read Python 2 source into a syntax tree, and answer the translator's questions about the tree.

Python 3's `ast` cannot parse Python 2, so we use the library fissix. Its tree keeps every token,
with the spaces and comments before the token as its `prefix`. A *leaf* is one token. Any other node
is named after a rule of Python's grammar. These are the rules that come up most:

    power       a value and what follows it      f(x).y[0] ** 2
    trailer     one of those parts               (x)   .y   [0]
    atom        anything in brackets             [1, 2]
    expr_stmt   an assignment                    x += 1
    comp_for    the loop of a comprehension      for x in xs
    suite       an indented block
    file_input  the whole module
"""

import io
import os
import re
import tempfile
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from keyword import iskeyword
from typing import Any, TypeAlias

try:
    import fissix.pygram  # noqa: F401
except OSError:  # It caches its grammar in the home folder, which may be read-only.
    from unittest.mock import patch

    with (
        tempfile.TemporaryDirectory() as _home,
        patch.dict(os.environ, HOME=_home, XDG_CACHE_HOME=_home),
    ):
        import fissix.pygram  # noqa: F401

from fissix import pygram, pytree
from fissix.pgen2 import driver, parse, token
from fissix.pgen2 import tokenize as old_tokenize

Tree: TypeAlias = Any  # a fissix Node, which has children, or a Leaf, which has a value
SCOPES = ("funcdef", "lambdef", "old_lambdef", "classdef", "file_input")
# The nodes that can group the targets of an assignment, as in `(a, [b, c]) = ...`.
GROUPS = (
    "atom", "exprlist", "testlist_star_expr", "testlist_gexp", "listmaker", "tfpdef", "tfplist",
    "vfpdef", "vfplist",
)  # fmt: skip


def decode(source: bytes) -> tuple[str, str]:
    """The text of a source file, and its encoding."""
    # The first two lines may declare the encoding. Python 3 reads them only if they are UTF-8,
    # so we blank out their other bytes, apart from a byte order mark at the start.
    head = [re.sub(rb"(?<=.{3})[\x80-\xff]", b"?", line) for line in source.splitlines(True)[:2]]
    encoding = "utf-8"
    with suppress(SyntaxError):
        encoding, _ = tokenize.detect_encoding(iter(head).__next__)
    text = io.TextIOWrapper(io.BytesIO(source), encoding, "surrogateescape").read()
    return text, encoding.removesuffix("-sig")


def future_features(source: str) -> set[str]:
    """The names that the source imports from `__future__`, such as "division"."""
    imports = re.findall(r"(?m)^from\s+__future__\s+import\s*(\([^)]*|(?:\\\n|[^#\n])*)", source)
    return set(re.findall(r"\w+", re.sub("#.*", "", "\n".join(imports))))


def parse_source(source: str, filename: str, has_print_function: bool) -> Tree:
    grammar = (
        pygram.python_grammar_no_print_statement if has_print_function else pygram.python_grammar
    )
    try:
        source = _without_tabs(source.removesuffix("\n") + "\n")
        return driver.Driver(grammar, pytree.convert).parse_string(source)
    except parse.ParseError as error:
        line, column = error.context[1]
    except old_tokenize.TokenError as error:
        line, column = error.args[1]
    except IndentationError as error:
        line, column = error.lineno, 0
    text = "".join(source.split("\n")[line - 1 : line])
    raise SyntaxError("invalid syntax for Python 2", (filename, line, column + 1, text))


def _without_tabs(source: str) -> str:
    """Indent with spaces only. Python 2 let tabs and spaces mix: a tab went to a multiple of 8."""
    in_strings: set[int] = set()
    for sort, _, start, end, _ in old_tokenize.generate_tokens(io.StringIO(source).readline):
        if sort == token.STRING:
            in_strings.update(range(start[0] + 1, end[0] + 1))
    return "\n".join(
        line if number in in_strings else re.sub(r"^[ \t]+", lambda m: m[0].expandtabs(), line)
        for number, line in enumerate(source.split("\n"), 1)
    )


def kind(node: Tree) -> str:
    """The node's rule in the grammar, such as `funcdef`, or the leaf's token, such as `NAME`."""
    if node is None:
        return ""
    return pygram.python_grammar.number2symbol.get(node.type) or token.tok_name[node.type]


def word(node: Tree) -> str:
    """The text of a leaf, or "" for any other node."""
    return getattr(node, "value", "")


def plain(node: Tree) -> str:
    """A node's text without spaces and comments."""
    return "".join(leaf.value for leaf in node.leaves())


def items(node: Tree, list_kind: str) -> list[Tree]:
    """The items of a list such as `a, b`. The tree has no list node around a single item."""
    return node.children[::2] if kind(node) == list_kind else [node]


def ancestors(node: Tree) -> Iterator[Tree]:
    while (node := node.parent) is not None:
        yield node


def scope_of(node: Tree) -> Tree:
    """The function, class or module whose body holds the node. Default values are not in it."""
    for parent in ancestors(node):
        if kind(parent) in SCOPES and node is parent.children[-1]:
            return parent
        node = parent
    return node  # the module


def is_call(trailer: Tree) -> bool:
    return kind(trailer) == "trailer" and word(trailer.children[0]) == "("


def is_variable(leaf: Tree) -> bool:
    """Whether the leaf names a variable, unlike the x in `a.x`, `f(x=1)` or `from x import y`."""
    if kind(leaf) != "NAME" or iskeyword(leaf.value):
        return False
    is_keyword = kind(leaf.parent) == "argument" and word(leaf.next_sibling) == "="
    is_module = kind(leaf.parent) == "dotted_name" and kind(leaf.parent.parent) != "decorator"
    is_renamed = kind(leaf.parent) in ("import_as_name", "dotted_as_name") and leaf.next_sibling
    is_source = kind(leaf.parent) == "import_from" and word(leaf.next_sibling) == "import"
    is_other = is_keyword or is_module or is_renamed or is_source
    return word(leaf.prev_sibling) != "." and not is_other


def binder(target: Tree) -> Tree:
    """The statement or clause that assigns to this node, or None if the node is only read."""
    while kind(target.parent) in GROUPS and kind(target.next_sibling) != "comp_for":
        target = target.parent
    parent, before, after = target.parent, word(target.prev_sibling), target.next_sibling
    match kind(parent):
        case "expr_stmt":
            binds = after is not None
        case "for_stmt" | "comp_for" | "funcdef" | "classdef" | "del_stmt":
            binds = before in ("for", "def", "class", "del")
        case "with_item" | "except_clause" | "import_as_name" | "dotted_as_name":
            binds = before in ("as", ",")
        case "parameters" | "typedargslist" | "varargslist":
            binds = before != "="
        case "lambdef" | "old_lambdef":
            binds = before == "lambda"
        case other:
            binds = other in ("import_name", "import_from", "import_as_names", "dotted_as_names")
    return parent if binds else None


class Names:
    """Where each variable of a module is assigned, and where it is read."""

    def __init__(self, module: Tree) -> None:
        self.reads: dict[str, list[Tree]] = defaultdict(list)
        self.assignments: dict[str, list[Tree]] = defaultdict(list)
        self._bound: dict[int, set[str]] = {}
        declared_global = []
        for leaf in filter(is_variable, module.leaves()):
            if kind(leaf.parent) == "global_stmt":
                declared_global.append(leaf)
            elif (by := binder(leaf)) is None:
                self.reads[leaf.value].append(leaf)
            else:
                self.assignments[leaf.value].append(leaf)
                self.bound_in(_scope_bound_by(by)).add(leaf.value)
        for leaf in declared_global:
            self.bound_in(scope_of(leaf)).discard(leaf.value)
            self.bound_in(module).add(leaf.value)

    def bound_in(self, scope: Tree) -> set[str]:
        """The names of the variables that belong to this function, class or module."""
        return self._bound.setdefault(id(scope), set())

    def home(self, name: str, at: Tree) -> Tree:
        """The function, class or module whose `name` the node `at` sees. None for a builtin."""
        scope = scope_of(at)
        while name not in self.bound_in(scope):
            if scope.parent is None:
                return None
            while kind(scope := scope_of(scope)) == "classdef":
                pass  # a method does not see the variables of its class
        return scope

    def outlives_its_loop(self, target: Tree) -> bool:
        """Whether the variable of a comprehension or an `except` may be read after its end."""
        name, home = target.value, self.home(target.value, target)
        for read in self.reads[name]:
            setter = _nearest_setter(read)
            if self.home(name, read) is home and (
                setter is None
                or (kind(setter) == "for_stmt" and any(a is setter for a in ancestors(target)))
            ):
                return True
        return False


def _scope_bound_by(by: Tree) -> Tree:
    """The scope in which a `binder` makes its variable. A parameter belongs to its function."""
    if kind(by) in ("parameters", "typedargslist", "varargslist", "lambdef", "old_lambdef"):
        return next(node for node in (by, *ancestors(by)) if kind(node) in SCOPES)
    return scope_of(by)


def _nearest_setter(read: Tree) -> Tree:
    """The innermost loop, comprehension or `except` that holds `read` and sets that variable."""
    child = read
    for parent in ancestors(read):
        clauses = []
        if kind(parent) in ("for_stmt", "comp_for") and child is not parent.children[3]:
            clauses = [(parent, parent.children[1])]
        elif kind(last := parent.children[-1]) == "comp_for" and child is not last:
            clauses = [(n, n.children[1]) for n in last.pre_order() if kind(n) == "comp_for"]
        elif kind(parent) == "try_stmt" and word(child.prev_sibling) == ":":
            clause = child.prev_sibling.prev_sibling
            clauses = [(clause, target) for target in clause.children[3:]]
        for clause, target in clauses:
            if any(leaf.value == read.value for leaf in target.leaves()):
                return clause
        child = parent
    return None
