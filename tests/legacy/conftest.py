import sys
from types import SimpleNamespace

import pytest

from minitheano.cli import main
from minitheano.legacy import scripts


@pytest.fixture
def run(python, monkeypatch, tmp_path):
    """`minitheano run`, at a fraction of the cost of the fixture `command`.

    The command spends most of its time importing minitheano, and then replaces itself by a new
    interpreter. Here its first part runs in the test's process, and only that interpreter starts.
    """
    started = []
    monkeypatch.setattr(sys, "orig_argv", ["python"])
    monkeypatch.setattr(scripts, "become_python", lambda *how: started.append(how))

    def run(*words, status=0, env=None):
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            main(["run", *words])
        arguments, environment = started.pop()
        return python(*arguments, status=status, env=environment)

    return run


@pytest.fixture
def convert(tmp_path, capsys):
    """`minitheano convert` on two paths in the test's folder, without starting a process."""

    def convert(source, out, status=0):
        complaint = ""
        try:
            main(["convert", str(tmp_path / source), str(tmp_path / out)])
        except SystemExit as exit:
            complaint = exit.code
        assert bool(complaint) == status, complaint
        return SimpleNamespace(stdout=capsys.readouterr().out, stderr=complaint)

    return convert
