"""Keep a formula such as log(sigmoid(z)) stable when one half is in a loop and one outside it.

A rule sees one graph at a time, so both halves have to be brought to the same side.

Outwards: the step returns p = sigmoid(z), and log(ps) is taken outside. The loop also offers the
stack of z, so a rule can read ps as sigmoid(zs). A stack that nobody reads is never built.

Inwards: the step takes the log of an entry of ps = sigmoid(zs). The loop is given log(ps) as one
more operand, so that the whole formula is outside. From a loop within a loop, the log moves out
one loop at a time.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from minitheano.compiler.compound import free_copy
from minitheano.compiler.rewrites import stability
from minitheano.compiler.rewrites.engine import Rewriter
from minitheano.compiler.rewrites.match import Matcher
from minitheano.graph.arithmetic import exp, log, neg
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.functions import log1p
from minitheano.ops.elementwise.probes import PartlyRead
from minitheano.ops.nnet.activations import sigmoid

# These apply only to the log of something positive, which is then the exp of their result.
_LOG_RULES = (
    stability.log_of_exp,
    stability.log_of_softmax,
    stability.log_of_sum_of_exp,
    stability.log_of_exp_over_sum,
)

# For the entry x[t] that a step is given, the sequence x. A loop within that step asks for it.
sequence_of: WeakKeyDictionary[Variable, Variable] = WeakKeyDictionary()


def squashed_form(p: Variable) -> tuple[Op, Variable] | None:
    """An elementwise op f and a variable z for which p is f(z), if f loses precision.

    sigmoid(40) rounds to 1, for example, and log(1 - p) can then be had only from z.

    A softmax is the exp of a log-softmax, which unlike the softmax commutes with any indexing.
    """
    if p.owner is None or not p.type.is_float:
        return None
    match = Matcher()
    if z := stability.logit_of(p, match):
        return sigmoid, z
    taking_the_log = Apply(log, [p])
    logs = (rule(taking_the_log, match) for rule in _LOG_RULES)
    return next(((exp, z) for z in logs if z), None)


def with_logs_outside(
    body: Sequence[Variable], *operands: dict[Variable, Variable]
) -> list[Variable]:
    """`body`, reading as new inputs the logs that are stable only outside the loop.

    Each of `operands` maps inner inputs to outer variables, and the new inputs are added to them.
    """

    def lifted(node: Apply, _: Matcher) -> Variable | None:
        match = Matcher()  # the gradient is still to come, so grad_clip(p) must not be read as p
        if node.op not in (log, log1p):
            return None
        q = _taken_from_one(node, match)
        if q is None and node.op is log1p:
            return None
        source, moved = match.behind_moves(q or node.inputs[0])
        if source.owner and isinstance(source.owner.op, PartlyRead):
            (source,) = source.owner.inputs
        for outer in operands:
            form = _form_outside(outer[source]) if source in outer else None
            if form and (q is None or form[0] is sigmoid):
                inner, p = free_copy(source), outer[source]
                outer[inner] = log1p(PartlyRead(-1)(-p)) if q else log(PartlyRead(0)(p))
                return moved(inner)
        return None

    return Rewriter({"log_outside": lifted}, merge=False).rewrite(body)


def _form_outside(p: Variable) -> tuple[Op, Variable] | None:
    """The `squashed_form` of `p`, or of the sequence of an enclosing loop that it comes from."""
    source, _ = Matcher().behind_moves(p)
    return _form_outside(sequence_of[source]) if source in sequence_of else squashed_form(p)


def _taken_from_one(logarithm: Apply, match: Matcher) -> Variable | None:
    """The q for which the node is log(1 - q), or log1p(-q)."""
    (x,) = logarithm.inputs
    minus_q = x if logarithm.op is log1p else match.added_to(x, 1)
    return minus_q and match.argument(minus_q, neg)
