import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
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


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        if os.environ.get("MINITHEANO_NEEDS_BROWSER"):
            pytest.fail("Chromium is not installed")
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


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


@pytest.fixture(scope="session")
def interpreter(tmp_path_factory):
    """A new environment with the wheel. It borrows our dependencies, but not the clone."""
    home = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    venv.create(home / "env")
    paths = sysconfig.get_paths("nt" if os.name == "nt" else "posix_prefix", {"base": home / "env"})
    python = Path(paths["scripts"], "python")
    install = "install", "--no-index", "--no-deps", *home.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return python
