"""Theano's way of working, compiled to NumPy.

    import minitheano as theano
    import minitheano.tensor as T

    x = T.dscalar("x")
    slope = theano.function([x], theano.grad(x**2, x))

`docs/architecture.md` gives the order in which to read the source.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numpy import asarray as _asarray

from minitheano import (
    compat,
    compile,
    configparser,
    gof,
    gradient,
    ifelse,
    methods,
    pickling,
    previews,
    printing,
    sandbox,
    scalar,
    scan_module,
    tensor,
)
from minitheano.autodiff.check import check_grad
from minitheano.autodiff.forward import Lop, Rop
from minitheano.autodiff.grad import grad
from minitheano.backend.build import function
from minitheano.backend.function import Function
from minitheano.backend.mode import Mode
from minitheano.backend.replacements import clone
from minitheano.backend.specs import In, Out, Param
from minitheano.errors import missing_name
from minitheano.graph.node import Apply
from minitheano.graph.origin import name_scope
from minitheano.graph.variables import Constant, Variable
from minitheano.launch.alias import install_as_theano
from minitheano.loops.arguments import Updates as OrderedUpdates
from minitheano.loops.folds import foldl, foldr, map, reduce
from minitheano.loops.scan import scan
from minitheano.ops.elementwise import Elementwise
from minitheano.ops.leaves import shared
from minitheano.ops.products import dot
from minitheano.settings import change_flags, config
from minitheano.study.draw import draw
from minitheano.study.text import pp
from minitheano.study.text import pp as pprint

__version__ = "0.1.0"

# These load when they are first used, which keeps `import minitheano` quick.
_ON_DEMAND = {
    "explain": "minitheano.study.explain",
    "formula": "minitheano.study.formula",
    "log_graph": "minitheano.study.tensorboard",
    "optim": "minitheano.optim",
}

if TYPE_CHECKING:
    from minitheano import optim
    from minitheano.study.explain import explain
    from minitheano.study.formula import formula
    from minitheano.study.tensorboard import log_graph
else:

    def __getattr__(name):
        if name not in _ON_DEMAND:
            raise missing_name(__name__, name, __dir__())
        module = import_module(_ON_DEMAND[name])
        return getattr(module, name, module)

    def __dir__():
        return [*globals(), *_ON_DEMAND]


def _with_formulas(rewrites: Any) -> Any:
    return import_module("minitheano.study.rewrites").Rewrites(rewrites)


Function.present_rewrites = _with_formulas
