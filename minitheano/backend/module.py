"""Load generated code, and complete it with the NumPy helpers that it calls."""

import inspect
import itertools
import linecache
import weakref
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from minitheano.graph.op import is_ours
from minitheano.graph.types import Array

_serial_numbers = itertools.count(1)


class Module:
    """`source` defines the function `name`. `objects` are the other globals that it uses."""

    def __init__(self, source: str, name: str, objects: dict[str, Any]) -> None:
        self.source, self.objects = source, objects
        file = f"<minitheano {name} {next(_serial_numbers)}>"
        namespace = {"np": np, **objects}
        exec(compile(source, file, "exec"), namespace)
        # As in Theano's C code, an overflow or a NaN is a value and not a warning.
        self.function: Callable[..., list[Array]] = np.errstate(all="ignore")(namespace.pop(name))
        # Tracebacks and debuggers find the source for as long as the function lives.
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        weakref.finalize(self, linecache.cache.pop, file, None)

    def constants(self) -> dict[str, Any]:
        """The objects that cannot be written out: arrays, and functions that are not ours."""
        return {name: value for name, value in self.objects.items() if not is_kernel(value)}

    def standalone_source(self) -> str:
        kernels = {k: None for value in self.objects.values() for k in _with_callees(value)}
        head = ["import numpy as np"]
        if any("math" in _global_names(kernel.__code__) for kernel in kernels):
            head.insert(0, "import math")
        if given := self.constants():
            head.append(f"# given: {', '.join(given)}")
        renamed = [
            f"{name} = {f.__name__}"
            for name, f in self.objects.items()
            if is_kernel(f) and name != f.__name__
        ]
        return "\n\n".join(["\n".join(head), *map(_plain_source, kernels), *renamed, self.source])


def is_kernel(value: object) -> bool:
    """Whether `value` is one of our own top-level functions, which use nothing but NumPy."""
    return inspect.isfunction(value) and is_ours(value) and value.__qualname__.isidentifier()


def _with_callees(value: Any) -> list[Any]:
    found = [value] if is_kernel(value) else []
    for kernel in found:
        named = (kernel.__globals__.get(name) for name in _global_names(kernel.__code__))
        found += [
            callee for callee in dict.fromkeys(filter(is_kernel, named)) if callee not in found
        ]
    return found


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _plain_source(kernel: Any) -> str:
    """The source without its annotations and docstring, and after the numbers that it uses."""
    import ast  # here, to keep `import minitheano` quick

    tree = ast.parse(inspect.getsource(kernel))
    for part in ast.walk(tree):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.body = part.body[1:] if ast.get_docstring(part) else part.body
    used = {name: kernel.__globals__.get(name) for name in _global_names(kernel.__code__)}
    numbers = [
        f"{name} = {value!r}\n" for name, value in used.items() if type(value) in (int, float)
    ]
    return "".join(numbers) + ast.unparse(tree)
