"""Each python2/NAME.out is what Python 2.7.18, NumPy 1.16 and Theano 1.0.5 print for NAME.py2."""

import os
import re
import shutil
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "python2").glob("*.py2"))
HALF = "def of(n): return n / 2\n"
UTF8 = {"PYTHONIOENCODING": "utf-8"}


@pytest.fixture
def write(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('_in_', '/')}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(p, marks=[pytest.mark.slow] * ("scipy.stats" in p.read_text("utf-8")))
        for p in PROGRAMS
    ],
    ids=lambda path: path.stem,
)
def test_a_program_and_its_converted_copy_print_what_python_2_does(run, convert, tmp_path, program):
    expected = program.with_suffix(".out").read_text("utf-8")
    shutil.copy(program, tmp_path / "main.py")
    assert run("main.py", env=UTF8).stdout == expected
    convert("main.py", "new/main.py")
    copy = run("new/main.py", env=UTF8)
    assert copy.stdout == expected and "Python 2" not in copy.stderr


@pytest.mark.parametrize(
    ("main", "is_old"),
    [
        ("", False),
        ("xrange(1)", True),
        ("import cPickle", True),
        ("from itertools import izip", True),
        ("def main(): unicode\nif __name__ == '__main__': main()", True),
        ("import old", True),
        ("import net.layers", True),
        ("import sys; sys.path.append('lib'); import far", True),
        ("from six.moves import xrange; xrange(1)", False),
        ("from compat import *; xrange(1)", False),
        ("import builtins; builtins.xrange = range; import loop", False),
        ("import pickle, sys; sys.modules['cPickle'] = pickle; import cPickle", False),
        ("try: import cPickle\nexcept ImportError: pass", False),
        ("try: import loop; 1 // 0\nexcept NameError: pass", False),
        ("try: import old; 1 // 0\nexcept SyntaxError: pass", False),
        ("import sys\nif sys.version_info < (3,): unicode", False),
        ("import old; f'{1}'", False),
        ("def unused(): import old; xrange(1)", False),
        ("def text(s):\n  if s: return s\n  return unicode(s)\ntext('a')", False),
        ("def rows(): yield xrange(1)\nrows(), [long(k) for k in ()], 1 or cmp", False),
        ("import demo", False),
        ("#!/usr/bin/env python2", False),
    ],
)
def test_a_program_is_judged_as_a_whole(run, write, main, is_old):
    write(main=f"{main}\nimport half\nprint(half.of(7))", half=HALF, old="x = 1L")
    write(lib_in_far="x = 1L", compat="xrange = range", loop="xrange(1)")
    write(demo="if __name__ == '__main__': raw_input()")
    write(net_in___init__="", net_in_sizes="", net_in_layers="import sizes")
    done = run("main.py")
    assert done.stdout == ("3\n" if is_old else "3.5\n")
    assert done.stderr.count("running as Python 2") == is_old


def test_floats_serve_as_lengths_as_they_did_until_numpy_1_12(run, write):
    write(
        main="import numpy as np\nx = np.zeros((np.ceil(4.5), 2.))\ncut = round(0.7 * len(x))\n"
        "print x.shape, x[:cut].shape, x[0.5 * len(x):, 0].shape, {0.5: 1}[0.5]"
    )
    assert run("main.py").stdout == "(5, 2) (4, 2) (3,) 1\n"


def test_a_changed_module_lists_its_classes(run, write):
    write(main="import numpy as np\nprint np.__dict__['float32'] is np.float32")
    assert run("main.py").stdout == "True\n"


def test_the_user_can_overrule_the_judgement(run, write):
    write(plain="print(7 / 2)", old="print(7 / 2)\nxrange(1)")
    assert run("--python2", "plain.py").stdout == "3\n"
    assert run("--python3", "old.py", status=1).stdout == "3.5\n"


def test_words_and_unused_imports_do_not_make_a_file_python_3(run, write):
    write(main="'The slope f\\'(x)'\nimport half\nprint half.of(7)")
    write(half=f"{HALF}def unused(): import dataclasses")
    assert run("main.py").stdout == "3\n"


