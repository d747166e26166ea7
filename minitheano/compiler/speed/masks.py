"""A quicker `switch(c, x, 0)`, which occurs in many gradients, such as that of maximum(x, 0)."""

from itertools import permutations

import numpy as np

from minitheano.compiler.rewrites.match import Matcher, is_zero
from minitheano.graph.arithmetic import switch
from minitheano.graph.elementwise import flat
from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.traits import TrustedElementwise


def keep_where(mask: Array, x: Array) -> Array:
    """np.where(mask, x, 0), several times faster. It multiplies the bits, so NaN * 0 is 0 too."""
    if x.size < 512:
        return np.where(mask, x, x.dtype.type(0))
    return (x.view(f"i{x.itemsize}") * mask).view(x.dtype)


_keep_where = TrustedElementwise("keep_where", keep_where, flat)


def mask_by_bits(node: Apply, match: Matcher) -> Variable | None:
    """switch(c, x, 0), which every rectifier's gradient has, without a jump for each entry."""
    if node.op is not switch or node.inputs[0].dtype != "bool" or not node.output.type.is_float:
        return None
    condition, if_true, if_false = node.inputs
    for kept, other in permutations([if_true, if_false]):
        if is_zero(other) and kept.ndim > 0 and kept.dtype == node.output.dtype:
            return Apply(_keep_where, [condition if kept is if_true else ~condition, kept]).output
    return None
