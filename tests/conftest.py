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


# For each browser, the names that its program may have, and how Playwright launches it. The channel
# "moz-firefox" drives a stock Firefox by WebDriver BiDi. Playwright's profile for it turns off
# updates and health reports, and with no DNS and no proxy, nothing else in it can reach a host.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "toolkit.telemetry.enabled": False,
}
BROWSERS = {
    "chromium": (["chromium", "chromium-browser"], {}),
    "firefox": (
        ["firefox-esr", "firefox"],
        {"channel": "moz-firefox", "firefox_user_prefs": OFFLINE},
    ),
}


def pytest_generate_tests(metafunc):
    """A test that uses `browser` runs in Chromium. If it is marked `firefox`, it runs in both."""
    if "browser" in metafunc.fixturenames:
        names = ["chromium"]
        if metafunc.definition.get_closest_marker("firefox"):
            names.append(pytest.param("firefox", marks=pytest.mark.slow))
        metafunc.parametrize("browser", names, indirect=True, scope="module")


@pytest.fixture(scope="module")
def browser(request):
    """One of the system's own browsers. Playwright downloads none."""
    from playwright.sync_api import sync_playwright

    names, options = BROWSERS[request.param]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("MINITHEANO_NEEDS_BROWSER") else pytest.skip
        give_up(f"{names[0]} is not installed")
    with sync_playwright() as playwright:
        yield getattr(playwright, request.param).launch(executable_path=program, **options)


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
