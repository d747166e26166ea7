"""Stage 10: training. The figures are Theano 1.0.5's, or NumPy's for the first cross-entropy."""

import numpy as np
import pytest
from graph import shared
from shares import check_rule
from tools import M, V, close
from train import LABELS, binary_model, softmax_model, softplus, train_binary, train_softmax


def compare(found, advice, **wanted):
    for name, figure in wanted.items():
        assert np.isfinite(found[name]).all(), (
            f"{name} is not finite. Where z is large, p rounds to 1 and log(1 - p) is infinite. "
            "Write the binary cross-entropy with softplus."
        )
        assert close(found[name], figure), f"{advice} {name} is {found[name]}, and not {figure}."


def test_softplus():
    check_rule("softplus", softplus, softplus.function, [np.array([-2, 0.5, 3, 800, -800])])


def test_the_first_step_of_the_binary_model():
    found = train_binary(1)
    compare(found, "step returns the mean, without the penalty. Your", cross_entropy=10.74647025)
    advice = "binary_model has the rate 0.1, and the penalty 0.01 * sum(w ** 2). After one step,"
    compare(found, advice, b=-0.00053173, w_norm=26.99097196)
    compare(found, "predict must say whether z is above 0. After one step, the", accuracy=0.505)
    _, predict = binary_model(shared(V), shared(0.0))
    assert not predict(0 * M).any(), "predict must say False for a score of exactly 0."


def test_the_softmax_model():
    """The model must use the data that it is given. predict gives one class for each row."""
    advice = "A step of softmax_model takes one point, and moves W and b at the rate 0.13. Your"
    compare(train_softmax(1), advice, b=[0.05199567, -0.05199567], cost=0.00655125)
    found = train_softmax()
    compare(found, advice, W=np.outer([0.94953188, -1.10673661], [-1, 1]))
    compare(found, "predict must give the argmax of each row. The softmax model's", error=0)
    softmax_model(*map(shared, [M, V, M, LABELS]))[0](0)  # three other points


@pytest.mark.seconds(120)
def test_the_whole_run_of_the_binary_model():
    advice = "Every step must make the updates, and the penalty is on w alone. After 10,000 steps,"
    compare(train_binary(), advice, cross_entropy=0.04945516, b=0.1737606, w_norm=2.59996907)
