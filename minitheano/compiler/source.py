"""Complete generated code with the NumPy helpers that it calls, so that it can run alone."""

import ast
import dis
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from minitheano.compiler.names import Names, is_printable


def constants(names: Names) -> dict[str, Any]:
    """The objects that cannot be written out: arrays, and the functions of a user's own ops."""
    kernels = _kernels(names)
    return {name: value for name, value in names.objects.items() if name not in kernels}


def standalone_source(source: str, names: Names) -> str:
    """`source`, after its imports and the source of each helper."""
    called = _kernels(names)
    kernels = {callee: None for kernel in called.values() for callee in _with_callees(kernel)}
    head = ["import numpy as np"]
    if any("math" in _global_names(kernel.__code__) for kernel in kernels):
        head.insert(0, "import math")
    if given := constants(names):
        head.append(f"# given: {', '.join(given)}")
    renamed = [f"{name} = {f.__name__}" for name, f in called.items() if name != f.__name__]
    return "\n\n".join(["\n".join(head), *map(_plain_source, kernels), *renamed, source])


def _kernels(names: Names) -> dict[str, Any]:
    return {name: kernel for kernel, name in names.chosen.items() if kernel in names.kernels}


def _with_callees(kernel: Any) -> list[Any]:
    found = [kernel]
    for caller in found:
        named = (caller.__globals__.get(name) for name in _global_names(caller.__code__))
        found += [f for f in dict.fromkeys(filter(is_printable, named)) if f not in found]
    return found


def _global_names(code: CodeType) -> Iterator[str]:
    """The globals that `code` reads. `co_names` would also have attributes, such as `x.sum`."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _plain_source(kernel: Any) -> str:
    """The source without its annotations and docstring, and after the numbers that it uses."""
    tree = ast.parse(inspect.getsource(kernel))
    for part in ast.walk(tree):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.body = part.body[1:] if ast.get_docstring(part) else part.body
        if isinstance(body := getattr(part, "body", None), list):
            body[:] = [_without_annotation(statement) for statement in body]
    used = {name: kernel.__globals__.get(name) for name in _global_names(kernel.__code__)}
    numbers = [
        f"{name} = {value!r}\n" for name, value in used.items() if type(value) in (int, float)
    ]
    return "".join(numbers) + ast.unparse(tree)


def _without_annotation(statement: ast.stmt) -> ast.stmt:
    """`x: Any = 1` becomes `x = 1`."""
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return ast.copy_location(ast.Assign([statement.target], statement.value), statement)
    return statement
