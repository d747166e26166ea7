"""The expected figures are NumPy's, scikit-learn's, or the published ones."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytestmark = pytest.mark.slow


def test_linear_sgd(example, refusal):
    done = example("linear_sgd", pictures=["loss"])
    assert done.passes == 2608
    assert_allclose(done.theta, [97.71994219, -13.22432224, 1.34183172], atol=1e-6)
    assert "98.10408328 -13.02877437   1.13281768" in done.printed
    assert refusal("linear_sgd", "--learning-rate", 5).startswith("error: Training diverged")


def test_tumour_binary(example):
    assert example("tumour_binary", pictures=["samples"]).accuracy >= 0.90


def test_tumour_multiclass(example):
    assert example("tumour_multiclass", pictures=["lines", "regions"]).accuracy >= 0.85


def test_mnist_softmax(example, data):
    pictures = ["digits", "weights", "cost", "accuracy"]
    done = example("mnist_softmax", "--data", data / "mnist", pictures=pictures)
    assert done.test_accuracy >= 0.905
    (log,) = (done.out / "logs" / "run_1").iterdir()
    content = log.read_bytes()
    assert content.count(b"cost/training") == content.count(b"accuracy/validation") == 25
    assert content.count(b"\x89PNG") == 10
    for scope in ["input/x", "weight/W", "bias/b", "logits/", "entropy/", "loss/", "predict/"]:
        assert scope.encode() in content


def test_occupancy(example, data):
    done = example("occupancy", "--data", data / "datatraining.txt", pictures=["cost"])
    assert done.raw_test_accuracy >= 0.94
    assert done.test_accuracy == pytest.approx(0.985265, abs=1e-6)


def test_horse_colic(example, data):
    done = example("horse_colic", "--data", data, pictures=["log_likelihood"])
    assert (done.raw_test_accuracy, done.scaled_test_accuracy) == (52 / 67, 48 / 67)
    assert "219/299 train, 52/67 test, log-likelihood -164.165471" in done.printed
    assert "215/299 train, 48/67 test, log-likelihood -156.038769" in done.printed
    assert "177/299 train, 47/67 test" in done.printed


def test_admissions(example, data):
    done = example("admissions", "--data", data, pictures=["probability"])
    coefficients = [-3.989979, 0.002264, 0.804038, -0.675443, -1.340204, -1.551464]
    errors = [1.139951, 0.001094, 0.331819, 0.316490, 0.345306, 0.417832]
    assert_allclose([done.coefficients, done.standard_errors], [coefficients, errors], atol=1e-6)
    assert done.log_likelihood == pytest.approx(-229.258746, abs=1e-6)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_mnist_softmax_on_a_full_disk(python, tmp_path):
    rng = np.random.RandomState(0)
    for part in ["train", "t10k"]:
        for name, shape in [("images-idx3", (24, 28, 28)), ("labels-idx1", (24,))]:
            head = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()
            body = rng.randint(10, size=shape, dtype="uint8").tobytes()
            (tmp_path / f"{part}-{name}-ubyte").write_bytes(head + body)
    script = (
        "import matplotlib.pyplot, resource; from minitheano.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))\n"
        "main(['example', 'mnist_softmax', '--data', '.'])"
    )
    stderr = python("-B", "-c", script, status=1).stderr
    assert stderr.startswith("error: Cannot write the log in") and stderr.count("\n") == 1
