"""Theano's `scan_module` package. Most definitions are in `minitheano.control`."""

from minitheano.compiler.replacements import clone
from minitheano.control.loops.arguments import until
from minitheano.control.loops.scan import foldl, foldr, map, reduce
from minitheano.legacy.queries import equal_computations
from minitheano.messages.public import publish_package

from . import scan_op, scan_utils
from .scan import scan  # the function takes the name of its module

publish_package(__name__)
