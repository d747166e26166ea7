"""Every op that minitheano defines, by name. Pickles and the gradient tests both read this."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from minitheano import ops
from minitheano.graph.op import Op
from minitheano.ops.elementwise import Elementwise


def ops_in(module: ModuleType) -> Iterator[Elementwise | type[Op]]:
    """An elementwise op is listed as itself, and any other by its class, which takes parameters."""
    for value in vars(module).values():
        is_op_class = isinstance(value, type) and issubclass(value, Op) and value is not Op
        if isinstance(value, Elementwise) or (is_op_class and "name" in vars(value)):
            yield value


_FAMILIES = [module.name for module in iter_modules(ops.__path__) if module.name != "catalog"]

CATALOG: dict[str, Elementwise | type[Op]] = {
    op.name: op for family in _FAMILIES for op in ops_in(import_module(f"{ops.__name__}.{family}"))
}
