"""Every op that minitheano defines, by name. Pickles and the gradient tests both read this."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType

from minitheano import graph, ops, transforms
from minitheano.control import branches
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.op import Op


def ops_in(module: ModuleType) -> Iterator[Elementwise | type[Op]]:
    """The ops in `module`. An elementwise op is an object, and any other op is given as a class."""
    for value in vars(module).values():
        is_op_class = isinstance(value, type) and issubclass(value, Op) and value is not Op
        if isinstance(value, Elementwise) or (is_op_class and "name" in vars(value)):
            yield value


_MODULES = [
    import_module(module.name)
    for package in (graph, transforms, ops)
    for module in walk_packages(package.__path__, f"{package.__name__}.")
]

CATALOG: dict[str, Elementwise | type[Op]] = {
    op.name: op for module in [*_MODULES, branches] for op in ops_in(module)
}
