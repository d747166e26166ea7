import re

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import Elementwise, explain
from minitheano.control.branches import ifelse
from minitheano.errors import DisconnectedInputError, MissingInputError
from tests.helpers import compiled
from tests.study import subjects


def test_the_board():
    board = [" ".join(line.split()) for line in str(explain(*subjects.small())).splitlines()]
    assert board[:9] == [
        "forward u = x * y = 6",
        "v1 = log(u) = 1.792",
        "c = v1 + x = 3.792",
        "backward dc/dc = 1 = 1",
        "dc/dv1 = 1 (add) = 1",
        "dc/dx = 1 (add) = 1",
        "dc/du = dc/dv1 / u (log) = 0.1667",
        "dc/dx += dc/du * y (mul) = 0.5, total 1.5",
        "dc/dy = dc/du * x (mul) = 0.3333",
    ]
    assert board[9].startswith("check ok x") and board[10].startswith("ok y")


def test_wrt_may_be_a_generator():
    cost, wrt, values = subjects.small()
    assert len(explain(cost, iter(wrt), values).check.rows) == 2


def test_without_values_there_are_no_numbers():
    explanation = explain(*subjects.small()[:2])
    assert explanation.check is None and {step.value for step in explanation} == {None}


MODELS = [subjects.softmax_logistic(), *map(subjects.random_model, range(200, 240))]


@pytest.mark.parametrize("model", MODELS)
def test_following_the_backward_lines_by_hand_gives_the_gradient(model):
    cost, wrt, values = model
    explanation = explain(cost, wrt, values)
    known = {str(step.target): step.value for step in explanation if step.kind == "forward"}
    known |= {v.name: value for v, value in values.items()}
    known |= {v.name: v.get_value() for v in wrt if v not in values}

    def plain(text):
        return re.sub(r"dcost/d(\w+)", r"adjoint_\1", str(text))

    for step in explanation:
        if step.kind != "forward":
            value = np.broadcast_to(subjects.read(plain(step.formula), known), step.value.shape)
            known[plain(step.target)] = known[plain(step.target)] + value if step.adds else value
            np.testing.assert_allclose(known[plain(step.target)], step.value, 1e-7, 1e-9)
    gradients = compiled([*values], T.grad(cost, wrt))(*values.values())
    for variable, gradient in zip(wrt, gradients, strict=True):
        np.testing.assert_allclose(known[f"adjoint_{variable.name}"], gradient, 1e-7, 1e-9)


def test_each_stable_shortcut_is_a_line():
    z = T.dscalar("z")
    p = T.nnet.sigmoid(z)
    cost, p.name = T.log(1 - p), "p"
    stable = explain(cost, z, {z: 800})
    assert [str(step) for step in stable[-2:]] == ["cost = -softplus(z)", "dcost/dz = -p"]
    assert (stable[-2].value, stable[-1].value, bool(stable.check)) == (-800, -1, True)

    literal = explain(cost, z, {z: 800}, stabilize=False)
    assert [step.rule for step in literal[-3:]] == ["log", "sub", "sigmoid"]
    assert np.isnan(literal[-1].value) and not literal.check


def test_a_target_inside_a_stable_form_gets_a_pass_of_its_own():
    w = T.dscalar("w")
    p = T.nnet.sigmoid(2 * w)
    cost, p.name = T.log(p), "p"
    explanation = explain(cost, [w, p], {w: -400})
    last = {step.variable: step for step in explanation if step.kind == "backward"}
    assert (last[w].value, last[w].sweep, last[p].sweep) == (2, 0, 1)
    assert str(last[p]) == "dcost/dp = 1 / p" and "pass of its own" in str(explanation)
    assert "nan" not in theano.draw(cost, wrt=[w, p], values={w: -400}).source

    explanation = explain(cost + p, [w, p], {w: 0})  # no share is counted in both passes
    totals = {step.variable: step.value for step in explanation if step.kind == "backward"}
    assert (totals[w], totals[p]) == (1.5, 3)


