"""Stage 13: rewriting."""

from graph import exp, log, scalar, softmax, tanh
from graph.probabilities import Softmax
from stability import stabilized
from tools import deep, gives, m, ops, value, x, y, z
from transforms import Rewriter

RULES = {
    "log to tanh": lambda node, match: tanh(*node.inputs) if node.op is log else None,
    "exp to log": lambda node, match: log(*node.inputs) if node.op is exp else None,
    "too late": lambda node, match: x if node.op is log else None,
    "on a tanh": lambda node, match: y if match.made_by(node.inputs[-1], tanh) else None,
}


def rewritten(*outputs, merge=True):
    """The names of the ops that are left."""
    return ops(*Rewriter(RULES, merge).rewrite([*outputs, z]))


def test_merging():
    """Return a list with the final form of each output, even of a leaf."""
    assert rewritten(m.sum() + m.sum()) == "sum add", (
        "m.sum() + m.sum() must become one sum and one add, with the add rebuilt on the merged "
        "sum. The two sums have equal ops, although these are two objects."
    )
    assert rewritten(deep(x), deep(x)).count("neg") == 1500, (
        "Twins above twins are not merged. Know a node by the final forms of its inputs."
    )
    assert rewritten(2 * x, 2 * x) == "mul", "Let final_form merge the equal constants."
    different = rewritten(x - y, y - x, x - scalar("y"), m.sum(0), m.sum(1))
    assert different == "sub sub sub sum sum", (
        "Different nodes were merged. Compare the ops, parameters and all, and the inputs in "
        "their order. Do not go by names, which two things may share."
    )
    assert rewritten(-x, -x, merge=False) == "neg neg", "Merge only if self.merge is true."


def test_rules():
    assert rewritten(log(x) - y) == "tanh sub", (
        "The first rule that gives a replacement must win, and the nodes above must use it."
    )
    assert rewritten(exp(x)) == "tanh", (
        "Every rule must be tried, and what a rule builds may suit another. See Rewriter.replace."
    )
    assert not rewritten(-log(x)), (
        "A rule must see the node on the final forms of its inputs, and not the original node."
    )


def test_log_of_softmax():
    """log_of_softmax meets all nodes. An operand may be a leaf, which has no owner."""
    for other in (log(m), log(exp(m)), exp(softmax(m))):
        assert stabilized(other) is other, f"The rule must not change: {ops(other)}."
    p = Softmax((0,))(m)
    assert ops(stabilized(log(p))) == "log_softmax", "log(softmax(m)) must be one LogSoftmax of m."
    assert gives(stabilized(log(p)), value(log(p))), "Keep the softmax's axes."
