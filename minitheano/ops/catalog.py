"""Every op that minitheano defines, by name. Pickles and the gradient tests both read this."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from minitheano import ops
from minitheano.graph.op import Op
from minitheano.ops.elementwise import Elementwise


def _definitions() -> Iterator[Elementwise | type[Op]]:
    for module in iter_modules(ops.__path__):
        if module.name == "catalog":
            continue
        for value in vars(import_module(f"{ops.__name__}.{module.name}")).values():
            is_op_class = isinstance(value, type) and issubclass(value, Op)
            if isinstance(value, Elementwise) or (
                is_op_class and isinstance(vars(value).get("name"), str)
            ):
                yield value


# An elementwise op is listed as itself. Any other is listed by its class, which takes parameters.
CATALOG: dict[str, Elementwise | type[Op]] = {str(op.name): op for op in _definitions()}
