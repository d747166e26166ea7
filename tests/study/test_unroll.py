"""A loop that is written out has the values and the gradients of the real one."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import explain, scan
from minitheano.gradient import grad_clip
from minitheano.ifelse import ifelse
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.scan_module import until
from minitheano.study.canvas import rendered
from minitheano.tensor.shared_randomstreams import RandomStreams
from tests.study import networks


def shares(explanation, name):
    steps = [s for s in explanation if s.kind == "backward" and s.variable.name == name]
    return [step.share for step in steps]


def test_the_adjoints_halve_at_each_step_back():
    explanation = explain(*networks.halving())
    assert [shares(explanation, f"h_{t}") for t in (1, 2, 3)] == [[0.25], [0.5], [1]]
    lines = [step for step in explanation if str(step.target) == "dcost/dw"]
    assert [(s.sign, s.share, s.value) for s in lines] == [
        ("=", 1 * 3.5, 3.5),
        ("+=", 0.5 * 3, 5),
        ("+=", 0.25 * 4, 6),
    ]


def test_an_rnn_agrees_with_a_copy_that_is_unrolled_by_hand():
    unrolled, by_hand = explain(*networks.rnn()), explain(*networks.rnn(by_hand=True))
    for name in ["h_1", "h_2", "h_3", "W", "U", "b"]:
        ours, theirs = (sorted(a.tolist() for a in shares(e, name)) for e in (unrolled, by_hand))
        assert len(ours) == (1 if name.startswith("h") else 3)
        np.testing.assert_allclose(ours, theirs, err_msg=name)


def fibonacci(x, h0, w, **options):
    first = {"initial": T.stack([h0, 2 * h0, h0**2]), "taps": [-3, -1]}
    return scan(lambda x_t, a, b: T.tanh(w * a + b * x_t), x, [first], **options)[0]


def windows(x, h0, w, **options):
    taps = {"input": x, "taps": [-1, 1]}
    return scan(lambda a, b, h: T.sin(a * h + w * b), taps, h0, **options)[0]


def several(x, h0, w, **options):
    def step(x_t, h, c):
        c = w * c + x_t
        return T.tanh(c * h), c, c**2, x_t, w

    h, c, y, same, fixed = scan(step, x, [h0, h0 + 1, None, None, None], **options)[0]
    return h[-1] * y + c[1] + same * fixed


def swapping(x, h0, w, **options):
    a, b = scan(lambda x_t, a, b: (b, a * w + x_t), x, [h0, h0 * w], **options)[0]
    return a * b


def stopping(x, h0, w, **options):
    return scan(lambda h: (h + w**2, until(h > 1)), None, h0, n_steps=1000, **options)[0] * x[0]


def backwards(x, h0, w, **options):
    return scan(lambda x_t, h: T.tanh(w * h + x_t), x, h0, go_backwards=True, **options)[0]


def nested(x, h0, w, **options):
    def step(x_t, h):
        return scan(lambda s: T.sin(w * s + x_t), None, h, n_steps=3, **options)[0][-1]

    return scan(step, x[:3], h0, **options)[0]


def layers(x, h0, w, **options):
    return backwards(backwards(x, h0, w, **options), h0, w, **options)


def counting(x, h0, w, **options):
    total = theano.shared(0.5, "total")
    ys, updates = scan(lambda x_t: (total * h0, {total: total * w + x_t}), x, **options)
    return ys + updates[total]


def noisy(streams):
    def model(x, h0, w, **options):
        rng = streams(1)
        return scan(lambda x_t, h: w * h * rng.uniform((2,)).sum() + x_t, x, h0, **options)[0]

    return model


def clipped(x, h0, w, **options):
    def step(x_t, h):
        return grad_clip(3 * grad_clip(w, -1, 1) * h + x_t, -2, 2)

    return scan(step, x, h0, **options)[0]


def squashed(x, h0, w, **options):
    return T.log(scan(lambda x_t, h: T.nnet.sigmoid(w * h + x_t), x, h0, **options)[0])


def branching(x, h0, w, **options):
    return scan(lambda x_t, h: ifelse(x_t > 0, T.sqrt(x_t) * h, w * h), x, h0, **options)[0]


def folding(x, h0, w, **options):
    return theano.foldr(lambda x_t, h: w * h + x_t, x, h0)[0]


def differentiated(x, h0, w, **options):
    return T.grad(backwards(x, h0, w, **options).sum(), x)


LOOPS = [fibonacci, windows, several, swapping, stopping, backwards, nested, layers, counting]
LOOPS += [noisy(RandomStreams), noisy(MRG_RandomStreams), clipped, squashed, branching, folding]
LOOPS += [differentiated]


def model_of(loop, **options):
    x, h0, w = T.dvector("x"), T.dscalar("h0"), T.dscalar("w")
    cost = (loop(x, h0, w, **options) ** 2).sum()
    return cost, [x, h0, w], {x: [0.3, -0.2, 0.9, 0.5], h0: 0.4, w: 0.6}


@pytest.mark.parametrize("truncate_gradient", [-1, 1, 3])
@pytest.mark.parametrize("loop", LOOPS)
def test_the_lines_add_up_to_what_grad_gives(loop, truncate_gradient):
    cost, wrt, values = model_of(loop, truncate_gradient=truncate_gradient)
    real = theano.function(wrt, [cost, *T.grad(cost, wrt)], no_default_updates=True)
    value, *gradients = real(*values.values())

    explanation = explain(cost, wrt, values, unroll=True)
    assert "scan" not in [step.node.op.name for step in explanation if step.node]
    assert [s.value for s in explanation if s.kind == "forward"][-1] == pytest.approx(value)
    computed = [step for step in explanation if step.value is not None]
    totals = {step.variable: step.value for step in computed if step.kind == "backward"}
    for variable, gradient in zip(wrt, gradients, strict=True):
        np.testing.assert_allclose(totals.get(variable, 0), gradient, atol=1e-12)


@cache  # each renderer gets the same pictures
def pictures_of(loop):
    cost, wrt, values = model_of(loop)
    return [theano.draw(cost, wrt=wrt, values=values, fold=fold) for fold in (None, False)]


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.usefixtures("renderer")
def test_every_loop_can_be_drawn(loop):
    assert all(b"step 2" in rendered(picture, "svg") for picture in pictures_of(loop))


@pytest.mark.parametrize("unroll", [True, False])
@pytest.mark.parametrize("loop", LOOPS[:-1])
def test_forward_mode_goes_through_every_loop(loop, unroll):
    cost, wrt, values = model_of(loop, truncate_gradient=1)
    direction = dict(zip(wrt, [[1, 2, 3, 4], 5, 6], strict=True))
    explanation = explain(cost, wrt, values, mode="forward", direction=direction, unroll=unroll)
    assert len(explanation.check.rows) == 1 and explanation.check


@pytest.mark.parametrize("truncate_gradient", [-1, 1])
@pytest.mark.parametrize("part", [slice(None), -1])
@pytest.mark.parametrize("squash", [T.nnet.sigmoid, lambda z: T.nnet.softmax(z)[0]])
def test_a_stable_form_still_reaches_into_the_steps(squash, part, truncate_gradient):
    x = T.dmatrix("x")
    cost = T.log(scan(squash, x, truncate_gradient=truncate_gradient)[0][part]).sum()
    values = {x: [[-800, 0], [-900, 1]]}
    last = explain(cost, x, values)[-1]
    assert last.rule != "scan" and np.isfinite(last.value).all()
    np.testing.assert_allclose(last.value, T.grad(cost, x).eval(values))


def test_a_stack_or_one_of_its_rows_may_be_a_target():
    x = T.dvector("x")
    states = scan(lambda x_t, h: 0.5 * h + x_t, x, T.zeros(()))[0]
    last, states.name = states[-1], "states"
    last.name = "last"
    explanation = explain(3 * last + states.sum(), [states, last], {x: [1, 2, 3]})
    assert sum(shares(explanation, "states")).tolist() == [1, 1, 4]
    assert shares(explanation, "last") == [3]


def test_a_row_of_a_stack_of_truth_values_can_be_picked():
    x = T.dvector("x")
    is_positive = scan(lambda x_t: x_t > 0, x)[0]
    explanation = explain(T.switch(is_positive[-1], x, 0).sum(), x, {x: [-1, 2]})
    assert sum(shares(explanation, "x")).tolist() == [1, 1]


def test_entries_are_numbered_by_their_place_in_the_sequence():
    lines = list(map(str, explain(*model_of(backwards))))
    assert lines[0] == "x_4 = x[3]" and "h_1 = tanh(v2)" in lines


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.usefixtures("renderer")
def test_the_frames_stand_side_by_side_in_order(fold, tmp_path):
    cost, wrt, values = networks.rnn(5)
    theano.draw(cost, tmp_path / "g.svg", wrt=wrt, values=values, fold=fold)
    clusters = ElementTree.parse(tmp_path / "g.svg").iterfind(".//{*}g[@class='cluster']//{*}text")
    titles = sorted((float(text.get("x")), text.get("y"), text.text) for text in clusters)
    assert [title for _, _, title in titles] == [f"step {t}" for t in range(1, 6)]
    assert len({y for _, y, _ in titles}) == 1


def test_truncation_shows_where_it_cuts():
    cost, wrt, values = networks.halving(truncate_gradient=2)
    explanation = explain(cost, wrt, values)
    assert [s.variable.name for s in explanation if "cut off" in s.rule] == ["h_1"]
    assert "expected with truncate_gradient" in str(explanation)
    source = theano.draw(cost, wrt=wrt, values=values).source
    assert source.count("cut off by") == 1 and "step 1, cut off by" in source
    assert explanation.adjoint_norms()["h"].tolist() == [0.25, 0.5, 1]


def test_when_a_loop_stays_whole():
    def is_whole(*model, **options):
        return any(step.rule == "scan" for step in explain(*model, **options))

    assert is_whole(*networks.rnn(9)) and not is_whole(*networks.rnn(9), unroll=True)
    assert is_whole(*networks.rnn(), unroll=False) and is_whole(*networks.rnn()[:2])
    with pytest.raises(ValueError, match="needs values"):
        explain(*networks.rnn()[:2], unroll=True)
    with pytest.raises(ValueError, match="fewer steps"):
        explain(*networks.rnn(500), unroll=True)

    x = T.dvector("x")
    doubled = scan(lambda x_t: 2 * x_t, x)[0].sum()
    assert is_whole(doubled, x, {x: []})
    failing = scan(lambda x_t: 2 * x_t, x, n_steps=5)[0].sum()
    assert is_whole(ifelse(x.shape[0] >= 5, failing, x.sum()), x, {x: [1, 2]})


def test_a_function_keeps_its_updates_when_it_is_unrolled():
    cost, (w,), values = networks.halving()
    f = theano.function(list(values), cost, updates={w: w - cost})
    source = theano.draw(f, values=values).source
    assert "h₃" in source and " update " in source and w.get_value() == 0.5


@pytest.mark.parametrize("factor", [0.1, 1.5])
def test_the_norms_vanish_or_explode_by_the_factor(factor, tmp_path):
    x, h0 = T.dvector("x"), T.dvector("h0")
    last = scan(lambda x_t, h: factor * h + x_t, x, h0)[0][-1]
    norms = explain(T.dot(last, [3, 4]), h0, {x: np.zeros(200), h0: [1, 1]}).adjoint_norms()
    np.testing.assert_allclose(norms["h"], 5 * factor ** np.arange(199.0, -1, -1))

    norms.save(tmp_path / "plot.svg")
    marks = ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}circle")
    across, down = np.array([(float(m.get("cx")), float(m.get("cy"))) for m in marks]).T
    assert len(across) == 200  # on a straight line, which rises if the gradient vanishes
    assert np.corrcoef(across, down)[0, 1] == pytest.approx(np.sign(factor - 1), abs=1e-4)


def test_norms_need_a_loop_and_values():
    with pytest.raises(ValueError, match="need values"):
        explain(*networks.rnn()[:2]).adjoint_norms()
    with pytest.raises(ValueError, match="no scan"):
        explain(*networks.mlp()).adjoint_norms()
