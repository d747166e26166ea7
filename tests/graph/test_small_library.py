"""`graph/` is whole, is small, and is what the full library runs through."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano.graph
from tests.graph import originals

GRAPH = Path(minitheano.graph.__file__).parent
SOURCES = {path.stem: path.read_text("utf-8") for path in GRAPH.glob("*.py")}


def python(root, *arguments):
    """What Python prints when `minitheano` is the package under `root`."""
    env = {**os.environ, "PYTHONPATH": str(root)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=root, env=env, check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture(scope="module")
def lone_copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("lone")
    shutil.copytree(GRAPH, root / "minitheano/graph", ignore=shutil.ignore_patterns("__pycache__"))
    (root / "minitheano/__init__.py").touch()
    return root


@pytest.fixture(scope="module")
def runs(lone_copy):
    roots = {"lone": lone_copy, "full": GRAPH.parents[1]}
    return {k: json.loads(python(root, originals.__file__, k)) for k, root in roots.items()}


def test_the_lone_copy_uses_nothing_else_of_ours(runs, lone_copy):
    assert runs["lone"]["folder"].startswith(str(lone_copy))
    assert all(name.startswith("minitheano.graph") for name in runs["lone"]["loaded"])


@pytest.mark.parametrize("library", ["lone", "full"])
def test_the_400_by_784_model_learns_as_numpy_does(runs, library):
    x, y, w = originals.random_data()
    b = 0.0
    for _ in range(originals.STEPS):
        errors = (1 / (1 + np.exp(-x @ w - b)) - y) / len(y)
        w, b = w - 0.1 * (x.T @ errors + 0.02 * w), b - 0.1 * errors.sum()
    weights, predictions = runs[library]["binary"]
    assert_allclose(weights, w, atol=1e-9)
    assert predictions == (x @ w + b > 0).tolist() and np.mean(predictions == y) > 0.9


@pytest.mark.parametrize("library", ["lone", "full"])
def test_the_softmax_classifier_learns_as_numpy_does(runs, library):
    W, b = np.zeros((2, 2)), np.zeros(2)
    for step in range(originals.STEPS):
        rows = slice(step % 3 * 2, step % 3 * 2 + 2)
        x, y = originals.POINTS[rows], originals.LABELS[rows]
        scores = np.exp(x @ W + b)
        errors = (scores / scores.sum(axis=1, keepdims=True) - np.eye(2)[y]) / 2
        W, b = W - 0.13 * x.T @ errors, b - 0.13 * errors.sum(axis=0)
    weights, predictions = runs[library]["softmax"]
    assert_allclose(weights, W, atol=1e-12)
    assert predictions == originals.LABELS.tolist()


def test_the_full_library_runs_through_the_small_one(runs):
    lone, full = set(runs["lone"]["called"]), set(runs["full"]["called"])
    assert len(lone & full) >= 0.85 * len(lone) > 0, sorted(lone - full)


def test_every_op_and_error_of_the_lone_copy(lone_copy):
    assert b"all well" in python(lone_copy, Path(__file__).with_name("lone_checks.py"))


def test_it_is_small():
    assert sum(source.count("\n") for source in SOURCES.values()) <= 1850


def test_it_mentions_nothing_that_belongs_to_the_full_library():
    words = r"\b(loops?|scan|branch\w*|ifelse|buffers?|stab\w+|pickl\w+|theano)\b"
    assert not {name for name, source in SOURCES.items() if re.search(words, source, re.I)}


def test_the_reading_order_names_every_file():
    order = minitheano.graph.__doc__.partition("in this order:")[2]
    assert set(SOURCES) - {"__init__"} <= set(re.findall(r"\w+", order))
