import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.printing import debugprint


def test_pp_writes_the_expression():
    x, w = T.dmatrix("x"), T.dvector("w")
    assert theano.pp(T.exp(-T.dot(x.T, w))[1:] * 2) == "(exp((-dot(x.T, w)))[1:] * 2)"


def test_debugprint_opens_each_node_once(capsys):
    x = T.dscalar("x")
    e = T.exp(x)
    e.name = "e"
    debugprint(e * e)
    assert (
        capsys.readouterr().out == "mul [id A]\n |exp [id B] 'e'\n | |x [id C]\n |exp [id B] 'e'\n"
    )


def test_debugprint_shows_a_function_as_it_runs():
    s = theano.shared(0.0, "s")
    text = debugprint(theano.function([], [], updates={s: T.log(1 + s)}), file="str", ids="")
    assert text == "log1p (update of s)\n |s\n"


def test_stacked_diamonds_print_briefly():
    y = T.dscalar("x")
    for _ in range(60):
        y = y * y
    assert max(map(len, [theano.pp(y), debugprint(y, file="str"), repr(y)])) < 20_000


def lines(subject, **options):
    return debugprint(subject, file="str", **options).splitlines()


def test_debugprint_stops_at_a_depth_or_a_name():
    e = T.exp(T.dscalar("x"))
    e.name = "e"
    assert [len(lines(-e, depth=depth)) for depth in (0, 1, 2, -1)] == [0, 1, 2, 3]
    assert [len(lines(y, stop_on_name=True)) for y in (e, -e)] == [1, 2]


def test_debugprint_has_each_style_of_id():
    x = T.dscalar("x")
    assert lines(x, ids="int") + lines(x, ids="id") == ["x [id 0]", f"x [id {id(x)}]"]
    with pytest.raises(ValueError, match="CHAR"):
        lines(x, ids="char")


def test_calls_of_debugprint_can_share_their_ids():
    e, done, used = T.exp(T.dscalar("x")), {}, {}
    assert lines(e, done=done) == lines(e, used_ids=used)
    assert lines(T.sin(e), done=done) == ["sin [id C]", " |exp [id A]"]
    assert lines(T.sin(e), used_ids=used) == ["sin [id C]", " |exp [id A]", " | |x [id B]"]


def test_debugprint_shows_storage_and_clients():
    e = T.exp(theano.shared(2.5, "s"))
    assert lines(e, print_storage=True)[1] == " |s [id B] = 2.5"
    assert lines(e + T.sin(e), print_clients=True)[1] == " |exp [id B] clients: [id C] [id A]"
