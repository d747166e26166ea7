"""Stage 10: training. The figures are Theano 1.0.5's, or NumPy's for the first cross-entropy."""

import numpy as np
import pytest
from numerical import close
from shares import check_rule
from train import log_of_one_plus_exp, softplus, train_binary, train_softmax


def compare(run, found, wanted, advice):
    for name, figure in wanted.items():
        assert np.all(np.isfinite(found[name])), (
            f"{run}, {name} is {found[name]}. Where z is large, p rounds to 1 and log(1 - p) is "
            "infinite. Write the binary cross-entropy with softplus."
        )
        assert close(found[name], figure), (
            f"{run}, {name} is {found[name]}, and should be {figure}. {advice}"
        )


def test_softplus():
    check_rule("softplus", softplus, log_of_one_plus_exp, [np.array([-2.0, 0.5, 3.0])])
    with np.errstate(all="ignore"):
        check_rule(
            "softplus, at z = 800 and -800,",
            softplus,
            log_of_one_plus_exp,
            [np.array([800.0, -800.0])],
            "exp(800) is infinite, and inf / inf is NaN.",
        )


def test_the_first_step_of_the_binary_model():
    found, run = train_binary(steps=1), "After one step of the binary model"
    compare(run, found, {"cross_entropy": 10.74647025}, "Return the mean, without the penalty.")
    compare(
        run,
        found,
        {"b": -0.00053173, "w_norm": 26.99097196},
        "The rate is 0.1, and the penalty is 0.01 * sum(w ** 2).",
    )
    compare(run, found, {"accuracy": 0.505}, "predict must say whether z is above 0.")


def test_the_softmax_model():
    advice = "Each step takes one point, and moves both W and b at the rate 0.13."
    wanted = {"b": [0.05199567, -0.05199567], "cost": 0.00655125}
    compare("After one epoch of the softmax model", train_softmax(epochs=1), wanted, advice)
    wanted = {
        "W": [[-0.94953188, 0.94953188], [1.10673661, -1.10673661]],
        "b": [-0.47872951, 0.47872951],
    }
    found, run = train_softmax(), "After 24 epochs of the softmax model"
    compare(run, found, wanted, advice)
    compare(run, found, {"error": 0.0}, "predict must give the argmax of each row.")


@pytest.mark.seconds(120)
def test_the_whole_run_of_the_binary_model():
    wanted = {"cross_entropy": 0.04945516, "b": 0.17376060, "w_norm": 2.59996907, "accuracy": 1.0}
    compare("After 10,000 steps", train_binary(), wanted, "Every step must make the updates.")
