"""Generated code is read by students: it is short, well named, and has only what it uses."""

import ast
import builtins
import re

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.compiler.function import observers
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from tests.graph import originals


def step_of(model):
    compiled = []
    observers.append(compiled.append)
    try:
        model(originals.library("full"))
    finally:
        observers.pop()
    return compiled[0].source


@pytest.mark.parametrize(
    "model, names",
    [
        (originals.binary, "x_dot_w x_T d_w new_w new_b"),
        (originals.softmax_classifier, "all_x start stop x_dot_W log_p cost d_scores d_W new_W"),
    ],
)
def test_a_logistic_step_fits_on_one_screen(model, names):
    source = step_of(model)
    step = source[source.rindex("def ") :].splitlines()
    assert len(step) <= 32 and max(map(len, step)) <= 100 and len(source.splitlines()) <= 56
    assert set(names.split()) <= set(re.findall(r"\w+", "\n".join(step)))
    assert "add.at" not in source and "np.int64(" not in source
    assert len(re.findall(r"negative|= -", "\n".join(step))) <= 2


def test_the_softmax_gradient_is_written_as_by_hand():
    assert "p[rows, labels] -= 1" in step_of(originals.softmax_classifier)


@pytest.mark.parametrize(
    "build",
    [
        lambda x: T.argmax(x, axis=1),
        lambda x: [T.argmin(x), T.max(x), T.any(x), x.prod(), T.nnet.logsoftmax(x)],
        lambda x: T.grad(T.nnet.conv2d(x[None, None], x[None, None, :2, :2]).sum(), x),
        lambda x: T.shared_randomstreams.RandomStreams(1).normal(x.shape),
        lambda x: MRG_RandomStreams(1).binomial(x.shape),
        lambda x: theano.scan(lambda row: T.sort(T.gammaln(row)), x)[0],
    ],
)
def test_the_source_defines_what_it_uses_and_uses_what_it_defines(build):
    x = T.dmatrix("x")
    f = theano.function([x], build(x), name="main")
    nodes = list(ast.walk(ast.parse(f.source)))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    functions = {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound |= {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
    assert functions - read == {"main"}
    assert read - functions - bound - set(f.constants) - set(dir(builtins)) == set()


def test_argmax_is_one_line():
    x = T.dmatrix("x")
    assert len(theano.function([x], T.argmax(x, axis=1)).source.splitlines()) <= 5


def test_a_name_that_one_function_takes_over_stays_apart_in_another():
    """The forward step writes `gate *= ...`, and the backward step needs the gate afterwards."""
    xs, w, u = T.dmatrix("xs"), T.dmatrix("w"), T.dmatrix("u")

    def step(x, h):
        gate = T.nnet.sigmoid(T.dot(w, h))
        return x * T.tanh(T.dot(w, x + h) + gate * T.dot(u, h))

    values = list(np.random.default_rng(0).normal(size=(3, 4, 4)))
    total = theano.scan(step, xs, T.ones_like(xs[0]))[0][-1].sum()
    mode = theano.Mode().excluding("hoist")  # so that both steps compute the very same gate
    f = theano.function([xs, w, u], [total, T.grad(total, w)], mode=mode)
    nudge = 1e-6 * np.eye(4)
    above, below = (f(values[0], values[1] + change, values[2])[0] for change in (nudge, -nudge))
    assert np.trace(f(*values)[1]) == pytest.approx((above - below) / 2e-6, rel=1e-5)


def test_the_names_of_a_minibatch_stay_in_their_function():
    data, i, last = theano.shared(np.ones(9)), T.lscalar(), T.lscalar("start")
    first = 2 * i
    assert "start2:start]" in theano.function([i, last], [data[first:last], first]).source
    assert "start" not in theano.function([i], [first, data * first]).source