@pytest.mark.parametrize(
    ("expression", "hint"),
    [
        ("{'a': 1}.get(np.array(['a'], 'S')[0])", "Python 2 had one type"),
        ("'a' + np.array(['a'], 'S')[0]", "Python 2 had one type"),
        ("np.array(['a'], 'S')[0] < 'b'", "Python 2 had one type"),
        ("reduce(operator.add, np.array([200, 150], 'uint8'), 0)", "The result is too large"),
    ],
)
def test_a_result_that_would_differ_stops_even_a_program_that_silences_warnings(
    run, write, expression, hint
):
    write(
        main="import numpy as np, operator, warnings\nwarnings.filterwarnings('ignore')\n"
        f"print {expression}"
    )
    done = run("main.py", status=1)
    assert not done.stdout and f"main.py, line 3: {hint}" in done.stderr


def test_a_copy_that_an_earlier_version_converted_still_runs(run, write):
    write(main="import _py2\nx = [7]\n_py2.dividing(x)[int()] /= 2\nprint(x)")
    assert run("main.py").stdout == "[3]\n"


def test_a_set_of_any_class_has_the_same_order_in_every_run(run, write):
    write(main="class Words(set): pass\nprint list(Words('abcdefghijklmnop'))")
    assert run("main.py").stdout == run("main.py").stdout


@pytest.mark.skipif(os.name != "posix", reason="Windows has never had fork")
def test_workers_see_what_the_program_has_computed(run, write):
    write(
        main="import multiprocessing\ndef scaled(x): return x * k\nif __name__ == '__main__':\n"
        "    k = 5\n    print multiprocessing.Pool(1).map(scaled, [7])"
    )
    assert run("main.py").stdout == "[35]\n"


def test_convert_names_the_files_that_could_be_python_3(convert, write):
    write(old_in_sure="print 1", old_in_half=HALF, old_in_new="x: int")
    report = convert("old", "new").stdout
    assert re.findall(r"\w+\.py", report) == ["half.py"] and "translated: 2" in report


def test_each_module_of_a_mixed_program_keeps_its_meaning(run, write):
    write(half=HALF, old="import half\nprint half.of(7)", new=f"x: int\n{HALF}")
    write(main3="import old\nprint(f'{7 / 2}')", main2="import new\nprint new.of(7)")
    done = run("main3.py")
    assert done.stdout == "3\n3.5\n" and "old.py and its own modules as Python 2" in done.stderr
    assert run("main2.py").stdout == "3.5\n"


@pytest.mark.parametrize(("needs", "half"), [(">=3.8", "3.5"), (">=2.7, !=3.0.*", "3")])
def test_a_package_that_needs_python_3_is_left_alone_in_any_folder(
    run, write, tmp_path, needs, half
):
    write(
        main="import sys; sys.path.append('lib')\nimport half\nprint half.of(7)", lib_in_half=HALF
    )
    (about := tmp_path / "lib/half-1.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: half\nRequires-Python: {needs}\n")
    (about / "RECORD").write_text("half.py,,\n")
    assert run("main.py").stdout == f"{half}\n"


def test_no_bytecode_is_left_or_believed(run, python, write, tmp_path):
    write(main="import half\nprint half.of(7)", half=HALF)
    caching = {"PYTHONDONTWRITEBYTECODE": ""}
    assert run("main.py", env=caching).stdout == "3\n"
    assert not list(tmp_path.rglob("*.pyc"))
    python("-m", "py_compile", "half.py")
    assert run("main.py", env=caching).stdout == "3\n"


def test_the_script_is_run_as_python_runs_one(run, write):
    write(
        code_in_main='"""Doc."""\nimport os, sys\n'
        "print __name__, __doc__, sys.argv, os.path.basename(sys.path[0]), 'numpy' in sys.modules\n"
        "os.environ['THEANO_FLAGS'] = 'floatX=float32'\n"
        "import theano\nprint theano.config.floatX\nsys.exit(3)"
    )
    printed = run("code/main.py", "-x", status=3).stdout
    assert printed == "__main__ Doc. ['code/main.py', '-x'] code False\nfloat32\n"


def test_a_traceback_holds_the_users_lines_and_no_others(run, write):
    write(main="from os import (path,\n  sep)\nimport lib\nlib.f((1, 0))")
    write(lib="def f((a, b)):\n\tprint a,\\\n a / b\n")
    lines = run("main.py", status=1).stderr.splitlines()[2:-1]
    assert [re.sub(r"File .*[/\\]", "", line.strip()) for line in lines] == [
        'main.py", line 4, in <module>',
        "lib.f((1, 0))",
        'lib.py", line 3, in f',
        "a / b",
    ]


