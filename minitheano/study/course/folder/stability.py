"""A rewrite rule that keeps a cross-entropy finite, and the pass that applies it."""

from graph import log
from graph.probabilities import Softmax
from own_ops import LogSoftmax
from transforms import Rewriter


def log_of_softmax(node, match):
    """For a node that computes log(softmax(z)), an equal variable that is stable. Else None."""
    if node.op is log and (inner := match.made_by(node.inputs[0], Softmax)):
        return LogSoftmax(inner.op.axes)(*inner.inputs)
    return None


def stabilized(cost):
    """`cost`, merged and with the rule applied. Take the gradient of the result."""
    return Rewriter({"log_of_softmax": log_of_softmax}).rewrite([cost])[0]
