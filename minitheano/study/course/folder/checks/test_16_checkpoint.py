"""Stage 16: trading time for memory."""

from graph import exp, grad, softmax, tanh
from memory import deep_gradient, most_alive
from tools import gives, ops, value
from tools import v as x
from transforms import checkpoint, recomputed


def test_most_alive():
    e = exp(x)
    a = e * e
    assert most_alive([e]) == 1, "exp(x) needs 1 value: the result counts, and a leaf does not."
    assert most_alive([-tanh(-a)]) == 2, (
        "A chain needs 2 values: a node's operand and its result. Earlier values are dead."
    )
    assert most_alive([-(a + tanh(-a))]) == 3, (
        "A value lives until its last reader has run, and dies only once, even in e * e. Return "
        "the peak, and not the final count."
    )
    assert most_alive([a, -tanh(a)]) == 3, "An output stays alive, even after its last reader."


def test_one_block():
    """recomputed gives a list with a variable for each output, even for one that is a leaf."""
    old = deep_gradient(x, 1, 3)
    new, _ = recomputed([old, x])
    assert gives(new, value(old)), "recomputed must not change any value."
    assert "checkpoint" not in ops(new), "Each mark must give way to its first operand."
    assert ops(new).count("tanh") == 6, (
        "A block of 3 layers must be there twice: the first copy leads to the mark, and the nodes "
        "outside the block read the second, which is built on second copies all the way down, to a "
        "Recompute."
    )


def test_a_block_inside_a_block():
    inner = checkpoint(lambda h, k: tanh(h) * exp(h * k))
    old = grad(checkpoint(lambda h: exp(inner(h * x, h)))(-x).sum(), x)
    (new,) = recomputed([old])
    assert "checkpoint" not in ops(new), "Repeat the pass, until no inner block is left either."
    assert gives(new, value(old)), "A block may read variables from outside it."
    assert ops(new).count("tanh") > 2, (
        "The inner block is not recomputed. Keep its marks until the pass that is for that block."
    )
    assert ops(*recomputed([old], lambda node: False)).count("tanh") == 1, (
        "Obey may_repeat, in the inner blocks too."
    )
    assert ops(*recomputed([grad(inner(x, -x).sum(), x)])).count("recompute") == 2, (
        "The second copy starts at a Recompute of each argument. An argument that the block reads "
        "twice must still get only one Recompute."
    )


def test_the_saving():
    outputs = recomputed([deep_gradient(x, 8, 8, softmax)])
    assert most_alive(outputs) < 30, (
        f"8 blocks of 8 layers keep {most_alive(outputs)} values alive, and should keep under 30. "
        "Each block needs a turn of its own, the last block first. A Recompute reads the first "
        "copy of its argument, and not the old graph. And most_alive must follow the order of "
        "in_turn."
    )
