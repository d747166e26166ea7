"""Python 2 source as Python 3 source, and as code that reports the lines of the original."""

import ast
import re
import warnings
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from types import CodeType

from . import expressions, statements
from .trees import Names, Tree, decode, future_features, kind, parse_source, plain
from .writer import Writer, without_marks

RULES = statements.RULES | expressions.RULES


@lru_cache(maxsize=256)  # a file is often translated to judge it, and then to run it
def translate(source: bytes, file: Path) -> tuple[str, list[int]]:
    """A module in Python 3, and for each of its lines the number of the original line."""
    text, encoding = decode(source)
    features = future_features(text)
    tree = parse_source(text, str(file), "print_function" in features)
    writer = Writer(RULES, Names(tree), features, encoding, file)
    writer.has_unknown_names = bool(re.search(r"\bimport\s*\*|\bexecfile\b", text))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about escapes such as "\d"
        parts = [writer.rest([statement]) for statement in tree.children]
    if any("_py2." in part for part in parts):
        first = next(k for k, statement in enumerate(tree.children) if not _must_lead(statement))
        comments = tree.children[first].prefix
        parts[first] = f"{comments}import _py2\n{parts[first].removeprefix(comments)}"
    # The result is UTF-8. Only comments can still hold bytes that are not.
    result = re.sub("[\udc80-\udcff]", "\ufffd", "".join(parts))
    result = re.sub(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+", r"\1utf-8", result)
    return without_marks(result)


def _must_lead(statement: Tree) -> bool:
    """Nothing may come before a docstring or an import from __future__."""
    first = next(statement.leaves())
    is_docstring = kind(first) == "STRING" and statement.prev_sibling is None
    return is_docstring or plain(statement).startswith("from__future__")


def compile_module(source: bytes, file: Path, prologue: str = "") -> CodeType:
    """`prologue` is a Python 3 statement to run before the module's own statements."""
    text, origins = translate(source, file)
    return _compile(text, origins, str(file), "exec", prologue)


def compile_text(
    text: str, filename: str, mode: str, future: Iterable[str], taken: Iterable[str]
) -> CodeType:
    """Code for `exec` or `eval`. It adds no name to their namespaces, which hold those `taken`."""
    features = future_features(text) | set(future)
    tree = parse_source(text, filename, "print_function" in features)
    writer = Writer(RULES, Names(tree), features, runtime="__import__('_py2')")
    writer.has_unknown_names = bool(re.search(r"\bimport\s*\*", text))
    writer.taken = set(taken)
    return _compile(*without_marks(writer.rest([tree])), filename, mode)


def _compile(
    text: str, origins: list[int], filename: str, mode: str, prologue: str = ""
) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python 2 had no quarrel with "\d" or `x is 1`
        try:
            tree = ast.parse(text, "<translation>", mode)
        except SyntaxError as error:
            line = origins[min(error.lineno or 1, len(origins)) - 1]
            raise SyntaxError(error.msg, (filename, line, None, None)) from None
        if prologue and isinstance(tree, ast.Module):
            # An import from __future__ must come first, and has done its work by now.
            tree.body = [s for s in tree.body if getattr(s, "module", "") != "__future__"]
            tree.body.insert(ast.get_docstring(tree) is not None, ast.parse(prologue).body[0])
        for node in ast.walk(tree):
            if line := getattr(node, "lineno", 0):
                line = origins[min(line, len(origins)) - 1]
                # Columns have moved, so a traceback underlines nothing.
                vars(node).update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)
        return compile(tree, filename, mode, dont_inherit=True)  # type: ignore[call-overload]