def test_latex_is_an_align_block():
    a = T.dmatrix("A")
    first, *rows, last = explain((a * a).sum(), a, {a: [[1, 2], [3, 4e-9]]}).latex.splitlines()
    assert (first, last) == (r"\begin{align*}", r"\end{align*}")
    assert len(rows) == 6 and all(row.endswith(r"\\") for row in rows[:-1])
    assert r"\mathrel{+}=" in rows[-1]
    assert r"total } \begin{bmatrix} 2 & 4 \\ 6 & 8 \cdot 10^{-9} \end{bmatrix}" in rows[-1]


def test_it_shows_the_rule_that_grad_really_uses():
    wrong = Elementwise("wrong", np.sin, lambda g, out, x: g * 7 * x)
    x = T.dscalar("x")
    explanation = explain(wrong(x), x, {x: 1})
    assert str(explanation[-1]) == "dcost/dx = 7 * x" and "WRONG" in str(explanation)


def test_a_branch_that_is_not_taken_has_no_values():
    v, i = T.dvector("v"), T.lscalar("i")
    picked = v[i]
    explanation = explain(ifelse(i < v.shape[0], picked, (v**2).sum()), v, {v: [1, 2], i: 5})
    assert [step.value for step in explanation if step.variable is picked] == [None, None]
    assert [step.is_taken for step in explanation] == [s.value is not None for s in explanation]
    assert str(explanation).count("not taken") == explanation.latex.count("not taken") == 3
    totals = [step.value for step in explanation if step.variable is v and step.value is not None]
    assert totals[-1].tolist() == [2, 4]


def test_a_branch_that_is_computed_but_not_taken_has_a_zero_adjoint():
    x = T.dscalar("x")
    a = T.exp(x)
    a.name = "a"
    (step,) = [s for s in explain(ifelse(a > 9, a, x), x, {x: 0}) if str(s.target) == "dcost/da"]
    assert (str(step.formula), step.value) == ("ifelse(v1, 1, 0)", 0)


def test_a_loop_is_one_step_with_the_values_of_a_compiled_function():
    x = T.dvector("x")
    logs, _ = theano.scan(lambda z: T.log(T.nnet.sigmoid(z)), sequences=x)
    explanation = explain(logs.sum(), x, {x: [-800, 0]}, unroll=False)
    assert sum("scan" in str(step) for step in explanation if step.kind == "forward") == 1
    assert explanation[-1].rule == "scan" and explanation[-1].value.tolist() == [1, 0.5]
    assert explanation.check


def test_bad_arguments_name_the_cause(tmp_path):
    cost, (x, y), values = subjects.small()
    with pytest.raises(MissingInputError, match=r"\[y\]"):
        explain(cost, x, {x: 1})
    with pytest.raises(TypeError, match="input variables themselves"):
        explain(cost, x, {"x": 1, "y": 2})
    with pytest.raises(TypeError, match="scalar"):
        explain(T.stack([x, y]), x)
    with pytest.raises(DisconnectedInputError):
        explain(cost, theano.shared(1.0))
    with pytest.raises(ValueError, match=r"\.html"):
        explain(cost, x).save(tmp_path / "page.png")


@pytest.mark.usefixtures("renderer")
def test_the_page_stands_alone_and_every_light_is_in_its_picture(tmp_path):
    explanation = explain(*subjects.binary_logistic())
    explanation.save(tmp_path / "new" / "page.html")
    page = (tmp_path / "new" / "page.html").read_text(encoding="utf-8")
    assert not re.search(r"""(src|href)="(?!data:)|url\(|@import""", page)

    ids = {found.replace("&#45;", "-") for found in re.findall(r' id="([^"]+)"', page)}
    lights = [found.split() for found in re.findall(r'<li[^>]* data-lights="([^"]+)"', page)]
    assert len(lights) == len(explanation) and ids >= {id for group in lights for id in group}
    assert "xlink:href" not in page  # no cell is a link
