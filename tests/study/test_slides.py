import re
from xml.etree import ElementTree

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from tests.study import networks, subjects
from tests.study.networks import named
from tests.study.subjects import texts_in, words_in

UPSTREAM = np.array([[1.0, 0, -1], [0, 2, 1], [3, -1, 2]])


def smallest_text(path):
    """In pixels, of a slide that must be 1280 by 720 and hold all of its text."""
    svg = ElementTree.parse(path).getroot()
    assert svg.get("viewBox") == "0.00 0.00 1280.00 720.00"
    transform = svg.find("{*}g").get("transform")
    zoom, _, _, right, down = map(float, re.findall(r"-?[\d.]+", transform))
    texts = list(svg.iterfind(".//{*}text"))
    for text in texts:
        assert 0 < zoom * (float(text.get("x")) + right) < 1280
        assert 14 < zoom * (float(text.get("y")) + down) < 720
    return zoom * min(float(text.get("font-size")) for text in texts)


@pytest.mark.parametrize(
    ("build", "upstream"),
    [(networks.mlp, None), (networks.layer_norm, UPSTREAM), (networks.attention, UPSTREAM)],
)
@pytest.mark.parametrize("with_values", [True, False])
@pytest.mark.usefixtures("renderer")
def test_no_text_on_a_slide_is_under_14_pixels(build, upstream, with_values, tmp_path):
    result, wrt, values = build()
    options = {"wrt": wrt, "values": values if with_values else None, "upstream": upstream}
    theano.draw(result, tmp_path / "g.svg", slide=True, **options)
    assert smallest_text(tmp_path / "g.svg") >= 14


@pytest.mark.usefixtures("renderer")
def test_long_formulas_are_wrapped_until_they_fit(tmp_path):
    X, *params = T.dmatrices("X", "W_Q", "W_K", "W_V")
    Q, K, V = (X @ W for W in params)
    head = T.nnet.softmax(Q @ K.T / T.sqrt(K.shape[1])) @ V
    theano.draw(head, tmp_path / "g.svg", wrt=params, upstream=head.type(), slide=True)
    assert smallest_text(tmp_path / "g.svg") >= 14


