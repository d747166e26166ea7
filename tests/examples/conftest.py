import json
import runpy
import sys
from types import SimpleNamespace

import pytest

from minitheano.cli.examples import example_scripts


@pytest.fixture
def example(command, tmp_path):
    """Runs an example, and checks that it drew `pictures` and put no progress bar in a pipe."""

    def run(name, *flags, pictures=()):
        done, out = command("example", name, *flags), tmp_path / "out" / name
        assert "%|" not in done.stderr and "Warning:" not in done.stderr
        for picture in pictures:
            assert (out / f"{picture}.png").read_bytes().startswith(b"\x89PNG")
        metrics = json.loads((out / "metrics.json").read_text())
        return SimpleNamespace(printed=done.stdout, out=out, **metrics)

    return run


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Runs an example that must refuse its input, and gives the message that it exits with.

    The example runs in this process, which is quicker than starting Python again.
    """
    monkeypatch.chdir(tmp_path)

    def run(name, *flags):
        script = example_scripts()[name]
        monkeypatch.syspath_prepend(script.parent)
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, flags)])
        with pytest.raises(SystemExit) as caught:
            runpy.run_path(str(script), run_name="__main__")
        assert isinstance(caught.value.code, str)  # Python prints it, and exits with status 1
        return caught.value.code

    return run
