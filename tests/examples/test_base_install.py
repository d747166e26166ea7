"""Without the `examples` extra, the Theano originals run, and the others say what to install."""

import os

import pytest

EXTRA = ["matplotlib", "cycler", "pandas", "pooch", "tensorboardX", "tqdm"]


@pytest.fixture
def without(tmp_path):
    def environment(*packages):
        (tmp_path / "site").mkdir()
        hide = f"import sys; sys.modules.update(dict.fromkeys({packages}))"
        (tmp_path / "site" / "sitecustomize.py").write_text(hide)
        paths = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
        return {"PYTHONPATH": os.pathsep.join(paths)}

    return environment


@pytest.mark.slow
def test_the_originals_need_no_extra(command, without):
    env = without(*EXTRA)
    command("example", "lr_train", "--epochs", 30, env=env)
    assert command("example", "lr_run", env=env).stdout.startswith("[1]")
    command("example", "random_data", "--steps", 1, env=env)
    assert "--data" in command("example", "mnist_sgd", "--help", env=env).stdout


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("linear_sgd", "matplotlib"),
        ("rnn", "tqdm"),
        ("occupancy", "pandas"),
        ("classify_table", "pandas"),
        ("mnist_softmax", "tensorboardX"),
    ],
)
def test_a_missing_package_is_named(command, without, name, package):
    stderr = command("example", name, "--help", env=without(package), status=1).stderr
    assert f"pip install {package}" in stderr and "Traceback" not in stderr
