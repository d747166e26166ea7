import importlib
import re
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.printing import pydotprint
from tests.study import networks, subjects
from tests.study.subjects import texts_in, words_in


def parsed(subject, **options):
    return pygraphviz.AGraph(string=theano.draw(subject, **options).source)


def test_each_role_has_its_own_outline():
    x, w = T.dvector("x"), theano.shared(np.ones(9), "w")
    graph = parsed(T.exp(x * w) + np.arange(9.0))
    nodes = graph.nodes()
    outlines = {(n.attr["shape"], n.attr["style"], n.attr["peripheries"]) for n in nodes}
    assert (len(nodes), len(outlines)) == (6, 5)


@pytest.mark.usefixtures("renderer")
def test_small_constants_sit_in_the_box_and_order_shows(tmp_path):
    x = T.dscalar("x")
    y = (1 - x) / T.exp(x)
    theano.draw(y, tmp_path / "y.svg", plumbing=True)
    for text in ("v₁ = 1 - x", "v₂ = exp(x)", "v₃ = v₁ / v₂", "float64 scalar"):
        assert text in texts_in(tmp_path / "y.svg")
    assert len(parsed(y).nodes()) == 4


def test_each_adjoint_is_beside_its_value_and_flows_back():
    cost, wrt, values = subjects.small()
    graph = parsed(cost, wrt=wrt[0], values=values)
    boxes = {re.search("<b>(.*?)</b>", n.attr["label"])[1]: n for n in graph.nodes()}
    assert all(text in boxes["u"].attr["label"] for text in ("x * y", ">6<", "∂c/∂u", "0.1667"))
    assert ">1.5<" in boxes["x"].attr["label"] and "∂" not in boxes["y"].attr["label"]
    back = {tuple(edge) for edge in graph.edges() if edge.attr["dir"] == "back"}
    pairs = [("v₁", "c"), ("x", "c"), ("u", "v₁"), ("x", "u")]
    assert back == {(boxes[tail], boxes[head]) for tail, head in pairs}


def test_shortcuts_are_drawn_and_values_are_those_of_a_function():
    cost, wrt, values = subjects.binary_logistic()
    stable = theano.draw(cost, wrt=wrt, values=values).source
    assert stable.count("stable shortcut") == 2 and "nan" not in stable
    assert "(400, 784)" in stable and "10.75" in stable  # Theano's first cross-entropy
    literal = theano.draw(cost, wrt=wrt, values=values, stabilize=False).source
    assert "stable shortcut" not in literal and "nan" in literal


@pytest.mark.parametrize("build", [subjects.binary_logistic, subjects.softmax_logistic])
@pytest.mark.usefixtures("renderer")
def test_both_passes_are_legible_on_a_slide(build, tmp_path):
    cost, wrt, _ = build()
    theano.draw(cost, tmp_path / "g.svg", wrt=wrt)
    assert smallest_text_on_a_slide(tmp_path / "g.svg") >= 14


@pytest.mark.parametrize(
    "build", [networks.rnn, networks.lstm_cell, lambda: networks.lstm_cell(False, 4), networks.mlp]
)
@pytest.mark.parametrize("with_values", [True, False])
@pytest.mark.usefixtures("renderer")
def test_a_network_is_legible_on_a_slide(build, with_values, tmp_path):
    cost, wrt, values = build()
    theano.draw(cost, tmp_path / "g.svg", wrt=wrt, values=values if with_values else None)
    assert smallest_text_on_a_slide(tmp_path / "g.svg") >= 14


def smallest_text_on_a_slide(path):
    """In pixels."""
    svg = ElementTree.parse(path)
    width, height = map(float, svg.getroot().get("viewBox").split()[2:])
    smallest = min(float(text.get("font-size")) for text in svg.iterfind(".//{*}text"))
    return smallest * min(1920 / width, 1080 / height)


def test_a_folded_box_has_a_whole_gate_and_its_weights_gradients():
    cost, wrt, _ = networks.lstm_cell()
    text = words_in(theano.draw(cost, wrt=wrt).source)
    assert "sigmoid(dot(x, Wf)" in text and "∂cost/∂f = ∂cost/∂c * c₀" in text
    assert not re.search(r"\bv[₁-₉]", text)
    assert len(parsed(cost, fold=False).nodes()) == 26 + 15


def test_plumbing_appears_only_on_request():
    x, y = T.dmatrix("x"), T.ivector("y")
    cost = x[T.arange(y.shape[0]), y].sum() + T.cast(y, "float64").sum()
    plain, full = parsed(cost), parsed(cost, plumbing=True)
    assert (len(plain.nodes()), len(full.nodes())) == (6, 10)
    assert "float64" not in plain.string() and "int32" in full.string()


@pytest.mark.usefixtures("renderer")
def test_a_small_matrix_has_a_row_to_a_line(tmp_path):
    x = T.dmatrix("x")
    theano.draw(x, tmp_path / "x.svg", values={x: np.arange(16).reshape(4, 4)})
    heights = {
        t.text: t.get("y") for t in ElementTree.parse(tmp_path / "x.svg").iterfind(".//{*}text")
    }
    rows = [{heights[str(4 * row + k)] for k in range(4)} for row in range(4)]
    assert list(map(len, rows)) == [1] * 4 and len(set.union(*rows)) == 4
    assert "0 to 24" in theano.draw(x, values={x: np.arange(25).reshape(5, 5)}).source


