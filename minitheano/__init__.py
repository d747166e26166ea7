"""Theano's way of working, compiled to NumPy.

    import minitheano as theano
    import minitheano.tensor as T

    x = T.dscalar("x")
    slope = theano.function([x], theano.grad(x**2, x))

To read the source, start at `graph/__init__.py`. All else is built around that folder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numpy import asarray as _asarray

from minitheano import extensions, pickling
from minitheano.autodiff.grad import grad
from minitheano.compiler.build import function
from minitheano.compiler.function import Function
from minitheano.compiler.mode import Mode
from minitheano.compiler.replacements import clone
from minitheano.compiler.specs import In, Out, Param
from minitheano.control.loops.arguments import Updates as OrderedUpdates
from minitheano.errors import missing_name, public_names
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.variables import Constant, Variable
from minitheano.legacy.alias import install_as_theano
from minitheano.messages.origin import name_scope
from minitheano.ops.leaves.shared import shared
from minitheano.ops.linalg.products import dot
from minitheano.settings import change_flags, config

__version__ = "0.1.0"

# The rest loads when it is first used, which keeps `import minitheano` quick.
if TYPE_CHECKING:
    from minitheano import (
        compat,
        compile,
        configparser,
        gof,
        gpuarray,
        gradient,
        ifelse,
        misc,
        optim,
        printing,
        sandbox,
        scalar,
        scan_module,
        sparse,
        tensor,
        tests,
        updates,
        version,
    )
    from minitheano.autodiff.check import check_grad
    from minitheano.autodiff.forward import Lop, Rop
    from minitheano.control.loops.checkpoints import scan_checkpoints
    from minitheano.control.loops.folds import foldl, foldr, map, reduce
    from minitheano.control.loops.scan import scan
    from minitheano.legacy.gradients import sparse_grad, subgraph_grad
    from minitheano.legacy.protocol.from_graph import OpFromGraph
    from minitheano.legacy.protocol.op import Apply, Op
    from minitheano.legacy.protocol.ready_made import as_op
    from minitheano.printing import pp, pprint
    from minitheano.study.draw import draw
    from minitheano.study.explain import explain
    from minitheano.study.formula import formula
    from minitheano.study.tensorboard import log_graph
else:
    _MODULES = "compat compile configparser gof gradient ifelse optim printing sandbox scalar"
    _HOMES = {
        **{
            name: name
            for name in [*_MODULES.split(), "gpuarray", "sparse", "misc", "scan_module", "tensor"]
        },
        "tests": "tests",
        "updates": "updates",
        "version": "version",
        **dict.fromkeys(["Lop", "Rop"], "autodiff.forward"),
        **dict.fromkeys(["foldl", "foldr", "map", "reduce"], "control.loops.folds"),
        **dict.fromkeys(["pp", "pprint"], "printing"),
        **dict.fromkeys(["Apply", "Op"], "legacy.protocol.op"),
        **dict.fromkeys(["sparse_grad", "subgraph_grad"], "legacy.gradients"),
        "OpFromGraph": "legacy.protocol.from_graph",
        "as_op": "legacy.protocol.ready_made",
        "scan_checkpoints": "control.loops.checkpoints",
        "check_grad": "autodiff.check",
        "scan": "control.loops.scan",
        "draw": "study.draw",
        "explain": "study.explain",
        "formula": "study.formula",
        "log_graph": "study.tensorboard",
    }
    __all__ = public_names([*globals(), *_HOMES])

    def __getattr__(name):
        if name not in _HOMES:
            raise missing_name(__name__, name, __all__)
        module = import_module(f"{__name__}.{_HOMES[name]}")
        return module if _HOMES[name] == name else getattr(module, name)

    def __dir__():
        return __all__
