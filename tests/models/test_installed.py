"""The models as a user of the wheel has them. The files in saved/ are from version 0.1.0."""

import csv
import subprocess
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from models import LrSegEngine
from models.files import load_model
from models.tables.model import TableModel

SAVED = Path(__file__).parent / "saved"
LABEL = """
from minitheano.models import LrSegEngine
LrSegEngine(model_path={!r}).run([[2, 2], [1.5, 7]])
"""


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def installed(interpreter, tmp_path):
    return lambda *arguments: run(interpreter, "-E", *arguments, cwd=tmp_path)


@pytest.mark.slow
def test_the_models_import_without_taking_the_name(installed):
    script = (
        "import importlib.util, minitheano.models.tables.loader as loader\n"
        "print(importlib.util.find_spec('models'), 'bundled' in loader.__file__)"
    )
    assert installed("-c", script) == "None True\n"


@pytest.mark.slow
@pytest.mark.parametrize("has_own_models", [False, True])
def test_a_classifier_saved_before_opens(installed, tmp_path, has_own_models):
    if has_own_models:
        (tmp_path / "models.py").write_text("class Customer: ...")
    assert installed("-c", LABEL.format(str(SAVED / "best_model.pkl"))) == "[1 0]\n"


@pytest.mark.slow
def test_a_table_model_saved_before_opens(installed, tmp_path):
    (tmp_path / "new.csv").write_text("coat,size\nfur,8.5\nfur,1.5\nbald,4\n")
    flags = "--predict", "new.csv", "--model", SAVED / "model.json", "--out", "."
    installed("-m", "minitheano", "example", "classify_table", *flags)
    rows = csv.DictReader((tmp_path / "predictions.csv").read_text().splitlines())
    assert [row["label"] for row in rows] == ["dog", "cat", "frog"]

    script = (
        "from minitheano.models.files import load_model\n"
        f"print(load_model({str(SAVED / 'table_model.pkl')!r}).schema.classes)"
    )
    assert installed("-c", script) == "['cat', 'dog', 'frog']\n"


@pytest.mark.slow
def test_an_import_an_example_and_a_copy_open_each_others_models(installed):
    installed("-c", "from minitheano.models import LrSegEngine; LrSegEngine(n_epochs=30).train()")
    installed("-m", "minitheano", "example", "--copy", "mine")
    assert installed("mine/examples/lr_run.py", "--model", "best_model.pkl").startswith("[1]")
    assert "--label" in installed("mine/examples/classify_table.py", "--help")
    installed("-m", "minitheano", "example", "lr_train", "--epochs", 30)
    assert installed("-c", LABEL.format("out/lr_train/best_model.pkl")) == "[1 0]\n"


def test_in_a_clone_both_names_open_what_was_saved_before(python):
    path = SAVED / "best_model.pkl"
    assert python("-c", LABEL.format(str(path))).stdout == "[1 0]\n"
    assert LrSegEngine(model_path=path).run([[2, 2]]).tolist() == [1]
    assert_allclose(load_model(path).b.get_value(), [-0.47872951, 0.47872951])  # Theano's
    assert (
        load_model(SAVED / "table_model.pkl").schema == TableModel.load(SAVED / "model.json").schema
    )
