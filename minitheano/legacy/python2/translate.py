"""Translate Python 2 source into Python 3 text, or into code that is ready to run.

The code carries the line numbers of the original file, so a traceback shows the user's own lines.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType

from . import expressions, statements
from .trees import Names, Tree, decode, future_features, kind, parse_source, plain
from .writer import Writer, without_marks

RULES = statements.RULES | expressions.RULES


def _read(source: bytes, filename: str, future: Iterable[str] = ()) -> tuple[Tree, Writer]:
    """The syntax tree of the source, and a writer that is ready to translate it."""
    text, encoding = decode(source)
    features = future_features(text) | set(future)
    tree = parse_source(text, filename, "print_function" in features)
    has_unknown_names = bool(re.search(r"\bimport\s*\*|\bexecfile\b", text))
    return tree, Writer(RULES, Names(tree), features, encoding, has_unknown_names)


@lru_cache(maxsize=256)  # `detect.py` translates a file to judge it, shortly before it is run
def translate(source: bytes, file: Path) -> tuple[str, list[int]]:
    """A module as Python 3 text, and for each of its lines the number of the original line."""
    tree, writer = _read(source, str(file))
    writer.file = file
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
    """Whether the statement must stay above `import _py2`: a docstring or a __future__ import."""
    first = next(statement.leaves())
    is_docstring = kind(first) == "STRING" and statement.prev_sibling is None
    return is_docstring or plain(statement).startswith("from__future__")


def compile_module(source: bytes, file: Path) -> CodeType:
    return _compile(*translate(source, file), str(file), "exec")


@lru_cache(maxsize=256)
def compile_text(
    source: bytes, filename: str, mode: str, future: Sequence[str], taken: Sequence[str]
) -> CodeType:
    """Code for `exec` or `eval`. `taken` lists the builtins that the caller has redefined."""
    if b"import _py2" in source.splitlines():  # `convert` has translated this file already
        return compile(source, filename, mode, dont_inherit=True)
    tree, writer = _read(source.strip() if mode == "eval" else source, filename, future)
    # An import statement would add the name `_py2` to the variables of the caller.
    writer.runtime, writer.taken = "__import__('_py2')", taken
    return _compile(*without_marks(writer.rest([tree])), filename, mode)


def _compile(text: str, origins: list[int], filename: str, mode: str) -> CodeType:
    """Compile translated text. Line k of the text came from the original line `origins[k - 1]`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python 2 did not warn about "\d" or `x is 1`
        try:
            tree = ast.parse(text, "<translation>", mode)
        except SyntaxError as error:
            line = origins[min(error.lineno or 1, len(origins)) - 1]
            raise SyntaxError(error.msg, (filename, line, None, None)) from None
        for node in ast.walk(tree):
            if line := getattr(node, "lineno", 0):
                line = origins[min(line, len(origins)) - 1]
                # Translation has moved the columns. With -1, a traceback underlines nothing.
                vars(node).update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)
        return compile(tree, filename, mode, dont_inherit=True)  # type: ignore[call-overload]