@pytest.mark.slow
@pytest.mark.usefixtures("renderer")
def test_a_graph_that_does_not_fit_is_refused(tmp_path):
    for length in (150, 900):
        cost, wrt, _ = subjects.chain(length)
        with pytest.raises(ValueError, match="does not fit on a slide"):
            theano.draw(cost, tmp_path / "g.svg", slide=True, fold=length < 200)
    with pytest.raises(ValueError, match="does not fit on a slide"):
        theano.explain(subjects.chain(100).cost + wrt[0], wrt).frames(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.usefixtures("renderer")
def test_frames_have_one_layout_and_reveal_each_number_at_its_step(tmp_path):
    steps = theano.explain(*subjects.small())
    files = steps.frames(tmp_path / "new")
    assert [file.name for file in files] == [f"step_0{k + 1}.svg" for k in range(len(steps))]
    places, visible = set(), []
    for file in files:
        assert smallest_text(file) >= 14 and file.read_text().count("#fde047") == 1
        svg = ElementTree.parse(file)
        texts = svg.findall(".//{*}g[@class='node']//{*}text")
        left = float(re.search(r"translate\((\S+)", svg.find("{*}g").get("transform"))[1])
        places.add(tuple((round(float(t.get("x")) + left), t.get("y")) for t in texts))
        visible.append({t.text for t in texts if t.get("fill") != "none"})
    assert len(places) == 1
    first_seen = [[number in seen for seen in visible].index(True) for number in ("6", "1.5")]
    assert first_seen == [0, len(steps) - 2]  # u = 2 * 3, and dc/dx = 1 + 3 / 6


@pytest.mark.parametrize("name", subjects.ODD_NAMES[:4])
@pytest.mark.usefixtures("renderer")
def test_names_stay_text_in_a_frame(name, tmp_path):
    x = T.dscalar(name)
    (frame,) = theano.explain(x, x, {x: 1}, upstream=2).frames(tmp_path)
    assert f"∂cost/∂`{name}` = upstream" in texts_in(frame)


def test_an_upstream_adjoint_gives_the_product_with_the_jacobian():
    x, g = T.dmatrices("x", "g")
    W, data = theano.shared(np.arange(6.0).reshape(2, 3), "W"), np.arange(6.0).reshape(3, 2)
    y = named(x @ W, "y")
    for upstream, values in [(UPSTREAM, {x: data}), (g, {x: data, g: UPSTREAM})]:
        steps = theano.explain(y, W, values, upstream=upstream)
        assert str(steps[-1]) == "dcost/dW = dot(x.T, dcost/dy)" and steps.check
        np.testing.assert_allclose(steps[-1].value, data.T @ UPSTREAM)
    assert str(steps[1]) == "dcost/dy = g" and "adjoint is given" in steps.page().html(None)


def test_an_upstream_adjoint_reaches_back_through_time():
    last, wrt, values = networks.halving()
    steps = theano.explain(last, wrt, values, upstream=10)
    assert steps[-1].value == pytest.approx(10 * (3.5 + 1.5 + 1)) and steps.check


def test_a_wrong_upstream_adjoint_is_refused():
    y, wrt, values = networks.layer_norm()
    with pytest.raises(AssertionError, match=r"the shape is \(2, 3\), not \(3, 3\)"):
        theano.explain(y, wrt, values, upstream=UPSTREAM[:2])
    with pytest.raises(ValueError, match="must have its shape"):
        theano.explain(y, wrt, upstream=1.0)
    for options in ({}, {"wrt": wrt, "mode": "forward"}):
        with pytest.raises(ValueError, match="backward pass"):
            theano.draw(y, upstream=UPSTREAM, **options)


@pytest.mark.parametrize(
    ("name", "latex", "picture"),
    [
        ("y_hat", r"\hat{y}", "y\u0302"),
        ("W_1", "W_{1}", "W₁"),
        ("b12", "b_{12}", "b₁₂"),
        ("alpha", r"{\alpha}", "α"),
        ("theta_bar_old", r"\bar{{\theta}}_{\text{old}}", "θ\u0304old"),
        ("x_hatch", r"x_{\text{hatch}}", "xhatch"),
        ("alphabet", r"{\text{alphabet}}", "alphabet"),
    ],
)
def test_names_are_set_as_mathematics(name, latex, picture):
    x = T.dscalar(name)
    assert (str(theano.formula(x)), theano.formula(x).latex) == (name, latex)
    assert f"= gamma({picture})" in words_in(theano.draw(T.gamma(x)).source)


def undefined_names(picture):
    """The made-up names, such as u₁, that are neither a box's title nor on a `where` line."""
    text = words_in(picture.source)
    defined = re.findall("<b>(.*?)</b>", picture.source) + re.findall(r"where (\S+) =", text)
    return set(re.findall(r"\b(?:[uv][₀-₉]+|(?:constant|named)\d+)", text)) - set(defined)


@pytest.mark.parametrize("seed", range(12))
def test_a_picture_defines_each_name_that_it_shows(seed):
    cost, wrt, _ = subjects.random_model(seed)
    mode = ["reverse", "forward"][seed % 2]
    assert not undefined_names(theano.draw(cost, wrt=wrt, mode=mode, fold=seed % 3 > 0))


def test_a_picture_defines_a_repeated_part_and_the_distance_of_forward_mode():
    x, v = T.dscalar("x"), T.dvector("v")

    def rule(g, out, x):
        part = T.sin(T.exp(x) + T.cos(x) * T.tanh(2 * x))
        return g * T.log(part) / part

    picture = theano.draw(theano.Elementwise("f", np.sin, rule)(x), wrt=x)
    assert "log(u₁)" in words_in(picture.source) and not undefined_names(picture)
    assert "r is the distance" in words_in(theano.draw(2 * v, wrt=v, mode="forward").source)


def test_a_notebook_shows_no_guard_in_a_list_of_gradients():
    cost, wrt, _ = subjects.binary_logistic()
    z = T.dscalar("z")
    text = repr([*T.grad(cost, wrt), T.grad(T.log(T.nnet.sigmoid(z)), z)])
    assert "ifelse" not in text and "unchanged" not in text
    assert repr(theano.ifelse.ifelse(z, z, -z)) == "ifelse(z, z, (-z))"


def test_a_notebook_shows_the_value_of_a_shared_variable():
    matrix = r"W_{1} = \begin{bmatrix} 1 & 0 \\ 0 & 1 \end{bmatrix}"
    assert matrix in theano.shared(np.eye(2), "W_1")._repr_latex_()
    assert "shape (9, 9), 0 to 1" in theano.shared(np.eye(9))._repr_latex_()
    assert T.shared_randomstreams.RandomStreams(0).normal((2,)).rng._repr_latex_()


def test_a_notebook_shows_the_stepping_page_inline():
    x = T.dscalar('"><script>alert(1)</script>')
    steps = theano.explain(T.sin(x), x, {x: 1})
    frame = ElementTree.fromstring(steps._repr_html_())
    assert (frame.tag, len(frame), frame.get("srcdoc").count("<script")) == ("iframe", 0, 1)
    assert theano.explain(*subjects.chain(101)[:2])._repr_html_() is None


def test_the_markers_of_checkpoint_and_vmap_say_what_their_operands_are_for():
    X, Y = T.dmatrices("X", "Y")
    cost = theano.checkpoint(T.tanh)(X).sum()
    assert "v2 = checkpoint(v1, keeping=[X])" in map(str, theano.explain(cost, X))
    f = theano.function([X], [cost, T.grad(cost, X)])
    assert "recompute(X, turn=" in words_in(theano.draw(f, rewritten=True).source)
    assert "vmap(X, alongside=[Y])" in words_in(theano.draw(theano.vmap(T.mul)(X, Y)).source)
