"""Stage 15: batching with vmap."""

from contextlib import suppress

from graph import softmax
from own_ops import LogSoftmax
from per_example import per_example_gradients
from tools import M, U, blame, deep, gives, m, u, v, value
from transforms import vmap
from transforms.batching import NoRule

# In each function, x is a row of m and y is an entry of u. v is the same for all the examples.
CASES = {
    "An output may be an example itself, whose batch is in self.new.": lambda x, y: x,
    "An output may be a leaf that is not in self.new, and stays as it is.": lambda x, y: v,
    "Each node works on what its inputs have become.": lambda x, y: deep(x),
    "A node with no batch among its operands needs no rule.": lambda x, y: -v,
    "One batch among a node's operands is enough to need the rule.": lambda x, y: m @ x,
    "A batch of numbers must be padded to meet a batch of vectors.": lambda x, y: y * x,
    "Pad each batch to the axes of the output, and pad only batches.": lambda x, y: m - x,
    "A rule serves the subclasses of its key too, as that of Reduction serves Sum. The op's axes "
    "stay a tuple, and each is one further back in the batch.": lambda x, y: (m * x).sum(),
    "Change the op's axes, and keep its other fields.": lambda x, y: x.sum(keepdims=True),
    "along_axes serves softmax too. Keep the class of the op.": lambda x, y: softmax(x),
    "x.shape becomes a new variable that is no batch: ask is_batch. A node on no batch must still "
    "be rebuilt on its operands.": lambda x, y: y / x.shape[0],
}


def test_vmap_agrees_with_a_loop():
    for hint, fn in CASES.items():
        with blame((LookupError, TypeError, ValueError, NoRule), hint):
            assert gives(vmap(fn)(m, u), value([fn(m[k], u[k]) for k in range(3)])), hint


def test_no_rule():
    hint = "If no rule fits a node, or its rule returns None, it must go to self.without_a_rule."
    for fn in (LogSoftmax((0,)), lambda x: x[x > 1]):
        with blame((AttributeError, KeyError, TypeError), hint), suppress(NoRule):
            vmap(fn)(m)
            raise AssertionError(hint)


def test_per_example_gradients():
    assert gives(per_example_gradients(lambda x, y: x @ v * y, v, m, u), (U * M.T).T), (
        "There must be one gradient by w for each example. Take the gradient inside the function "
        "that you batch: the gradient of a batch's total is only their sum."
    )
