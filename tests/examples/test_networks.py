"""Each network must do what a linear model cannot: on MNIST, that errs on 7.5%."""

import pytest

pytestmark = pytest.mark.slow


def test_mlp(example, data):
    done = example("mlp", "--data", data / "mnist", pictures=["error", "units"])
    assert done.test_error < 0.075 / 2


def test_lenet(example, data):
    done = example("lenet", "--data", data / "mnist", pictures=["curve", "filters"])
    assert done.test_error < 0.075 / 2


def test_rnn_adds_longer_numbers_than_it_was_trained_on(example):
    assert example("rnn", pictures=["curve"]).test_accuracy > 0.95
