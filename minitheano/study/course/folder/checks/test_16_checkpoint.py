"""Stage 16: trading time for memory."""

from graph import exp, grad, softmax, tanh
from memory import deep_gradient, most_alive
from tools import gives, ops, value
from tools import v as x
from transforms import checkpoint, recomputed


def test_most_alive():
    a = exp(x)
    assert most_alive([a]) == 1, "exp(x) needs 1 value: the result counts, and a leaf does not."
    assert most_alive([-tanh(-a)]) == 2, (
        "A chain needs 2 values: a node's operand and its result. Earlier values are dead."
    )
    assert most_alive([-(a + tanh(-a))]) == 3, (
        "A value lives until its last reader has run. Return the peak, and not the final count."
    )
    assert most_alive([a, -tanh(a)]) == 3, "An output stays alive, even after its last reader."


def test_one_block():
    old = deep_gradient(x, 1, 3)
    (new,) = recomputed([old])
    assert gives(new, value(old)), "recomputed must not change any value."
    assert "checkpoint" not in ops(new), "Each mark must give way to its first operand."
    assert ops(new).count("tanh") == 6, (
        "A block of 3 layers must be there twice: the first copy leads to the mark, and the nodes "
        "outside the block read the second, which is built on second copies all the way down."
    )
    assert ops(new).count("recompute") == 1, "Start the second copy at a Recompute of the argument."
    assert ops(*recomputed([old], lambda node: False)).count("tanh") == 3, "Obey may_repeat."


def test_a_block_inside_a_block():
    inner = checkpoint(lambda h: tanh(h) * exp(h))
    old = grad(checkpoint(lambda h: inner(exp(h) * x))(-x).sum(), x)
    (new,) = recomputed([old])
    assert "checkpoint" not in ops(new), "Repeat the pass, until no inner block is left either."
    assert gives(new, value(old)), "A block may read variables from outside it."
    assert ops(*recomputed([grad(inner(x).sum(), x)])).count("recompute") == 1, (
        "An argument that a block reads twice must still get only one Recompute."
    )


def test_the_saving():
    outputs = recomputed([deep_gradient(x, 8, 8, softmax)])
    assert most_alive(outputs) < 30, (
        f"8 blocks of 8 layers keep {most_alive(outputs)} values alive, and should keep under 30. "
        "Each block needs a turn of its own, the last block first. And most_alive must follow the "
        "order of in_turn."
    )
