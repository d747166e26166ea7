"""The code that is sure to run when a module runs, as far as its syntax tree can tell."""

import ast
import re
from collections.abc import Iterator
from typing import Any

EXITS = re.compile(r"\b(_?exit|quit|execv\w*)$")  # as in sys.exit and os.execv


def reached(module: ast.Module, is_main: bool = False) -> Iterator[Any]:
    """The nodes outside any branch, loop or `try`, and those of the functions called from there.

    Of `if a: b()` that is `a`, and of `for x in xs: f(x)` it is `xs`.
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
    pending: list[Any] = [*_until_exit(module.body)]
    while pending:
        yield (node := pending.pop(0))
        match node:
            case ast.If(test, body) if is_main and ast.unparse(test) == "__name__ == '__main__'":
                pending[:0] = _until_exit(body)
            case ast.Call(ast.Name(name)) if name in functions:
                pending[:0] = [*node.args, *node.keywords, *_until_exit(functions.pop(name))]
            case ast.ClassDef(bases=bases, body=body):
                pending[:0] = [*bases, *body]
            case ast.BoolOp(values=[first, *_]):
                pending[:0] = [first]
            case _ if parts := [getattr(node, f) for f in ("test", "iter") if f in node._fields]:
                pending[:0] = parts  # a branch, a loop or an `assert`
            case _ if "generators" in node._fields:  # a comprehension
                pending[:0] = node.generators[:1]
            case _ if "body" not in node._fields:  # unlike `def`, `lambda`, `try` and `with`
                pending[:0] = ast.iter_child_nodes(node)


def _until_exit(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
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
    """Each name that the module may give a meaning, in any scope. `import *` gives "*".

    Attributes and strings count, for `builtins.xrange = range` and `sys.modules["cPickle"] = ...`.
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
