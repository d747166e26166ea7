import pytest


def hint_of(run, tmp_path, script):
    """What follows the traceback."""
    (tmp_path / "script.py").write_text(script)
    traceback, _, hint = run("script.py", status=1).stderr.partition("\nminitheano: ")
    assert "script.py" in traceback and len(hint.splitlines()) <= 2
    return hint


@pytest.mark.parametrize("line", ["xrange(3)", "import cPickle", "{}.iteritems()", "{}.keys()[0]"])
def test_python_2_in_a_python_3_program_is_named(run, tmp_path, line):
    hint = hint_of(run, tmp_path, f"x: int = 1\n{line}")
    assert "script.py, line 2 looks like Python 2" in hint and "--python2" in hint


@pytest.mark.parametrize("line", ["range(6 / 3)", "[1][1 / 2]", "None < 1", "'a'.decode('utf8')"])
def test_a_doubtful_error_names_the_flag_unless_the_file_is_python_3(run, tmp_path, line):
    assert "--python2" in hint_of(run, tmp_path, line)
    assert "--python2" not in hint_of(run, tmp_path, f"x: int\n{line}")


@pytest.mark.parametrize(
    ("line", "edit"),
    [
        ("np.array([[1], [1, 2]])", "dtype=object"),
        ("np.zeros(2.0)", "int(...)"),
        ("np.zeros(2)[1.0]", "int(...)"),
        ("x = np.arange(2); x *= 0.5", "x[...] = x * y"),
        ("np.uint8(1) * 256", "astype(int)"),
        ("np.ones(2, 'uint8') + 300", "astype(int)"),
        ("np.zeros(2)[[slice(1)]]", "tuple(...)"),
        ("np.zeros(2)[0] = np.ones(1)", ".item()"),
        ("np.histogram([1], normed=True)", "density"),
        (r"import re; re.compile('a').sub(r'\d', 'a')", "double it"),
    ],
)
def test_what_numpy_no_longer_takes_is_named_with_its_edit(run, tmp_path, line, edit):
    hint = hint_of(run, tmp_path, f"import numpy as np\n{line}")
    assert "script.py, line 2: " in hint and edit in hint


@pytest.mark.parametrize(
    "script", ["print('a' 1)", "x = = 'print a'", "printer x", "xrang(3)", "import os; os.absent"]
)
def test_other_mistakes_get_no_hint(run, tmp_path, script):
    assert hint_of(run, tmp_path, script) == ""


@pytest.mark.parametrize(
    ("script", "lacking"),
    [
        ("import theano.tensor as T; T.tanhh", "theano.tensor has no 'tanhh'"),
        ("from theano.tensor.nnet import sigmoi", "theano.tensor.nnet has no 'sigmoi'"),
        ("import theano.tenso.nnet", "theano has no 'tenso'"),
    ],
)
def test_a_name_that_we_lack_is_named_with_the_nearest(run, tmp_path, script, lacking):
    hint = hint_of(run, tmp_path, script)
    assert hint.startswith(lacking) and "The nearest name is" in hint


def test_the_users_own_sitecustomize_still_runs(run, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("marker = 7")
    (tmp_path / "script.py").write_text(
        "import sitecustomize, sys; print(sitecustomize.marker, 'numpy' in sys.modules)"
    )
    done = run("script.py", env={"PYTHONPATH": str(tmp_path / "site")})
    assert done.stdout == "7 False\n"
