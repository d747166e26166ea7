"""Theano's way of working, compiled to NumPy.

    import minitheano as theano
    import minitheano.tensor as T

    x = T.dscalar("x")
    slope = theano.function([x], theano.grad(x**2, x))

`docs/architecture.md` gives the order in which to read the source.
"""

from typing import TYPE_CHECKING

from minitheano import compile, gof, gradient, methods, pickling, printing, tensor
from minitheano.autodiff.check import check_grad
from minitheano.autodiff.grad import grad
from minitheano.backend.build import function
from minitheano.backend.mode import Mode
from minitheano.backend.replacements import clone
from minitheano.errors import missing_names
from minitheano.graph.origin import name_scope
from minitheano.graph.variables import Constant, Variable
from minitheano.launch.alias import install_as_theano
from minitheano.ops.leaves import shared
from minitheano.ops.products import dot
from minitheano.settings import config
from minitheano.study.draw import draw
from minitheano.study.text import pp
from minitheano.study.text import pp as pprint

__version__ = "0.1.0"

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
