"""Find the code that is sure to run when a module runs, by reading its syntax tree.

`detect.py` needs this. A use of `xrange` proves that a program cannot be Python 3 only if the
program is sure to get there.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

EXITS = re.compile(r"\b(_?exit|quit|execv\w*)$")  # as in sys.exit and os.execv


def reached(module: ast.Module, is_main: bool = False) -> Iterator[Any]:
    """The nodes outside any branch, loop or `try`, and those of the functions called from there.

    Of `if a: b()` only `a` is sure to run, and of `for x in xs: f(x)` only `xs`. In the script
    itself (`is_main`), the block under `if __name__ == "__main__":` is sure to run too.
    """
    defined = list(defined_names(module))
    functions = {
        node.name: node.body
        for node in module.body
        if isinstance(node, ast.FunctionDef)
        and defined.count(node.name) == 1
        and not node.decorator_list
        and ast.Yield not in map(type, ast.walk(node))  # calling a generator runs none of it
    }

    def parts(node: Any) -> Iterable[Any]:
        """The nodes that are sure to run if `node` does."""
        match node:
            case ast.If(test, body) if is_main and ast.unparse(test) == "__name__ == '__main__'":
                return _until_exit(body)
            case ast.Call(ast.Name(name), values, named) if name in functions:
                return [*values, *named, *_until_exit(functions.pop(name))]
            case ast.BoolOp(values=[first, *_]) | ast.AST(generators=[first, *_]):  # type: ignore[misc]
                return [first]  # of `a or b`, or of a comprehension
            case ast.AST(test=first) | ast.AST(iter=first):  # type: ignore[misc]
                return [first]  # of a branch, a loop or an `assert`
            case ast.AST(body=_) if not isinstance(node, ast.ClassDef):  # type: ignore[misc]
                return []  # `def`, `lambda`, `try` and `with`
        return ast.iter_child_nodes(node)

    pending: list[Any] = [*_until_exit(module.body)]
    while pending:
        yield (node := pending.pop(0))
        pending[:0] = parts(node)


def _until_exit(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements up to the first that may return, raise or exit. Later ones may never run."""
    for statement in statements:
        yield statement
        is_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
        if not is_definition and any(map(_may_leave, ast.walk(statement))):
            return


def _may_leave(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return bool(EXITS.search(ast.unparse(node.func)))
    return isinstance(node, (ast.Return, ast.Raise))


def defined_names(module: ast.Module) -> Iterator[str]:
    """Each name that the module may define, in any scope. `import *` gives the name "*".

    Attributes and keys count too, as in `builtins.xrange = range` or `sys.modules["cPickle"] = m`.
    """
    for node in ast.walk(module):
        match node:
            case ast.ImportFrom(names=aliases):
                yield from (alias.name for alias in aliases if not alias.asname)
            case (
                ast.Name(name, ast.Store())
                | ast.Attribute(_, name, ast.Store())
                | ast.arg(name)
                | ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.alias(asname=str(name))
                | ast.Subscript(_, ast.Constant(str(name)), ast.Store())
                | ast.Call(ast.Name("setattr"), [_, ast.Constant(str(name)), _])
            ):
                yield name