def test_a_collapsed_scope_is_one_box_with_what_leaves_it():
    x, w = T.dvector("x"), theano.shared(np.ones(3), "w")
    with theano.name_scope("layer"):
        h = T.tanh(T.exp(x * w))
    h.name = "h"
    for collapse in (True, "layer", ["layer"]):
        graph = parsed(h.sum(), wrt=w, collapse=collapse)
        assert len(graph.nodes()) == 4 and "3 operations" in graph.string()
        assert "∂cost/∂h" in graph.string() and "v₁" not in graph.string()
    with pytest.raises(ValueError, match="'layer'"):
        theano.draw(h, collapse=["layers"])


def test_a_loops_body_is_a_cluster():
    x = T.dvector("x")
    ys, _ = theano.scan(lambda entry: T.exp(entry), sequences=x)
    graph = parsed(ys)  # pygraphviz frees a subgraph with its graph
    (body,) = graph.subgraphs()
    assert "inside scan" in body.string()
    assert any("exp(x[t])" in node.attr["label"] for node in body.nodes())


def test_the_longest_arrows_of_a_tangle_are_left_out_with_a_note():
    y = x = T.dscalar("x")
    for _ in range(200):
        y = y * x
    graph = parsed(y, fold=False)
    left_out = int(re.search(r"The (\d+) longest arrows", graph.string())[1])
    assert len(graph.edges()) + left_out == 399 and 0 < left_out < 200


@pytest.mark.usefixtures("renderer")
def test_jupyter_gets_svg():
    assert "<svg" in theano.draw(T.dscalar("x"))._repr_mimebundle_()["image/svg+xml"]


def test_pydotprint_lets_a_script_carry_on_past_a_huge_graph(tmp_path):
    with pytest.warns(UserWarning, match="1,200 operations"):
        pydotprint(subjects.chain(1200).cost, tmp_path / "g.png")
    assert [path.name for path in tmp_path.iterdir()] == ["g.dot"]


def test_a_function_shows_its_givens_and_updates():
    x, given, w = T.dscalar("replaced"), T.dscalar("given"), theano.shared(0.0, "w")
    f = theano.function([given], [], updates={w: T.log(1 + x)}, givens={x: given})
    graph = parsed(f)
    (update,) = [edge for edge in graph.edges() if "update" in edge.attr["label"]]
    assert "<b>w</b>" in update[1].attr["label"]
    assert "replaced" not in graph.string() and "log1p" not in graph.string()
    assert "log1p" in parsed(f, rewritten=True).string()


def test_name_scopes_are_clusters():
    with theano.name_scope("outer"), theano.name_scope("inner"):
        y = T.exp(T.dscalar("x"))
    graph = parsed(y + 1)
    (outer,) = graph.subgraphs()
    (inner,) = outer.subgraphs()
    assert len(inner.nodes()) == 1


@pytest.mark.usefixtures("renderer")
def test_control_characters_are_spelled_out(tmp_path):
    theano.draw(T.dscalar("a\nb\0") + 1, tmp_path / "g.svg")
    assert r"a\nb\x00" in texts_in(tmp_path / "g.svg")


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("SVG", b"<?xml"), ("dot", b"digraph")],
)
@pytest.mark.usefixtures("renderer")
def test_formats(tmp_path, suffix, start):
    theano.draw(T.dscalar("x") + 1, tmp_path / "new" / f"g.{suffix}")
    assert (tmp_path / "new" / f"g.{suffix}").read_bytes().startswith(start)


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match="svg"):
        theano.draw(T.dscalar("x"), tmp_path / "g.docx")


def test_without_graphviz_the_dot_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(
        importlib.import_module("minitheano.study.canvas"), "find_spec", lambda _: None
    )
    with pytest.warns(UserWarning, match="pip install"):
        theano.draw(T.dscalar("x"), tmp_path / "g.png")
    assert [path.name for path in tmp_path.iterdir()] == ["g.dot"]
    with pytest.raises(RuntimeError, match="pip install"):
        pydotprint(T.dscalar("x"), return_image=True)


@pytest.mark.usefixtures("renderer")
def test_pydotprint_adds_the_suffix(tmp_path, capsys):
    pydotprint(T.dscalar("x") + 1, outfile=str(tmp_path / "g"), var_with_name_simple=True)
    assert (tmp_path / "g.png").exists() and "g.png" in capsys.readouterr().out


def test_inputs_with_one_name_are_told_apart_by_number():
    source = theano.draw(T.dscalar("twin") / T.dscalar("twin")).source
    assert source.count("twin") == 2 and "input1 / input2" in source


def test_pydotprint_takes_theanos_arguments_in_order(tmp_path, capsys):
    y, looks = T.dscalar("x") + 1, (False, True, None, None, 70, False, False)
    assert pydotprint(y, None, True, "dot", *looks, True, True).startswith(b"digraph")
    pydotprint(y, tmp_path / "g.png", True, "dot", *looks, False)
    assert [path.name for path in tmp_path.iterdir()] == ["g.png.dot"]
    assert capsys.readouterr().out == ""
    with pytest.raises(ValueError, match="outfile"):
        pydotprint(y, tmp_path / "g.png", return_image=True)
    with pytest.raises(TypeError, match="out_file"):
        pydotprint(y, out_file="g.png")
