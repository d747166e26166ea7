"""`f.source`: the generated code, as a text that a user can copy and run without minitheano.

The generated code calls some helpers of ours, which are called *kernels*. This file puts their
source in front of that code, so that the whole text imports nothing of ours. Constant arrays are
not written out: the text only names them, and `f.constants` has their values.
"""

import ast
import dis
import inspect
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any

from minitheano.compiler.names import Names, is_printable


def constants(names: Names) -> dict[str, Any]:
    """The objects that cannot be written out: arrays, and the functions of a user's own ops."""
    return {name: value for name, value in names.objects.items() if name not in names.kernels}


def standalone_source(source: str, names: Names) -> str:
    """`source`, with its imports and the source of each kernel put in front of it."""
    reads: dict[Any, dict[str, Any]] = {}  # the globals that each kernel reads, by name
    for kernel in names.kernels.values():
        found = [kernel]
        for f in found:  # the list grows, since a kernel may call other kernels
            if is_printable(f) and f not in reads:
                reads[f] = {name: f.__globals__.get(name) for name in _global_names(f.__code__)}
                found += reads[f].values()
    head = ["import numpy as np"]
    if any("math" in read for read in reads.values()):
        head.insert(0, "import math")
    if given := constants(names):
        head.append(f"# given: {', '.join(given)}")
    renamed = [f"{name} = {f.__name__}" for name, f in names.kernels.items() if name != f.__name__]
    kernels = map(_plain_source, reads, reads.values())
    return "\n\n".join(["\n".join(head), *kernels, *renamed, source])


def _global_names(code: CodeType) -> Iterator[str]:
    """The globals that `code` reads. `co_names` would also have attributes, such as `x.sum`."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):  # an inner function, or a comprehension
            yield from _global_names(instruction.argval)


def _plain_source(kernel: Any, reads: dict[str, Any]) -> str:
    """The global numbers that the kernel reads, and its source without annotations or docstring."""
    tree = ast.parse(inspect.getsource(kernel))
    for part in ast.walk(tree):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            if ast.get_docstring(part):
                del part.body[0]
    text = re.sub(r"(?m)^( +\w+): .+? = ", r"\1 = ", ast.unparse(tree))  # x: Any = 1  ->  x = 1
    numbers = [f"{name} = {x!r}\n" for name, x in reads.items() if type(x) in (int, float)]
    return "".join(numbers) + text
