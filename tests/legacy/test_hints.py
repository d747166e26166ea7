import pytest


def hint_of(command, tmp_path, script):
    """What follows the traceback."""
    (tmp_path / "script.py").write_text(script)
    traceback, _, hint = command("run", "script.py", status=1).stderr.partition("\nminitheano: ")
    assert "script.py" in traceback and len(hint.splitlines()) <= 2
    return hint


@pytest.mark.parametrize(
    "script",
    [
        'import theano\nprint "epoch", 1',
        "try: int('x')\nexcept ValueError, error: pass",
        'raise TypeError, "no"',
        "mode = 0755",
        "for i in xrange(3): pass",
        "import cPickle",
        "{}.iteritems()",
    ],
)
def test_python_2_is_named_with_a_way_to_convert_it(command, tmp_path, script):
    hint = hint_of(command, tmp_path, script)
    assert "script.py looks like Python 2" in hint and "fissix -w" in hint


def test_the_file_to_convert_may_be_an_imported_one(command, tmp_path):
    (tmp_path / "old.py").write_text("print 'loading'")
    assert "old.py looks like Python 2" in hint_of(command, tmp_path, "import old")


@pytest.mark.parametrize(
    "script", ["print('a' 1)", "x = = 'print a'", "printer x", "xrang(3)", "import os; os.absent"]
)
def test_other_mistakes_get_no_hint(command, tmp_path, script):
    assert hint_of(command, tmp_path, script) == ""


@pytest.mark.parametrize(
    ("script", "lacking"),
    [
        ("import theano.tensor as T; T.tanhh", "theano.tensor has no 'tanhh'"),
        ("from theano.tensor.nnet import sigmoi", "theano.tensor.nnet has no 'sigmoi'"),
        ("import theano.tenso.nnet", "theano has no 'tenso'"),
    ],
)
def test_a_name_that_we_lack_is_named_with_the_nearest(command, tmp_path, script, lacking):
    hint = hint_of(command, tmp_path, script)
    assert hint.startswith(lacking) and "The nearest name is" in hint


def test_the_users_own_sitecustomize_still_runs(command, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("marker = 7")
    (tmp_path / "script.py").write_text(
        "import sitecustomize, sys; print(sitecustomize.marker, 'numpy' in sys.modules)"
    )
    done = command("run", "script.py", env={"PYTHONPATH": str(tmp_path / "site")})
    assert done.stdout == "7 False\n"
