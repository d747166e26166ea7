"""The expected figures are Theano 1.0.5's."""

import json
import re

import pytest
from numpy.testing import assert_allclose

from models.files import load_model


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.mark.slow
def test_lr_train_and_then_lr_run(command, refusal, tmp_path):
    printed = command("example", "lr_train").stdout
    progress = re.findall(r"epoch (\d+), .* validation error (\d+\.\d\d)", printed)
    assert progress == [("1", "50.00"), ("9", "33.33"), ("16", "16.66"), ("24", "0.00")]
    out = tmp_path / "out" / "lr_train"
    assert metrics(out) == {"epochs": 834, "validation_error": 0, "test_error": 0}
    assert (out / "cost.svg").exists() and (out / "cost.png").exists()
    model = load_model(out / "best_model.pkl")
    assert_allclose(model.W.get_value(), [[-0.94953188, 0.94953188], [1.10673661, -1.10673661]])
    assert_allclose(model.b.get_value(), [-0.47872951, 0.47872951])

    assert command("example", "lr_run").stdout.startswith("[1]\n")
    command("example", "lr_run", "2,2", "1.5,7")
    assert metrics(tmp_path / "out" / "lr_run") == {"labels": [1, 0]}
    for point, message in [("1,2,3", "2 numbers"), ("a,b", "not a point"), ("nan,1", "finite")]:
        assert message in refusal("lr_run", point)


def test_lr_run_without_a_whole_model(refusal, tmp_path):
    assert "Train one first" in refusal("lr_run")
    (tmp_path / "cut.pkl").write_bytes(b"\x80\x04\x95")
    assert "Cannot open cut.pkl" in refusal("lr_run", "--model", "cut.pkl")


@pytest.mark.slow
def test_random_data(command, tmp_path):
    printed = command("example", "random_data", "--out", "here").stdout
    assert "step 1, mean cross-entropy 10.74647025" in printed
    want = {"b": 0.17376060, "w_norm": 2.59996907, "xent": 0.04945516, "accuracy": 1.0}
    assert metrics(tmp_path / "here") == pytest.approx(want, abs=1e-8)


@pytest.mark.slow
def test_mnist_sgd(command, tmp_path, data):
    printed = command("example", "mnist_sgd", "--data", data / "mnist").stdout
    assert "epoch 1, minibatch 83/83, validation error 12.458333%" in printed
    want = {"epochs": 74, "validation_error": 0.075, "test_error": 0.07489583}
    assert metrics(tmp_path / "out" / "mnist_sgd") == pytest.approx(want, abs=1e-8)
