"""The table of rules: what each kind of op means as mathematics.

A rule is called as `rule(t, node, *inputs)`. The inputs are the node's variables, and `t` is the
`Simplification` under way: `t[x]` is the term for x, and `t.whole(x)` is that term with all its
axes. The rule returns the term for the node's output, or None if it has nothing to say.

A key of the table is one op or a class of ops. The rule for the op itself is tried first, and then
the rules for its classes. If none of them answers, the node is written as a call.

These are not derivative rules, and they change no graph: they only choose how a node is shown.

    entrywise.py   arithmetic, functions such as exp, `switch` and `ifelse`
    arrays.py      moving axes about, and products and functions of matrices
    indexing.py    x[...], and its gradient
    totals.py      sums, means and norms
    loops.py       `scan`
    jacobians.py   a loop over the rows of a Jacobian, as one matrix
"""

from collections.abc import Callable
from typing import Any

from minitheano.control.branches import IfElse
from minitheano.graph.arithmetic import (
    eq,
    exp,
    maximum,
    neg,
    plus,
    power,
    sub,
    switch,
    times,
    true_div,
)
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.op import Op
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.shapes import DimShuffle, Fill
from minitheano.ops.elementwise.arithmetic import inv, root, sqr
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.linalg.matrices import Cofactors, det, matrix_inverse, solve
from minitheano.ops.linalg.products import MatMul
from minitheano.ops.nnet.activations import LogSoftmax, gap, sigmoid
from minitheano.ops.shapes.broadcasting import Length, Rebroadcast
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.shapes.indexing import SetSubtensor, SurvivingWrites
from minitheano.ops.shapes.reshaping import Flatten, Reshape, SpecifyShape
from minitheano.study.maths.matrices import add_products, dot, inverse
from minitheano.study.maths.rules import arrays, entrywise, indexing, totals
from minitheano.study.maths.terms import ONE
from minitheano.transforms.helpers import Marker

RULES: dict[Any, Callable[..., Any]] = {
    # Arithmetic and functions, entry by entry.
    plus: entrywise.addition,
    **dict.fromkeys([sub, gap], lambda t, node, x, y: add_products(t[x], -t[y])),
    neg: lambda t, node, x: -t[x],
    times: lambda t, node, x, y: None if node.output.dtype == "bool" else t[x] * t[y],
    true_div: lambda t, node, x, y: entrywise.quotient(t[x], t[y]),
    inv: lambda t, node, x: entrywise.quotient(ONE, t[x]),
    sqr: lambda t, node, x: t[x] ** 2,
    power: entrywise.raising,
    sqrt: lambda t, node, x: totals.norm(t[x], 2),
    root: totals.root_of_norm,
    exp: entrywise.exponential,
    sigmoid: lambda t, node, z: entrywise.standard_sigmoid(t[z]),
    **dict.fromkeys([maximum, minimum], lambda t, node, x, y: t[x] if t[x] is t[y] else None),
    eq: entrywise.equality,
    switch: entrywise.switching,
    IfElse: entrywise.branching,
    Elementwise: entrywise.on_numbers,
    # Ops that keep the values, and only repeat, retype or move them.
    **dict.fromkeys([Marker, SpecifyShape, Alloc], lambda t, node, x, *others: t[x]),
    Fill: lambda t, node, model, value: t[value],
    Rebroadcast: lambda t, node, x: t[x] if t[x].is_scalar else None,
    Cast: entrywise.cast,
    DimShuffle: lambda t, node, x: arrays.shuffled(t[x], x.ndim, node.op.order),
    **dict.fromkeys([Reshape, Flatten], arrays.reshaping),
    Op: arrays.any_rearrangement,
    # Indexing.
    Length: lambda t, node, x: indexing.length(t, node),
    Subtensor: indexing.read,
    **dict.fromkeys([IncSubtensor, SetSubtensor], indexing.write),
    SurvivingWrites: indexing.surviving_writes,
    # Sums and matrices.
    **dict.fromkeys([Sum, Mean], totals.total),
    **dict.fromkeys([Softmax, LogSoftmax], arrays.softmax),
    **dict.fromkeys([Dot, MatMul], arrays.matrix_product),
    # These three leave a stack of matrices as it was written.
    matrix_inverse: lambda t, node, a: inverse(t.whole(a)) if a.ndim == 2 else None,
    solve: lambda t, node, a, b: (
        dot(inverse(t.whole(a)), t.whole(b)) if node.output.ndim <= 2 else None
    ),
    det: lambda t, node, a: arrays.determinant(t.whole(a)) if a.ndim == 2 else None,
    Cofactors: arrays.cofactors,
}
