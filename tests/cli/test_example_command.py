import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from minitheano.cli import main

ROOT = Path(__file__).parents[2]


def test_the_examples_are_listed(capsys):
    main(["example"])
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}
    assert {"lr_train", "lr_run", "random_data", "mnist_sgd"} <= listed and "_path" not in listed


def test_a_reader_that_has_gone_causes_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        words = [sys.executable, "-m", "minitheano", "example"]
        assert subprocess.run(words, stdout=pipe, stderr=subprocess.PIPE).stderr == b""


def test_an_unknown_example_names_the_known_ones(command):
    assert "lr_train" in command("example", "lr_trian", status=1).stderr


@pytest.mark.slow
def test_copies_run_on_their_own_models_and_are_never_overwritten(command, python, tmp_path):
    command("example", "--copy", "mine")
    edited = tmp_path / "mine" / "models" / "seg_loader.py"
    edited.write_text(edited.read_text() + "\nprint('edited')\n")
    assert "Wrote 0 files" in command("example", "--copy", "mine").stdout
    assert python("mine/examples/lr_train.py", "--epochs", 1).stdout.startswith("edited")


@pytest.mark.slow
def test_the_wheel_has_one_import_name_and_runs_the_examples(python, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"minitheano"}

    env = {"PYTHONPATH": str(tmp_path / "site")}
    assert "site" in python("-c", "import minitheano as m; print(m.__file__)", env=env).stdout
    python("-m", "minitheano", "example", "lr_train", "--epochs", 30, env=env)
    assert python("-m", "minitheano", "example", "lr_run", env=env).stdout.startswith("[1]")
