import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import consider_constant, grad_clip
from minitheano.printing import Print
from tests.helpers import gradient


def test_print_speaks_at_each_call_and_never_while_compiling(capsys):
    x = T.dvector("x")
    f = theano.function([x], Print("x is")(x) * Print("it's", ["shape", "max"])(np.array([2, 3])))
    assert capsys.readouterr().out == ""
    assert f([1, 2]).tolist() == f([1, 2]).tolist() == [2, 6]
    assert (
        capsys.readouterr().out == "x is __str__ = [1. 2.]\nit's shape = (2,)\nit's max = 3\n" * 2
    )


def test_print_speaks_at_each_step_of_a_loop(capsys):
    doubled, _ = theano.map(lambda entry: 2 * Print("at")(entry), np.array([1, 2]))
    assert doubled.eval().tolist() == [2, 4]
    assert capsys.readouterr().out == "at __str__ = 1\nat __str__ = 2\n"


def test_print_can_call_a_function_instead():
    seen = []
    x = T.dvector("x")
    y = Print("x", global_fn=lambda op, value: seen.append((op.message, value)))(x + 1)
    assert T.sqr(y).eval({x: [1, 2]}).tolist() == [4, 9]
    assert [(message, value.tolist()) for message, value in seen] == [("x", [2, 3])]


def test_print_refuses_an_attribute_that_no_array_has():
    with pytest.raises(AttributeError, match="shap"):
        Print("x", ["shap"])


def test_grad_clip_bounds_the_gradient_where_it_stands():
    x = np.array([-3.0, 0.1, 3])
    assert gradient(lambda v: grad_clip(2 * v, -1, 0.5) ** 2, x).tolist() == [-2, 0.8, 1]
    with pytest.raises(ValueError, match="lower bound"):
        grad_clip(x, 1, -1)


def test_consider_constant_stops_the_gradient():
    assert gradient(lambda v: v * consider_constant(v), np.array([3.0, 4])).tolist() == [3, 4]
