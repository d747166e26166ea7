import json
from types import SimpleNamespace

import pytest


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
