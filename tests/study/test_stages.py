"""`f.stages`, and the compiler's page before a browser opens it."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile import NanGuardMode
from minitheano.compiler import passes
from minitheano.ifelse import ifelse
from minitheano.study.canvas import rendered
from tests.study import networks

PASSES = ["as written", "merge", "stabilize", "simplify", "speed", "hoist", "inplace"]
PASSES += ["sparse_updates", "inline"]
x = T.dvector("x")


def by_name(f):
    return {stage.name: stage for stage in f.stages}


def training_step(model, **options):
    cost, weights, values = model
    updates = [(w, w - 0.1 * g) for w, g in zip(weights, T.grad(cost, weights), strict=True)]
    return theano.function(list(values), cost, updates=updates, **options), values


@pytest.mark.parametrize("network", [networks.mlp, networks.rnn])
def test_each_stage_gives_the_same_value_and_updates_nothing(network):
    f, values = training_step(network())
    assert [stage.name for stage in f.stages] == PASSES
    weights = [w.get_value() for w in f.get_shared()]
    costs = [stage(*values.values()) for stage in f.stages]
    for w, old in zip(f.get_shared(), weights, strict=True):
        assert np.array_equal(w.get_value(), old)
    assert_allclose(costs, [f(*values.values())] * len(PASSES))
    assert f.stages[-1].source == f.source
    assert not np.array_equal(f.get_shared()[0].get_value(), weights[0])  # but f itself trains


def test_every_pass_that_changes_the_code_has_a_stage():
    assert {*passes.PASSES} - {*PASSES} == {"keep_memory"}


def test_a_sparse_update_is_a_rewrite_of_its_own_stage():
    table, rows = theano.shared(np.ones((50_000, 4))), T.lvector("rows")
    f = theano.function([rows], updates={table: table - T.grad((table[rows] ** 2).sum(), table)})
    stages = by_name(f)
    assert [rewrite.rule for rewrite in stages["sparse_updates"].rewrites] == ["sparse_updates"]
    assert theano.measure(stages["inplace"], [1]).flops >= 200_000 > theano.measure(f, [1]).flops
    assert "sparse_updates: " in str(theano.explain(f, {rows: [1]}))


def test_a_stage_has_only_the_passes_so_far():
    stages = by_name(theano.function([x], T.log(T.nnet.sigmoid(1 * x))))
    assert stages["merge"]([-800]) == -np.inf and stages["stabilize"]([-800]) == -800
    assert [rewrite.rule for rewrite in stages["stabilize"].rewrites] == ["log_of_sigmoid"]
    assert [rewrite.rule for rewrite in stages["simplify"].rewrites] == ["neutral_operand"]
    assert "out=" in stages["inplace"].source and "out=" not in stages["hoist"].source
    assert "sigmoid" in theano.draw(stages["merge"]).source
    assert "sigmoid" not in theano.draw(stages["stabilize"]).source


def test_merging_is_a_rewrite_and_also_inside_a_loop():
    states, _ = theano.scan(lambda h: T.sin(h) * T.sin(h), outputs_info=x, n_steps=2)
    stages = by_name(theano.function([x], [T.exp(x) + T.exp(x), states]))
    merged = [rewrite.after.owner.op.name for rewrite in stages["merge"].rewrites]
    assert merged.count("exp") == merged.count("sin") == 1
    assert [stages[name].source.count("np.exp") for name in PASSES[:2]] == [2, 1]


def test_a_rule_that_changes_nothing_visible_is_not_listed():
    f = theano.function([x], x * -T.constant(2.0))
    assert str(f.rewrites) == "constant_folding  -2  ->  -2"
    assert not any(stage.rewrites for stage in f.stages)


def test_the_stages_follow_the_mode():
    def twice(node):
        return node.inputs[0] + node.inputs[0] if node.op == T.neg else None

    mode = theano.Mode().excluding("speed", "inline", "sparse_updates").with_rules(twice)
    stages = by_name(theano.function([x], -x, mode=mode))
    assert list(stages) == [*PASSES[:2], "own rules", "stabilize", "simplify", "hoist", "inplace"]
    assert stages["merge"]([3]) == -3 and stages["own rules"]([3]) == 6
    assert str(stages["own rules"].rewrites) == "twice  -x  ->  x + x"
    assert list(by_name(theano.function([x], -x, mode=theano.Mode(optimizer=None)))) == PASSES[:1]


def test_the_page_lists_passes_rewrites_costs_and_then_the_source():
    f = theano.function([x], T.log(T.nnet.sigmoid(x)) * 1)
    text = str(theano.explain(f, {x: np.ones(10)}))
    assert re.findall(r"(?m)^([a-z_ ]+): \d+ flops", text) == PASSES
    assert "as written: 30 flops" in text and "stabilize: 40" in text and "simplify: 30" in text
    assert "log_of_sigmoid: log(sigmoid(x)) → -softplus(-x)" in text
    assert f.source.strip().endswith(text.partition("the source\n")[2])
    for same in (theano.explain(f, [np.ones(10)]), theano.explain(f, values={x: np.ones(10)})):
        assert "as written: 30 flops" in str(same)


def odd_functions():
    table, rows = theano.shared(np.ones((5, 2)), "table"), T.cast(x, "int64")
    shared_work = T.exp(x).sum()
    choices = [ifelse(x[k] > 0, shared_work, x[0]) for k in (0, 1)]
    yield theano.function([x], x)
    yield theano.function([x], T.log(1 + x), mode=NanGuardMode(), profile=True)
    yield theano.function([x], updates={table: T.inc_subtensor(table[rows], 1)})
    yield theano.function([x], choices[0] * choices[1])
    yield theano.function([x], [T.nlinalg.eigh(T.outer(x, x))[1], T.exp(x)[1:].shape])
    yield theano.function([x], theano.scan(T.exp, x, mode=NanGuardMode())[0])


@pytest.mark.parametrize("f", list(odd_functions()))
def test_each_step_names_parts_that_the_picture_has(f):
    page = theano.explain(f, {x: [1, 2]})
    ids = set(re.findall(r"\bid=(\w+)", page.dot))
    wanted = re.findall(r'data-(?:view|lights)="(.*?)"', page.html(None))
    assert ids >= set(" ".join(wanted).split()) > {"passes", "source"}


def test_names_stay_text(renderer):
    name = '</b><script>"&\\N$x\n'
    y, op = T.dvector(name), theano.Elementwise(name, np.cbrt, lambda g, out, v: g)
    with theano.name_scope(name):
        f = theano.function([y], T.log(1 + op(y)), name=name)
    page = theano.explain(f, {y: [1]})
    svg = rendered(page.graph, "svg").decode()
    texts = [text.text.strip() for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert texts.count(name.replace("\n", "\\n")) == 5  # before, after, and the op in the source
    assert page.html(svg).count("<script") == 1
    costs = theano.measure(f, [1])
    assert len(costs.table("scope").splitlines()) == 3
    assert ElementTree.fromstring(costs.plot()._repr_svg_()).find(".//{*}script") is None
    assert "<script>" not in f.stages[2].rewrites._repr_latex_().replace(r"\textless{}", "")


def test_refusals():
    f = theano.function([x], -x)
    with pytest.raises(theano.errors.MissingInputError, match="nothing for the inputs"):
        theano.explain(f)
    with pytest.raises(TypeError, match="only the values"):
        theano.explain(f, {x: [1]}, mode="forward")
    with pytest.raises(TypeError, match="only the values"):
        theano.explain(f, x, {x: [1]})
    with pytest.raises(TypeError, match="a dict from input to array"):
        theano.explain(f, np.ones(3))

    def long_step(h):
        for _ in range(401):
            h = T.sin(h)
        return h

    large = theano.function([x], theano.scan(long_step, x)[0])
    with pytest.raises(ValueError, match="at most 400 operations"):
        theano.explain(large, {x: [1]})
