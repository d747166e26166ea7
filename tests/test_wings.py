"""`study/` and `legacy/` can each be deleted, and all that is not theirs still works."""

import ast
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

import minitheano
import minitheano.tensor as T

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "minitheano"
# What a user imports. Only these may name a wing.
PUBLIC = {"__init__.py", "tensor", "gradient.py", "printing.py", "cli", "methods.py"}
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *PACKAGE.glob("study/**/*.md")]
PAGES += [ROOT / "docs/tour.ipynb", *ROOT.glob("docs/site/playground/samples/*.py")]

PROGRAM = """
import pickle

import numpy as np

import minitheano as theano
import minitheano.errors
import minitheano.tensor as T
from minitheano import *
from minitheano.gradient import *
from minitheano.printing import *
from minitheano.tensor import *
from minitheano.tensor.nnet import *

# Learn the decay 0.5 of a running sum, from its last value: 1 + 0.5 + 0.25.
x, decay = dvector("x"), theano.shared(0.1)
sums, _ = theano.scan(lambda x_t, h: decay * h + x_t, x, constant(np.float64(0)))
cost = (sums[-1] - 1.75) ** 2
train = theano.function([x], cost, updates=theano.optim.sgd(cost, decay, 0.1))
for _ in range(60):
    train([1, 1, 1])
assert np.isclose(decay.get_value(), 0.5)
assert pickle.loads(pickle.dumps(train))([1, 1, 1]) < 1e-9

assert jacobian(x**2, x).eval({x: [3]}).tolist() == [[6]]
assert Print("seen")(x).eval({x: [3]}) == 3
stable = theano.function([x], log(sigmoid(x)))
assert [rewrite.rule for rewrite in stable.rewrites] == ["log_of_sigmoid"]
assert "log_of_sigmoid" in str(stable.rewrites)
assert bool(exp(x)._repr_latex_()) == ("draw" in dir(theano))
try:
    T.relu
except AttributeError as error:
    print(error)
"""
NAMES = {
    "study": ["theano.draw", "theano.pp", "theano.printing.debugprint"],
    "legacy": ["theano.gof", "theano.install_as_theano", "theano.tensor.Op"],
}


@pytest.fixture(scope="module", params=["study", "legacy"])
def wing(request):
    return request.param


@pytest.fixture(scope="module")
def without(wing, tmp_path_factory):
    """Runs Python in a copy of the project that lacks the wing."""
    home = tmp_path_factory.mktemp(f"no_{wing}")
    for folder in "minitheano", "examples", "models":
        shutil.copytree(ROOT / folder, home / folder, ignore=shutil.ignore_patterns(wing))

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=home, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_a_model_with_a_loop_trains_on_what_is_left(without):
    assert "Use T.nnet.relu." in without("-c", PROGRAM)


def test_a_name_of_the_missing_wing_says_so(wing, without):
    script = f"""
import minitheano as theano
for name in {NAMES[wing]}:
    try:
        eval(name)
    except ImportError as error:
        print(error)
"""
    said = without("-c", script).splitlines()
    assert said == [
        f"mini{name} needs minitheano/{wing}/, which this copy lacks." for name in NAMES[wing]
    ]


def test_the_other_wing_works(wing, without):
    if wing == "legacy":
        script = "import minitheano as m; x = m.tensor.dscalar('x'); print(m.pp(m.tensor.exp(x)))"
        assert without("-c", script + "; m.explain, m.draw, m.formula, m.log_graph") == "exp(x)\n"
        return
    script = """
import minitheano, pickle
minitheano.install_as_theano()
import theano.sandbox.rng_mrg
from theano.compile import view_op
print(pickle.loads(pickle.dumps(view_op(theano.shared(2.0)))).eval())
"""
    assert without("-c", script) == "2.0\n"


@pytest.mark.parametrize("wing", ["legacy"], indirect=True)
def test_a_pickle_that_needs_the_missing_wing_says_so(without):
    stored = pickle.dumps(minitheano.compile.view_op(T.dscalar()))
    said = without("-c", f"import pickle; pickle.loads({stored!r})", status=1)
    assert "needs minitheano/legacy/" in said


def test_the_engine_names_no_wing_even_in_a_string():
    """import-linter misses `import_module("...")` and the imports under `TYPE_CHECKING`."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in {*PUBLIC, "study", "legacy"}:
            for node in ast.walk(ast.parse(path.read_bytes())):
                text = getattr(node, "module", None) or getattr(node, "value", None)
                text = node.name if isinstance(node, ast.alias) else text
                if isinstance(text, str) and re.fullmatch(r"(\S*\.)?(study|legacy)(\.\S*)?", text):
                    found.append(f"{path}: {text}")
    assert found == []


def test_importing_the_package_loads_no_wing(python):
    script = "import sys, minitheano.tensor, minitheano.gradient, minitheano.printing"
    assert not re.search("study|legacy", python("-c", script + "; print(*sys.modules)").stdout)


@pytest.mark.parametrize(
    ("name", "home"),
    [
        ("theano.draw", "minitheano.study.draw"),
        ("theano.printing.debugprint", "minitheano.study.text"),
        ("theano.gof.graph.inputs", "minitheano.legacy.queries"),
        ("T.largest", "minitheano.legacy.spellings"),
    ],
)
def test_an_editor_finds_a_lazy_name(name, home):
    code = f"import minitheano as theano, minitheano.tensor as T\n{name}"
    script = jedi.Script(
        code, project=jedi.Project(ROOT), environment=jedi.InterpreterEnvironment()
    )
    assert [found.module_name for found in script.infer()] == [home]


def test_the_rarer_paths_import_from_the_wheel(interpreter, tmp_path):
    script = "import minitheano.sandbox.rng_mrg as m, minitheano.errors; print(m.__file__)"
    done = subprocess.run([interpreter, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert Path(done.stdout.strip()).is_relative_to(interpreter.parents[1]), done.stderr


def test_every_import_that_the_docs_show_works(python):
    """Prose and shell commands show imports too, and `test_docs.py` runs only blocks of Python."""
    module, names = r"(?:mini)?theano[\w.]*", r"(?:\*|\w+(?:, \w+)*)"
    statement = rf"\bfrom {module} import {names}|\bimport {module}\b"
    shown = {found for page in PAGES for found in re.findall(statement, page.read_text())}
    assert len(shown) > 10
    listed = re.findall(r"minitheano\.[\w.]*\w", (ROOT / "docs/site/reference.py").read_text())
    lines = ["import minitheano, pkgutil; minitheano.install_as_theano()", *sorted(shown)]
    python("-c", "\n".join([*lines, *(f"pkgutil.resolve_name({name!r})" for name in listed)]))


def test_every_dotted_name_that_the_docs_show_exists(python):
    text = "\n".join(page.read_text() for page in PAGES)
    text = re.sub(r"## What is absent\n.*?\n## ", "", text, flags=re.DOTALL)
    shown = set(re.findall(r"(?<![\w./-])(?:mini)?theano(?:\.\w+)+", text)) - {"theano.md"}
    assert {"minitheano.models.files", "theano.gof.MissingInputError"} <= shown
    lines = ["import minitheano, pkgutil", "minitheano.install_as_theano()"]
    python("-c", "\n".join([*lines, *(f"pkgutil.resolve_name({n!r})" for n in sorted(shown))]))
