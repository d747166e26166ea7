import importlib
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.printing import pydotprint


def parsed(subject, **options):
    return pygraphviz.AGraph(string=theano.draw(subject, **options).source)


def texts_in(svg):
    return [element.text for element in ElementTree.parse(svg).iterfind(".//{*}text")]


def test_each_role_has_its_own_outline():
    x, w = T.dvector("x"), theano.shared(np.ones(9), "w")
    graph = parsed(T.exp(x * w) + np.arange(9.0))
    nodes = graph.nodes()
    outlines = {(n.attr["shape"], n.attr["style"], n.attr["peripheries"]) for n in nodes}
    assert (len(nodes), len(outlines)) == (6, 5)


def test_small_constants_sit_in_the_box_and_order_shows(tmp_path):
    x = T.dscalar("x")
    y = (1 - x) / T.exp(x)
    theano.draw(y, tmp_path / "y.svg")
    assert {"1 - x", "#1 / #2", "float64 scalar"} <= set(texts_in(tmp_path / "y.svg"))
    graph = parsed(y)
    (numerator,) = [edge[0] for edge in graph.edges() if "#1" in edge.attr["label"]]
    assert "1 - x" in numerator.attr["label"] and len(graph.nodes()) == 4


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


def test_names_stay_text(tmp_path):
    names = ['say "hi"', "<b>&amp;</b>", r"a\N\G\n", "back\\", "a -> b; }", "$x$", "权重"]
    theano.draw(T.stack([T.dscalar(name) for name in [*names, "a\nb\0"]]), tmp_path / "g.svg")
    assert {*names, r"a\nb\x00"} <= set(texts_in(tmp_path / "g.svg"))


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("SVG", b"<?xml"), ("dot", b"digraph")],
)
def test_formats(tmp_path, suffix, start):
    theano.draw(T.dscalar("x") + 1, tmp_path / "new" / f"g.{suffix}")
    assert (tmp_path / "new" / f"g.{suffix}").read_bytes().startswith(start)


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match="svg"):
        theano.draw(T.dscalar("x"), tmp_path / "g.docx")


def test_without_graphviz_the_dot_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(
        importlib.import_module("minitheano.study.draw"), "find_spec", lambda _: None
    )
    with pytest.warns(UserWarning, match="pip install"):
        theano.draw(T.dscalar("x"), tmp_path / "g.png")
    assert [path.name for path in tmp_path.iterdir()] == ["g.dot"]


def test_pydotprint_adds_the_suffix(tmp_path, capsys):
    pydotprint(T.dscalar("x") + 1, outfile=str(tmp_path / "g"), var_with_name_simple=True)
    assert (tmp_path / "g.png").exists() and "g.png" in capsys.readouterr().out
