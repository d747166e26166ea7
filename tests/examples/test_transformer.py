"""The transformer against the same model in NumPy, written one position and one head at a time."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax, softmax

from models.support.characters import bigram_loss, encode, read_text, windows


def normed(v):
    return (v - v.mean()) / np.sqrt(v.var() + 1e-5)


def gelu(v):
    return v / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (v + 0.044715 * v**3)))


def loss(w, x, y):
    h = w["embedding"][x] + w["position"][: len(x)]
    for n in (1, 2):
        z = np.array([normed(v) for v in h])
        for t in range(len(x)):
            for q, k, v, o in zip(*(w[f"{role}{n}"] for role in "QKVO"), strict=True):
                seen = z[: t + 1]
                h[t] += o @ (softmax(seen @ k @ (z[t] @ q) / np.sqrt(q.shape[1])) @ seen @ v)
            h[t] += gelu(normed(h[t]) @ w[f"up{n}"]) @ w[f"down{n}"]
    return -np.mean([log_softmax(normed(v) @ w["readout"])[k] for v, k in zip(h, y, strict=True)])


def test_the_first_losses_are_numpys(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    example, rng = importlib.import_module("transformer"), np.random.RandomState(0)
    weights = example.initial_weights(rng, 5)
    train, _ = example.trainer_and_tester(weights)
    x, y = windows(rng.randint(5, size=20).astype("int32"), np.array([0, 9]), 6)
    costs = []
    for _ in range(3):
        w = {name: weight.get_value() for name, weight in weights.items()}
        costs.append(train(x, y, 0.001))
        assert_allclose(costs[-1], (loss(w, x[0], y[0]) + loss(w, x[1], y[1])) / 2)
    assert costs[0] > costs[1] > costs[2]


def test_the_bigram_model_counts_pairs():
    """In 0 1 0 1 0 0, two of the three characters after a 0 are 1."""
    got = bigram_loss(np.array([0, 1, 0, 1, 0, 0]), np.array([0, 1]), np.array([1, 1]), 2)
    assert_allclose(got, -np.log([2.1 / 3.2, 0.1 / 2.2]).mean())


def test_no_paragraph_of_the_held_out_text_is_trained_on():
    alphabet, *parts = encode(read_text(None), 32)
    lines = [set("".join(alphabet[k] for k in codes).splitlines()[1:-1]) for codes in parts]
    assert len(lines[1]) > 50 and lines[0].isdisjoint(lines[1])


def test_it_reads_any_text(example, tmp_path):
    (tmp_path / "own.txt").write_text("naïve $x$ 文字\t\\n\r\n" * 30, encoding="utf-8")
    flags = "--data", tmp_path / "own.txt", "--steps", 2
    done = example("transformer", *flags, pictures=["curve", "attention"])
    assert f"{done.test_cost:.3f}" in done.printed and f"{done.bigram_cost:.3f}" in done.printed
    assert "文" in done.printed


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"short", "at least 330"), (b"caf\xe9 " * 99, "not UTF-8"), (b"a\0" * 999, "zero byte")],
)
def test_a_file_that_cannot_serve_is_refused(tmp_path, content, words):
    (tmp_path / "own.txt").write_bytes(content)
    with pytest.raises(ValueError, match=words):
        encode(read_text(tmp_path / "own.txt"), 32)


@pytest.mark.slow
def test_it_beats_a_bigram_model(example):
    done = example("transformer", pictures=["curve", "attention"])
    assert done.test_cost < done.bigram_cost - 0.5
