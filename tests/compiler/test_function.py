import linecache
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile import UnusedInputError
from minitheano.gof import Apply, MissingInputError
from minitheano.graph.op import Layout, Op


def test_outputs_are_arrays_in_the_form_asked_for():
    x = T.dscalar("x")
    one = theano.function([x], x + 1)(1)
    assert type(one) is np.ndarray and one.shape == ()
    assert theano.function([x], [x + 1])(x=1) == [2]
    assert theano.function([], None)() == []


@pytest.mark.parametrize("form", [dict, list, iter])
def test_updates_and_givens_may_come_third_and_fourth(form):
    x, y, total = T.dscalar("x"), T.dscalar("y"), theano.shared(1.0)
    f = theano.function([y], total, form([(total, total + x)]), form([(x, 2 * y)]))
    assert [f(1), f(2), total.get_value()] == [1, 3, 7]


def test_theanos_own_order_has_mode_third():
    count = theano.shared(0)
    theano.function([], [], "FAST_RUN", [(count, count + 1)])()
    theano.function([], [], None, {count: 5})()
    assert count.get_value() == 5


def test_givens_replace_any_variable():
    x, s, c = T.dvector("x"), theano.shared(np.ones(2)), T.constant([1.0, 2.0])
    middle = T.exp(x)
    f = theano.function([x], middle + s * c, givens={middle: x, s: 2 * x, c: np.arange(3.0)})
    assert_array_equal(f([1, 1, 1]), [1, 3, 5])


def test_givens_swap_and_chain():
    a, b, x = T.dscalars("a", "b", "x")
    assert theano.function([a, b], a - b, givens={a: b, b: a})(1, 3) == 2
    assert theano.function([x], a * b, givens=[(a, x), (b, a + 1)])(3) == 12


def test_a_given_row_does_not_start_to_broadcast():
    a, b, row = T.dmatrix("a"), T.dmatrix("b"), T.drow("row")
    with pytest.raises(ValueError):
        theano.function([a, row], a + b, givens={b: row})(np.ones((2, 2)), np.ones((1, 2)))


def test_an_intermediate_variable_may_be_an_input():
    hidden = T.dvector("x") * np.ones(2)
    assert theano.function([hidden], hidden.sum())([1, 2, 3]) == 6


def test_clone():
    x, y = T.dscalars("x", "y")
    assert theano.clone(x * y, {x: x + 1, y: x}).eval({x: 3}) == 12


def test_default_updates():
    ticks, step = theano.shared(0), theano.shared(1)
    ticks.default_update, step.default_update = ticks + step, step * 2
    f = theano.function([], ticks)
    assert [f(), f(), f()] == [0, 1, 3]
    for options in ({"no_default_updates": True}, {"no_default_updates": [ticks]}):
        theano.function([], ticks, **options)()
    assert (ticks.get_value(), step.get_value()) == (7, 8)


@pytest.mark.parametrize(
    ("declare", "value"),
    [(T.ivector, [1, 2.0]), (T.dvector, np.array([1, 2])), (T.iscalar, np.int64(3))],
)
def test_a_value_that_converts_safely_passes(declare, value):
    x = declare()
    got = theano.function([x], x)(value)
    assert got.dtype == x.dtype and np.array_equal(got, value)


@pytest.mark.parametrize(
    ("declare", "value"),
    [(T.ivector, np.array([1, 2])), (T.ivector, [1.5]), (T.fvector, [0.1]), (T.bscalar, 300)],
)
def test_a_lossy_value_needs_allow_input_downcast(declare, value):
    x = declare("x")
    with pytest.raises(TypeError, match="^x is .* allow_input_downcast"):
        theano.function([x], x)(value)
    got = theano.function([x], x, allow_input_downcast=True)(value)
    assert_array_equal(got, np.array(value).astype(x.dtype))


def test_a_python_float_passes_for_floatx(float32):
    x = T.scalar()
    assert theano.function([x], x)(0.1) == np.float32(0.1)


@pytest.mark.parametrize(
    "value", [[1.0], np.ones((2, 2)), None, [["a"]], T.drow(), np.ma.masked_equal([[1.0]], 1)]
)
def test_a_value_of_the_wrong_kind_names_the_input(value):
    x = T.drow("pixels")
    with pytest.raises(TypeError, match="pixels"):
        theano.function([x], x)(value)


def test_wrong_arguments_to_function():
    x, n, s = T.dscalar("x"), T.iscalar("n"), theano.shared(np.float32(0), "s")
    for error, message, arguments, options in [
        (TypeError, "in a list", (x, x), {}),
        (TypeError, "givens", ([s], s), {}),
        (TypeError, "T.eq", ([x], x == 1), {}),
        (TypeError, "Only a shared", ([x], x), {"updates": {x: x}}),
        (TypeError, "update of s .*float32.*T.cast", ([x], x), {"updates": {s: s + x}}),
        (ValueError, "twice", ([], s), {"updates": [(s, s), (s, s)]}),
        (TypeError, "replacement for n", ([x], n), {"givens": {n: x}}),
        (TypeError, "no argument 'update'", ([x], x), {"update": {}}),
        (UnusedInputError, r"\[n\]", ([x, n], x), {}),
        (MissingInputError, "(?s)x: float64.*n: int32", ([], x + n), {}),
    ]:
        with pytest.raises(error, match=message):
            theano.function(*arguments, **options)
    with pytest.raises(TypeError, match="Missing required input: n"):
        theano.function([x, n], x + n)(1)


