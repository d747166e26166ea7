"""Keep a formula such as log(sigmoid(z)) stable when it crosses the edge of a loop.

A rewrite rule replaces log(sigmoid(z)) by a formula that cannot overflow. But a rule sees only one
graph, and a loop's body is a graph of its own. If the sigmoid is inside the loop and the log is
outside, or the other way round, the two must first be brought to the same side.

The sigmoid is inside: the step returns p = sigmoid(z), and the program takes the log of ps, the
array of the p of every step. The loop then also returns zs, the array of every z, and tells the
rules that ps equals sigmoid(zs). That costs nothing if no rule uses it, because an output that
nothing reads is never built.

The log is inside: the step takes the log of an entry of the sequence ps = sigmoid(zs). The loop is
then given log(ps) as one more sequence, so that the whole formula is outside. In nested loops, the
log moves out through one loop at a time.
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
from minitheano.ops.traits import made_from

# If one of these rules rewrites log(p) to z, then p is positive and equals exp(z).
_LOG_RULES = (
    stability.log_of_exp,
    stability.log_of_softmax,
    stability.log_of_sum_of_exp,
    stability.log_of_exp_over_sum,
)

# Maps the entry x[t] that a step receives to the whole sequence x. A loop nested in that step looks
# here to learn whether its own operand comes from a sigmoid further out.
sequence_of: WeakKeyDictionary[Variable, Variable] = WeakKeyDictionary()


def squashed_form(p: Variable) -> tuple[Op, Variable] | None:
    """A pair (f, z) such that p equals f(z), where f is `sigmoid` or `exp`. None if there is none.

    These two functions *squash* many values of z into the same float. sigmoid(40) rounds to 1, for
    example, so log(1 - p) can be computed accurately only from z.

    A softmax is given as the `exp` of a log-softmax. `exp` works entry by entry, so the pair
    remains true when p is indexed or reshaped, which would not hold for the softmax itself.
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
    """`body`, with a new input in place of each log that is stable only outside the loop.

    Each dict in `operands` maps inputs of the body to the variables outside that feed them. The new
    inputs are added to those dicts: for log(p), the dict {p: ps} gains the entry {new: log(ps)}.
    """

    def lifted(node: Apply, _: Matcher) -> Variable | None:
        # The rewriter's own matcher cares only for values, so it reads grad_clip(p) as p. This body
        # may yet be differentiated, and must keep the clipping. So we use a plain matcher.
        match = Matcher()
        if node.op not in (log, log1p):
            return None
        q = _subtracted_from_one(node, match)
        if q is None and node.op is log1p:
            return None
        # `source` is the operand before any reshaping or indexing, and `moved` repeats those.
        source, moved = match.behind_moves(q or node.inputs[0])
        if operands_read := made_from(source, PartlyRead):
            (source,) = operands_read
        for outer in operands:
            form = _form_outside(outer[source]) if source in outer else None
            if form and (q is None or form[0] is sigmoid):
                inner, p = free_copy(source), outer[source]
                # The log of every entry is now taken, even of entries that no step reads.
                # `PartlyRead` keeps those entries from putting a NaN in the gradient.
                outer[inner] = log1p(PartlyRead(-1)(-p)) if q else log(PartlyRead(0)(p))
                return moved(inner)
        return None

    return Rewriter({"log_outside": lifted}, merge=False).rewrite(body)


def _form_outside(p: Variable) -> tuple[Op, Variable] | None:
    """The `squashed_form` of `p`, or of the sequence of an enclosing loop that it comes from."""
    source, _ = Matcher().behind_moves(p)
    return _form_outside(sequence_of[source]) if source in sequence_of else squashed_form(p)


def _subtracted_from_one(logarithm: Apply, match: Matcher) -> Variable | None:
    """The q for which `logarithm` is log(1 - q) or log1p(-q). None if it has neither form."""
    (x,) = logarithm.inputs
    minus_q = x if logarithm.op is log1p else match.added_to(x, 1)
    return minus_q and match.argument(minus_q, neg)