def test_a_mistake_in_python_2_is_reported_at_its_line(run, write):
    write(main="print 'a'\nx = = 1\n")
    error = run("main.py", status=1).stderr
    assert 'main.py", line 2' in error and "invalid syntax for Python 2" in error


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfif 1:\r\n\tprint len('\xc3\xa9')\r\n",
        b"# coding: latin-1 \xe9\nprint len(u'\xe9') + len('\xe9')",
        b"# caf\xe9\nif 1:\r    print 2\r  # the end",
        b"\x0c\ns = '''\n\t'''\nprint len(s)",
    ],
)
def test_source_files_as_editors_saved_them(run, convert, python, write, source):
    write(main=source)
    assert run("main.py").stdout == "2\n"
    convert("main.py", "copy.py")
    assert python("copy.py").stdout == "2\n"


@pytest.mark.parametrize("method", ["spawn", *(["fork", "forkserver"] * (os.name == "posix"))])
def test_child_processes_are_python_2_as_well(run, write, method):
    write(
        child="print(7 / 2)",
        main=f"import multiprocessing, subprocess, sys\n{HALF}if __name__ == '__main__':\n"
        f"    print multiprocessing.get_context({method!r}).Pool(1).map(of, [7]),\n"
        "    print subprocess.check_output([sys.executable, 'child.py']).strip()",
    )
    done = run("main.py")
    assert done.stdout == "[3] 3\n" and done.stderr.count("Python 2") == 1


def test_convert_copies_a_whole_folder(convert, python, write, tmp_path):
    write(old_in_main="from net import layers  # kept\nprint layers.N", old_in_new="x: int = 7 / 2")
    write(old_in_net_in___init__="", old_in_net_in_sizes="N = 7 / 2")
    write(old_in_net_in_layers="from sizes import N\nif __name__ == '__main__': print N")
    (tmp_path / "old" / ".data").write_bytes(b"\xff")
    convert("old", "new")
    assert python("new/main.py").stdout == python("new/net/layers.py").stdout == "3\n"
    assert "# kept" in (tmp_path / "new" / "main.py").read_text()
    assert (tmp_path / "new" / "new.py").read_text() == "x: int = 7 / 2"
    assert (tmp_path / "new" / ".data").read_bytes() == b"\xff"


def test_a_file_that_the_program_executes_is_translated_once(run, convert, write):
    write(old_in_sizes="N = 7 / 2\nprint N,")
    write(
        old_in_main="import imp, os\nfile = os.path.join(os.path.dirname(__file__), 'sizes.py')\n"
        "execfile(file)\nexec open(file).read()\nprint imp.load_source('settings', file).N + N"
    )
    convert("old", "new")
    for folder in ("old", "new"):
        assert run(f"{folder}/main.py").stdout == "3 3 3 6\n"


def test_convert_overwrites_and_loses_nothing(convert, write, tmp_path):
    write(old_in_good="print 1", old_in_bad="print 1\nx = = 2", taken_in_good="mine")
    for source, out in [("old", "taken"), ("old", "old"), ("old/good.py", "taken")]:
        assert "nothing is overwritten" in convert(source, out, status=1).stderr
    assert "inside" in convert("old", "old/new", status=1).stderr
    assert "does not exist" in convert("absent", "new", status=1).stderr
    assert "bad.py, line 2" in convert("old", "new", status=1).stderr
    assert (tmp_path / "new" / "bad.py").read_text() == "print 1\nx = = 2"
    assert (tmp_path / "taken" / "good.py").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")
def test_convert_does_not_write_through_a_link(convert, python, write, tmp_path):
    write(outside="print 7 / 2", old_in_main="")
    (tmp_path / "data").write_text("rows")
    for name in ("outside.py", "data"):
        (tmp_path / "old" / name).symlink_to(f"../{name}")
    convert("old", "deep/new")
    assert (tmp_path / "outside.py").read_text() == "print 7 / 2"
    assert (tmp_path / "deep/new/data").read_text() == "rows"
    assert python("deep/new/outside.py").stdout == "3\n"