def test_a_shape_error_is_told_in_the_users_terms():
    x, w = T.dmatrix("x"), theano.shared(np.ones((4, 2)), "weights")
    cost = T.log(T.nnet.softmax(T.dot(x, w))).sum()
    with pytest.raises(ValueError) as caught:
        theano.function([x], T.grad(cost, w))(np.ones((5, 3)))
    message = str(caught.value)
    for part in ["dot(x, weights)", "(5, 3)", "(4, 2)", "test_function.py", "cost = T.log("]:
        assert part in message
    assert len(message.splitlines()) <= 6


def test_a_failed_call_changes_nothing():
    s, i = theano.shared(np.arange(2.0), "s"), T.lscalar("i")
    with pytest.raises(IndexError, match=r"s\[i\]"):
        theano.function([i], s[i] * 0, updates={s: s + 1})(2)
    assert_array_equal(s.get_value(), [0, 1])


def test_a_shape_is_found_without_the_values():
    x = T.dvector("x")
    huge = T.exp(T.outer(x, x))  # 8 TB
    f = theano.function([x], [huge.shape, huge[1:].shape, huge.flatten().shape])
    assert np.concatenate(f(np.ones(10**6))).tolist() == [10**6, 10**6, 10**6 - 1, 10**6, 10**12]


def test_skipped_work_still_raises_its_errors():
    x, y, i = T.dvector("x"), T.dvector("y"), T.lvector("i")
    f = theano.function([x, y, i], T.ones_like((x + y)[i].sum()))
    assert f([1, 2], [3, 4], [1]) == 1
    with pytest.raises(ValueError):
        f([1, 2], [3], [1])
    with pytest.raises(IndexError):
        f([1, 2], [3, 4], [2])


def test_a_temporary_is_not_overwritten_while_a_view_of_it_lives():
    x = T.dmatrix("x")
    t = T.exp(x)
    value = np.arange(4.0).reshape(2, 2)
    got = theano.function([x], [t.T, (t + 1) * t[::-1]])(value)
    assert_allclose(got, [np.exp(value).T, (np.exp(value) + 1) * np.exp(value)[::-1]])


def test_nothing_that_leaves_a_call_shares_memory():
    x, s = T.dvector("x"), theano.shared(np.ones(2))
    doubled, fixed = 2 * x, T.constant([1.0, 2.0])
    f = theano.function([x], [x, s, doubled, doubled[::-1], fixed], updates={s: doubled})
    given, before = np.ones(2), s.get_value(borrow=True)
    arrays = [given, before, *f(given), s.get_value(borrow=True), *f(given)]
    for k, array in enumerate(arrays):
        assert array.flags.writeable
        assert not any(np.shares_memory(array, other) for other in arrays[:k])


def test_names_never_become_code():
    names = [
        "np",
        "x); raise SystemExit(",
        "lambda",
        "1",
        "权重",
        "ｘ",
        "x",
        "x",
        "x_2",
        "ValueError",
    ]
    inputs = [T.dvector(name) for name in names]
    f = theano.function(inputs, T.add(*inputs), name="np\nimport os")
    assert f(*[[1.0]] * len(names)) == len(names)
    assert "权重" in f.source


def test_the_source_is_registered_for_debuggers():
    x = T.dscalar("x")
    f = theano.function([x], T.tanh(x), name="registered")
    (file,) = [name for name in linecache.cache if name.startswith("<minitheano registered")]
    assert f.source.endswith("".join(linecache.getlines(file))) and "np.tanh(x)" in f.source


@dataclass(frozen=True)
class SinAndCos(Op):
    def infer(self, x):
        return [Layout(x.dtype, ())] * 2

    def compute(self, x):
        return np.sin(x), np.cos(x)

    def pullback(self, node, adjoints, wanted):
        (sin, cos), (g_sin, g_cos) = node.outputs, adjoints
        return [(g_sin or 0) * cos - (g_cos or 0) * sin]


def test_an_op_may_have_several_outputs():
    x = T.dscalar("x")
    sin, cos = Apply(SinAndCos(), [x]).outputs
    got = theano.function([x], [cos, T.grad(sin * cos, x), T.grad(cos, x)])(0.3)
    assert_allclose(got, [np.cos(0.3), np.cos(0.6), -np.sin(0.3)])


class Unchanged(Op):
    def infer(self, x):
        return Layout(x.dtype, (None,))

    def compute(self, x):
        return x


@pytest.mark.parametrize(
    "op", [theano.Elementwise("through", lambda x: x, lambda g, out, x: g), Unchanged()]
)
def test_a_users_op_may_return_its_operand(op):
    x, given = T.dvector("x"), np.ones(2)
    assert theano.function([x], op(x) * 2)(given).tolist() == [2, 2]
    assert not np.shares_memory(theano.function([x], op(x))(given), given)
    assert given.tolist() == [1, 1]
