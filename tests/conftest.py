import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import minitheano

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=12,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setattr(minitheano.config, "floatX", "float32")


@pytest.fixture(params=["dot", "pygraphviz"])
def renderer(request, monkeypatch):
    """Runs a test with each Graphviz that can render a picture. Their versions often differ."""
    if request.param == "pygraphviz":
        monkeypatch.setattr("minitheano.study.canvas.which", lambda program: None)
    elif not shutil.which("dot"):
        pytest.skip("Graphviz's dot is not installed")


@pytest.fixture(scope="session")
def data():
    """The folder of real data that MINITHEANO_DATA names."""
    if not os.environ.get("MINITHEANO_DATA"):
        pytest.skip("MINITHEANO_DATA is not set")
    return Path(os.environ["MINITHEANO_DATA"]).resolve()


@pytest.fixture
def python(tmp_path):
    """Runs Python in an empty folder, and expects the given exit status."""

    def run(*arguments, status=0, env=None, cwd=tmp_path):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            capture_output=True,
            text=True,
            env={**os.environ, **(env or {})},
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def command(python):
    """Runs the `minitheano` command in an empty folder."""
    return lambda *arguments, **options: python("-m", "minitheano", *arguments, **options)
