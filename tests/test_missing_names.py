import subprocess
import sys

import pytest

import minitheano as theano
import minitheano.tensor as T


@pytest.mark.parametrize(
    ("owner", "name", "home"),
    [
        (T, "relu", "T.nnet.relu"),
        (T, "conv2d", "T.nnet.conv2d"),
        (T, "svd", "T.nlinalg.svd"),
        (T, "pool_2d", "T.signal.pool.pool_2d"),
        (T, "scan", "theano.scan"),
        (T, "grad_clip", "theano.gradient.grad_clip"),
        (T.nnet, "tanh", "T.tanh"),
        (theano, "sigmoid", "T.nnet.sigmoid"),
        (T.vector(), "softmax", "T.nnet.softmax"),
    ],
)
def test_a_misplaced_name_is_pointed_to_its_home(owner, name, home):
    with pytest.raises(AttributeError, match=f"has no '{name}'. Use {home}.$"):
        getattr(owner, name)
    assert callable(eval(home))


@pytest.mark.parametrize(
    ("name", "meant"),
    [("sofmax", "T.nnet.softmax"), ("tanhh", "tanh"), ("dto", "dot"), ("Sum", "sum")],
)
def test_a_misspelt_name_is_looked_for_everywhere(name, meant):
    with pytest.raises(AttributeError, match=f"nearest name is '{meant}'"):
        getattr(T, name)


@pytest.mark.parametrize(
    "script", ["import minitheano as m; m.relu", "import minitheano as m; m.tensor.relu"]
)
def test_a_traceback_ends_with_the_home_and_no_other_guess(script):
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stderr.endswith("Use T.nnet.relu.\n")


@pytest.mark.parametrize(
    "name", ["celu", "prelu", "relu6", "sinc", "amax", "conv1d", "softmin", "nanmean", "signbit"]
)
def test_another_function_is_not_offered_as_a_spelling(name):
    for owner in (T, T.nnet, T.vector()):
        with pytest.raises(AttributeError, match="does not implement it.$"):
            getattr(owner, name)


def test_python_adds_no_guess_of_its_own():
    script = "import minitheano.tensor as T; T.sinc"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stderr.endswith("does not implement it.\n")
