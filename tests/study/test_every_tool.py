"""What must hold for all the tools alike: any op, any name, any size."""

import html
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import minitheano as theano
import minitheano.tensor as T
from minitheano import Elementwise, explain, formula
from minitheano.autodiff.luck import lucky_rules
from minitheano.study.canvas import save
from tests.helpers import variable_for
from tests.ops.test_every_op import CASES
from tests.study import subjects


@pytest.mark.filterwarnings("ignore:The gradient for .* is always zero")
@pytest.mark.parametrize("name", CASES)
@settings(max_examples=2)
@given(data=st.data())
def test_every_op_can_be_written_and_explained(name, data):
    case = data.draw(CASES[name])
    values = {variable_for(array, f"x{k}"): array for k, array in enumerate(case.arrays)}
    output = case.ours(*values)
    output = output[0] if isinstance(output, list | tuple) else output
    scale = T.dscalar("scale")
    cost = (output * scale).sum()
    wrt = [scale, *(v for v in values if v.type.is_float)]
    gradients = T.grad(cost, wrt, disconnected_inputs="ignore")
    assert formula(gradients).latex.count(r"\\") >= len(wrt) - 1
    pairs = zip(wrt, T.grad(cost, wrt, None, "ignore", return_disconnected="none"), strict=True)
    wrt = [v for v, gradient in pairs if gradient is not None]
    assert "∂cost/∂scale" in theano.draw(cost, wrt=wrt, values=values | {scale: 1}).source
    folded = theano.draw(cost, wrt=wrt, values=values | {scale: 1}, mode="forward", fold=True)
    assert "∂scale/∂scale" in folded.source


@pytest.mark.usefixtures("renderer")
def test_an_op_of_ones_own(tmp_path):
    cube_root = Elementwise("cube_root", np.cbrt, lambda g, out, x: g / (3 * out**2))
    x = T.dscalar("x")
    y = cube_root(x)
    assert str(formula(T.grad(y, x))) == "1 / (3 * cube_root(x) ** 2)"
    explanation = explain(y, x, {x: 8})
    assert (explanation[-1].rule, bool(explanation.check)) == ("cube_root", True)
    assert explanation[-1].value == pytest.approx(1 / 12)
    theano.draw(y, tmp_path / "y.svg", wrt=x)
    assert "cost = cube_root(x)" in subjects.texts_in(tmp_path / "y.svg")
    assert "np.cbrt" in theano.function([x], y).source


@pytest.mark.parametrize("name", subjects.ODD_NAMES)
@pytest.mark.usefixtures("renderer")
def test_names_stay_text(name, tmp_path):
    x, op = T.dscalar(name), Elementwise(f"op{name}", np.sin, lambda g, out, x: g * T.cos(x))
    with theano.name_scope(f"in {name}"):
        cost = op(T.log(1 + x))
    cost.name = f"of {name}"

    theano.draw(cost, tmp_path / "g.svg", wrt=x, values={x: 1})
    texts = subjects.texts_in(tmp_path / "g.svg")
    assert all(f"{prefix}{name}" in texts for prefix in ("op", "in ", "of "))

    explanation = explain(cost, x, {x: 1})
    f = theano.function([x], cost, name=name)
    for text in (formula(cost), explanation, f.rewrites):
        assert name in str(text)
    for text in (formula(cost), f.rewrites):
        latex = text._repr_latex_().strip("$").replace(r"\$", "")
        assert "<script" not in latex and "$" not in latex
    assert f(1) == pytest.approx(np.sin(np.log(2)))

    assert "<script" not in explanation.latex and "$" not in explanation.latex.replace(r"\$", "")

    explanation.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert html.escape(f"of {name}") in page and page.count("<script") == 1


@cache  # each renderer gets the same picture and explanation
def loop_with_the_name(name, mode):
    x, first = T.dmatrix(f"x {name}"), T.dvector(f"h {name}")
    w = theano.shared(np.eye(2), f"w {name}")
    cost = theano.scan(lambda x_t, h: T.dot(h, w) + x_t, x, first)[0][-1].sum()
    values = {x: np.ones((2, 2)), first: [1, 2]}
    return theano.draw(cost, wrt=w, values=values, mode=mode), explain(cost, w, values, mode=mode)


@pytest.mark.parametrize("name", subjects.ODD_NAMES)
@pytest.mark.parametrize("mode", ["reverse", "forward"])
@pytest.mark.usefixtures("renderer")
def test_names_stay_text_in_a_loop(name, mode, tmp_path):
    picture, explanation = loop_with_the_name(name, mode)
    assert f"h {name}_2" in subjects.texts_in(save(picture, tmp_path / "g.svg"))
    explanation.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<script") == 1


@pytest.mark.parametrize("name", subjects.ODD_NAMES)
def test_names_stay_text_in_a_plot(name, tmp_path):
    _, explanation = loop_with_the_name(name, "reverse")
    explanation.adjoint_norms().save(tmp_path / "plot.svg")
    assert f"h {name}" in subjects.texts_in(tmp_path / "plot.svg")


TOOLS = {
    "formula": lambda cost, wrt, values: str(formula(T.grad(cost, wrt[0]))),
    "draw": lambda cost, wrt, values: theano.draw(cost, wrt=wrt, values=values).source,
    "explain": lambda *model: str(explain(*model)),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_sixty_diamonds_do_not_explode(tool):
    assert len(TOOLS[tool](*subjects.diamonds(60))) < 250_000


@pytest.mark.parametrize("tool", TOOLS)
def test_five_thousand_nodes_are_refused(tool):
    with pytest.raises(ValueError, match=r"has [\d,]+ operations, and"):
        TOOLS[tool](*subjects.chain(5000))


def test_a_long_list_of_rewrites_is_cut():
    y = x = T.dscalar("x")
    for _ in range(2500):
        y = T.sin(y) * 1
    lines = str(theano.function([x], y).rewrites).splitlines()
    assert lines[-1] == "and 2,300 more" and max(map(len, lines)) < 100


def test_a_rewrite_shows_only_what_it_touched():
    cost, (x,), _ = subjects.diamonds(60)
    lines = [
        line.split() for line in str(theano.function([x], T.grad(cost, x)).rewrites).splitlines()
    ]
    assert ["fill_that_stretches_nothing", "fill(v1,", "1)", "->", "1"] in lines
    assert ["constant_folding", "1", "/", "2", "->", "0.5"] in lines


def test_rewrites_show_both_sides():
    z = T.dscalar("z")
    f = theano.function([z], T.log(T.nnet.sigmoid(z)))
    assert str(f.rewrites) == "log_of_sigmoid  log(sigmoid(z))  ->  -softplus(-z)"


@pytest.mark.filterwarnings("ignore:The gradient for .* is always zero")
@pytest.mark.parametrize("name", CASES)
@settings(max_examples=2)
@given(data=st.data())
def test_no_rule_of_ours_is_taken_for_a_lucky_one(name, data):
    case = data.draw(CASES[name])
    values = {variable_for(array): array for array in case.arrays}
    output = case.ours(*values)
    output = output[0] if isinstance(output, list | tuple) else output
    wrt = [v for v in values if v.type.is_float]
    assert list(lucky_rules(T.cast(output, "float64").sum(), wrt, values, 1e-5)) == []
