import pytest

SCRIPT = """\
import os, sys
os.environ["THEANO_FLAGS"] = "floatX=float32"
import {library} as theano
os.chdir("..")
x = theano.tensor.vector("x")
double = theano.function([x], 2 * x)
named = theano.function([x], x.sum(), name="../total")
x.max().eval({{x: [1]}})
print(double([1]).dtype, sys.argv[1:])
"""


@pytest.mark.parametrize("library", ["theano", "minitheano"])
def test_each_function_leaves_a_picture_and_its_source(run, tmp_path, library):
    (tmp_path / "s.py").write_text(SCRIPT.format(library=library))
    done = run("--draw", "new/pictures", "s.py", "--draw", "its own")
    assert done.stdout == "float32 ['--draw', 'its own']\n"

    files = {path.name: path.read_text() for path in (tmp_path / "new" / "pictures").iterdir()}
    assert sorted(files) == ["01_s_line_6.py", "01_s_line_6.svg", "02_total.py", "02_total.svg"]
    assert "sum(x)" in files["02_total.svg"] and "import numpy" in files["02_total.py"]


def test_a_folder_that_cannot_be_made_stops_the_run_before_it_starts(command, tmp_path):
    (tmp_path / "s.py").write_text("print('started')")
    done = command("run", "--draw", "s.py", "s.py", status=1)
    assert done.stdout == "" and "Cannot save pictures in s.py" in done.stderr
