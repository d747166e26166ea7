import os
import sys

import pytest

from minitheano.legacy.scripts import run_as_child

MODEL = """
import numpy, theano
import theano.tensor as T
from theano.tensor.nnet import sigmoid

class Unit:
    def __init__(self):
        self.x, self.w = T.vector("x"), theano.shared(numpy.array([1.0, -1.0]))
        self.label = sigmoid(T.dot(self.x, self.w)) > 0.5
"""
SAVE = """
import six.moves.cPickle as pickle
from unit import Unit
with open("unit.pkl", "wb") as file:
    pickle.dump(Unit(), file)
"""
LOAD = """
import pickle, sys, theano
with open("unit.pkl", "rb") as file:
    unit = pickle.load(file)
print(__name__, sys.argv[1:], unit.label.eval({unit.x: [3, 1]}))
"""


def test_a_script_saves_a_model_and_another_loads_it(run, tmp_path):
    (tmp_path / "code").mkdir()
    for name, text in {"unit": MODEL, "save": SAVE, "load": LOAD}.items():
        (tmp_path / "code" / f"{name}.py").write_text(text)
    run("code/save.py")
    printed = run("code/load.py", "--help", "--", "-x").stdout
    assert printed == "__main__ ['--help', '--', '-x'] True\n"


def test_exit_status_and_traceback_are_the_scripts_own(command, python, tmp_path):
    (tmp_path / "exits.py").write_text("raise SystemExit(7)")
    (tmp_path / "fails.py").write_text("def f():\n    1 / 0\nf()")
    command("run", "exits.py", status=7)
    assert command("run", "fails.py", status=1).stderr == python("fails.py", status=1).stderr
    assert "absent.py" in command("run", "absent.py", status=2).stderr


def test_child_processes_find_theano_too(run, tmp_path):
    (tmp_path / "parent.py").write_text(
        "import subprocess, sys\n"
        "subprocess.run([sys.executable, '-c', 'import theano; print(theano.__name__)'])"
    )
    assert run("parent.py").stdout == "minitheano\n"


def test_a_real_theano_is_shadowed_only_on_request(run, python, tmp_path):
    (tmp_path / "site" / "theano").mkdir(parents=True)
    (tmp_path / "site" / "theano" / "__init__.py").touch()
    (tmp_path / "which.py").write_text("import minitheano, theano; print(theano.__name__)")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    assert python("which.py", env=env).stdout == "theano\n"
    assert run("which.py", env=env).stdout == "minitheano\n"
    late = python("-c", "import theano, minitheano as m; m.install_as_theano()", env=env, status=1)
    assert "Restart Python" in late.stderr


def test_one_call_does_the_same_for_a_notebook(python):
    script = (
        "import minitheano; minitheano.install_as_theano(); minitheano.install_as_theano()\n"
        "import theano.tensor.nnet as nnet\n"
        "print(nnet is minitheano.tensor.nnet, nnet.__name__)\n"
        "import theano.absent"
    )
    done = python("-c", script, status=1)
    assert done.stdout == "True minitheano.tensor.nnet\n"
    assert "'theano.absent': minitheano does not implement it" in done.stderr


FLAGS = "import sys, theano; print(sys.flags.optimize, sys.warnoptions, sys._xoptions)"


@pytest.mark.slow  # with -O, Python cannot use the bytecode that it has cached
@pytest.mark.parametrize(
    "words",
    [
        ["-OO", "-W", "error::UserWarning", "-Xutf8", "-m", "minitheano"],
        ["-BOm", "minitheano"],
        ["-Wmodule", "-EOmminitheano"],
        ["-O", "-c", "from minitheano.cli import main; main()"],
    ],
)
def test_the_script_gets_the_interpreters_flags(python, tmp_path, words):
    (tmp_path / "flags.py").write_text(FLAGS)
    printed = python(*words, "run", "flags.py", "-m", "-O").stdout
    assert printed == {
        "-OO": "2 ['error::UserWarning'] {'utf8': True}\n",
        "-Wmodule": "1 ['module'] {}\n",
    }.get(words[0], "1 [] {}\n")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs -P")
def test_an_isolated_script_finds_theano_and_nothing_else(python, tmp_path):
    (tmp_path / "beside.py").touch()
    (tmp_path / "main.py").write_text("import theano; print(theano.__name__); import beside")
    env = {"PYTHONPATH": str(tmp_path)}
    done = python("-I", "-m", "minitheano", "run", "main.py", env=env, status=1)
    assert done.stdout == "minitheano\n" and "No module named 'beside'" in done.stderr
    python("-I", "-m", "minitheano", "example", "lr_run", "--help")


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT as a console would")
def test_where_the_script_is_a_child_ctrl_c_lets_it_save(python, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, signal, time\n"
        "try:\n"
        "    time.sleep(0.2)\n"
        "    os.kill(os.getppid(), signal.SIGINT)\n"
        "    signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt:\n"
        "    time.sleep(0.6)\n"
        "    print('saved')\n"
        "    raise SystemExit(5)"
    )
    parent = (
        f"import os, signal, sys; from {run_as_child.__module__} import run_as_child\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.exit(run_as_child([sys.executable, 'slow.py'], os.environ))"
    )
    assert python("-c", parent, status=5).stdout == "saved\n"


def test_a_library_for_both_pythons_does_not_make_a_program_python_2(run, tmp_path):
    """Such as a six.py beside the script. This one also reads `scipy.misc` without importing it."""
    both = "import sys\nPY2 = sys.version_info[0] == 2\ndef is_text(x): return type(x) is unicode\n"
    (tmp_path / "both.py").write_text(both)
    (tmp_path / "main.py").write_text(
        "import both, scipy\nprint(1 / scipy.misc.factorial(2, True))"
    )
    assert run("main.py").stdout == "0.5\n"
