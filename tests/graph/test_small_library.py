"""`graph/` is whole, is small, and is what the full library runs through."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import jedi
import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.graph
import minitheano.tensor as T
from minitheano.graph import Layout, Op, axes_of
from minitheano.graph.codegen import Writer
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


@pytest.mark.parametrize(
    "name",
    [
        "gradient.backpropagate",
        "gradient.apply_rule",
        "gradient.undo_broadcasting",
        "traverse.substitute",
        "variables.sum",
        "variables.mean",
        "variables.__getitem__",
        "codegen.compile",
    ],
)
def test_the_full_library_calls_the_small_one(runs, name):
    assert name in runs["full"]["called"]


def test_with_the_passes_off_the_small_library_writes_the_code(monkeypatch):
    bodies, body = [], Writer.body
    monkeypatch.setattr(Writer, "body", lambda *given: bodies.append(body(*given)) or bodies[-1])
    x = T.dvector("x")
    totals, _ = theano.scan(lambda a, total: total + a, T.exp(x), np.float64(0))
    f = theano.function([x], totals * 2, mode=theano.Mode(optimizer=None))
    assert_allclose(f([0, 0]), [2, 4])
    (lines,) = bodies
    assert f.source.endswith("".join(f"    {line}\n" for line in lines))


def test_importing_the_full_library_changes_no_class_of_the_small_one():
    script = Path(__file__).with_name("untouched.py")
    assert b"untouched" in python(GRAPH.parents[1], script)


def test_building_a_graph_leaves_a_users_class_as_it_is():
    @dataclass(frozen=True)
    class Same(Op):
        def infer(self, x):
            return Layout(x.dtype, axes_of(x))

    before = dict(vars(Same))
    Same()(T.dvector())
    assert vars(Same) == before


@pytest.mark.parametrize(
    "expression", ["T.matrix()", "T.dvector('x')", "(T.exp(T.matrix()) * 2)", "theano.shared(1.0)"]
)
def test_an_editor_finds_the_further_methods(expression, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    code = f"import minitheano as theano, minitheano.tensor as T\n{expression}.reshape"
    project, here = jedi.Project(GRAPH.parents[1]), jedi.InterpreterEnvironment()
    (found,) = jedi.Script(code, project=project, environment=here).goto()
    assert found.full_name == "minitheano.extensions.methods.Methods.reshape"


def test_every_op_and_error_of_the_lone_copy(lone_copy):
    assert b"all well" in python(lone_copy, Path(__file__).with_name("lone_checks.py"))


def units(node):
    """The nodes of a syntax tree, less docstrings, imports and annotations."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.Import | ast.ImportFrom | ast.expr_context):
        return 0
    annotations = [getattr(node, field, None) for field in ("annotation", "returns")]
    return 1 + sum(units(child) for child in ast.iter_child_nodes(node) if child not in annotations)


def test_it_is_small():
    """Syntax is counted, so that nothing is gained by packing lines or by cutting prose."""
    assert sum(units(ast.parse(source)) for source in SOURCES.values()) <= 7500


def test_it_mentions_nothing_that_belongs_to_the_full_library():
    words = r"\b(loops?|scan|branch\w*|ifelse|buffers?|stab\w+|pickl\w+|theano)\b"
    assert not {name for name, source in SOURCES.items() if re.search(words, source, re.I)}


def test_the_reading_order_names_every_file():
    order = minitheano.graph.__doc__.partition("in this order:")[2]
    assert set(SOURCES) - {"__init__"} <= set(re.findall(r"\w+", order))
    assert [word for word in re.findall(r"\w+", order) if word in SOURCES].index("gradient") < 4
