"""Theano's way of working, compiled to NumPy.

    import minitheano as theano
    import minitheano.tensor as T

    x = T.dscalar("x")
    slope = theano.function([x], theano.grad(x**2, x))

To read the source, start at `graph/__init__.py`. That folder is the *small library*, which stands
alone. Everything else, the *full library*, is built around it:

    graph/        variables, ops, `grad` and `function`
    transforms/   its sequel: functions that turn one graph into another

    ops/          more ops
    autodiff/     gradients that avoid overflow and NaN, and checks of gradients
    compiler/     faster code
    control/      loops and branches
    extensions/   the further methods of a variable, such as `x.reshape`
    messages/     errors that point to the user's own line
    pickling/     saving graphs and functions
    cli/          the command `minitheano`

    study/        formulas, pictures, step-by-step explanations and the course
    legacy/       what old Theano programs need

tensor/, gradient.py, ifelse.py, printing.py and optim.py hold the names that a user imports.

study/ and legacy/ are the two *wings*. Either can be deleted, and the rest, the *engine*, still
works.
"""

import os as _os
import sys as _sys
from typing import TYPE_CHECKING

from numpy import asarray as _asarray

from minitheano import extensions  # first, because it fills the seams of graph/  # isort: skip
from minitheano import pickling
from minitheano.autodiff.grad import grad
from minitheano.compiler import function as _compiled
from minitheano.compiler.build import function
from minitheano.compiler.function import Function
from minitheano.compiler.mode import Mode
from minitheano.compiler.replacements import clone
from minitheano.compiler.specs import In, Out, Param
from minitheano.control.loops.arguments import Updates as OrderedUpdates
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.variables import Constant, Variable
from minitheano.messages import errors
from minitheano.messages.missing import searched as _searched
from minitheano.messages.origin import name_scope
from minitheano.messages.public import is_installed, lazily, publish
from minitheano.ops.leaves.shared import shared
from minitheano.ops.linalg.products import dot
from minitheano.settings import change_flags, config

__version__ = "0.1.0"

# These load on first use, and so either wing may be absent: see messages/public.py.
if TYPE_CHECKING:
    from minitheano import gradient, ifelse, optim, printing, tensor
    from minitheano.autodiff.check import check_grad
    from minitheano.autodiff.checkpoint import checkpoint
    from minitheano.autodiff.forward import Lop, Rop
    from minitheano.control.loops.checkpoints import scan_checkpoints
    from minitheano.control.loops.scan import foldl, foldr, map, reduce, scan
    from minitheano.control.loops.vmap import vmap
    from minitheano.legacy.alias import install_as_theano
    from minitheano.legacy.gradients import sparse_grad, subgraph_grad
    from minitheano.legacy.paths import (
        compat,
        compile,
        configparser,
        gof,
        gpuarray,
        misc,
        sandbox,
        scalar,
        scan_module,
        sparse,
        tests,
        updates,
        version,
    )
    from minitheano.legacy.protocol.from_graph import OpFromGraph
    from minitheano.legacy.protocol.op import Apply, Op
    from minitheano.legacy.protocol.ready_made import as_op
    from minitheano.legacy.protocol.stored import restore as _restore_written_op
    from minitheano.study.draw import draw
    from minitheano.study.explain import explain
    from minitheano.study.formula import displayed as _displayed
    from minitheano.study.formula import formula
    from minitheano.study.measure import measure
    from minitheano.study.rewrites import Rewrites as _Rewrites
    from minitheano.study.stages import stages_of as _stages_of
    from minitheano.study.tensorboard import log_graph
    from minitheano.study.text import pp
    from minitheano.study.text import pp as pprint

_sys.modules["minitheano.errors"] = errors  # so that `import minitheano.errors` works

# Where to look for a name that a program has asked of the wrong module.
_searched += ["T", "theano", "T.nnet", "T.nlinalg", "T.slinalg", "T.extra_ops", "T.signal.pool"]
_searched += ["T.nnet.bn", "T.nnet.abstract_conv", "T.shared_randomstreams"]
_searched += ["theano.gradient", "theano.printing", "theano.ifelse"]

# The engine imports neither wing. In four places it calls a function that a wing supplies.
pickling.RESTORERS["protocol"] = lazily(__name__, "_restore_written_op")
_compiled.stages_of = lazily(__name__, "_stages_of")
if is_installed("study"):
    _compiled.display_rewrites = lazily(__name__, "_Rewrites")
    extensions.variables.as_latex = lazily(__name__, "_displayed")

if is_installed("legacy"):
    # Python searches the folders in `__path__` for submodules, such as `minitheano.sandbox`.
    __path__.append(_os.path.join(__path__[0], "legacy", "paths"))
    _searched += ["theano.scan_module", "theano.compile", "theano.gof", "theano.gof.graph"]
    _searched += ["theano.sandbox.rng_mrg"]

publish(__name__)
