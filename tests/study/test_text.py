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
