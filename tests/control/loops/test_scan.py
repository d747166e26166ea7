import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.compiler.evaluate import evaluate
from minitheano.control.loops.arguments import until
from minitheano.gof import MissingInputError
from minitheano.gradient import DisconnectedInputError, grad_clip, grad_scale
from tests.helpers import compiled, finite_differences, gradient, run, run_source, variable_for

rng = np.random.default_rng(0)
XS, H0, U, W = (rng.normal(0, 0.5, shape) for shape in [(5, 2, 3), (2, 4), (3, 4), (4, 4)])


def python_scan(fn, sequences=(), outputs_info=None, non_sequences=()):
    """The plainest form of scan, as a Python loop."""
    rows = []
    for entries in zip(*sequences, strict=True):
        past = [] if outputs_info is None else [rows[-1] if rows else outputs_info]
        rows.append(fn(*entries, *past, *non_sequences))
    return np.array(rows), {}


def rnn(xp, scan, xs, h0, u, w):
    return scan(lambda x, h: xp.tanh(xp.dot(x, u) + xp.dot(h, w)), [xs], h0)[0]


def gated(xp, scan, xs, h0, u, w):
    def step(x, h, w):
        gate = 1 / (1 + xp.exp(-xp.dot(xp.sin(x), u) - xp.dot(h, w)))
        return gate * h + (1 - gate) * xp.dot(h * h, w.T)

    return scan(step, [xs], h0, [w])[0][-1]


def on_vectors(xp, scan, xs, h0, u, w):
    return scan(lambda x, h: xp.tanh(xp.dot(u.T, x) + xp.dot(w, h)), [xs[:, 0]], h0[0])[0]


def nested(xp, scan, xs, h0, u, w):
    def outer(x, h):
        return h * scan(lambda row, total: xp.cos(total + xp.dot(row, u)), [x], w[0])[0]

    return scan(outer, [xs], h0)[0]


def mapped(xp, scan, xs, h0, u, w):
    return scan(lambda x: (xp.dot(x, u) * h0).sum() * w[0], [xs])[0]


@pytest.mark.parametrize("model", [rnn, gated, on_vectors, nested, mapped])
def test_values_and_two_derivatives_equal_a_python_loop(model):
    arrays = [XS, H0, U, W]
    inputs = [variable_for(array) for array in arrays]
    out = model(T, theano.scan, *inputs)
    first = T.grad(T.sin(out).sum(), inputs)
    slope = sum((g**2).sum() for g in first)
    outputs = [out, *first, *T.grad(slope, inputs)]

    f = compiled(inputs, outputs)
    got = f(*arrays)
    assert_allclose(got[0], model(np, python_scan, *arrays))
    slope_at = compiled(inputs, slope)
    for k in range(4):
        want = finite_differences(lambda *a: np.sin(model(np, python_scan, *a)).sum(), arrays, k)
        assert_allclose(got[1 + k], want, atol=1e-7)
        assert_allclose(got[5 + k], finite_differences(slope_at, arrays, k), rtol=1e-5, atol=1e-6)

    plain = evaluate(outputs, dict(zip(inputs, arrays, strict=True)))
    for other in (
        [plain[output] for output in outputs],
        compiled(inputs, outputs, mode=theano.Mode(optimizer=None))(*arrays),
        pickle.loads(pickle.dumps(f))(*arrays),
        run_source(f, *arrays),
    ):
        for value, want in zip(other, got, strict=True):
            assert_allclose(value, want, atol=1e-12)


def test_zero_steps_keep_the_shapes():
    out = run(lambda *v: rnn(T, theano.scan, *v), XS[:0], H0, U, W)
    slopes = run(lambda *v: T.grad(rnn(T, theano.scan, *v).sum(), v), XS[:0], H0, U, W)
    assert out.shape == (0, 2, 4)
    assert [g.shape for g in slopes] == [(0, 2, 3), H0.shape, U.shape, W.shape]
    assert not any(g.any() for g in slopes)

    def reshaping(xs, h0):
        return theano.scan(lambda x, h: h.reshape((-1, 4))[::-1], xs, h0)[0]

    assert run(reshaping, XS[:0], H0).shape == (0, 2, 4)


def test_sequences_are_cut_to_the_shortest_and_may_run_backwards():
    def pairs(a, b, **options):
        return theano.scan(lambda x, y: 10 * x + y, [a, b], **options)[0]

    a, b = np.arange(1.0, 5), np.arange(1.0, 3)
    assert run(pairs, a, b).tolist() == [11, 22]
    assert run(lambda *v: pairs(*v, go_backwards=True), a, b).tolist() == [42, 31]
    assert gradient(lambda *v: pairs(*v, go_backwards=True), a, b).tolist() == [0, 0, 10, 10]
    with pytest.raises(ValueError, match="n_steps is 3, but a sequence has 2"):
        run(lambda *v: pairs(*v, n_steps=3), a, b)


def test_taps():
    def spread(x):
        return theano.scan(lambda a, b: b - a, {"input": x, "taps": [-2, 1]})[0]

    def fibonacci(start):
        return theano.scan(T.add, outputs_info={"initial": start, "taps": [-2, -1]}, n_steps=5)[0]

    assert run(spread, np.arange(6.0) ** 2).tolist() == [9, 15, 21]
    assert run(fibonacci, np.array([0.0, 1])).tolist() == [1, 2, 3, 5, 8]
    assert gradient(lambda v: fibonacci(v)[-1], np.array([0.0, 1])).tolist() == [5, 8]


def test_until_includes_the_step_that_stops():
    def powers(x):
        return theano.scan(lambda p: (p * x, until(p * x > 20)), outputs_info=1.0, n_steps=10**9)[0]

    assert run(powers, np.array(3.0)).tolist() == [3, 9, 27]
    assert gradient(powers, np.array(3.0)) == 1 + 6 + 27
    assert gradient(powers, np.array(3.0), order=2) == 2 + 18


def test_truncate_gradient():
    def sums(x):
        return theano.scan(T.add, x, 0.0, truncate_gradient=2)[0]

    assert gradient(sums, np.ones(4)).tolist() == [0, 0, 2, 1]


def test_truncation_spares_first_values_that_later_steps_read_and_forward_mode():
    x, start = T.dvectors("x", "start")
    taps = {"initial": start, "taps": [-3]}
    products, _ = theano.scan(T.mul, x, taps, truncate_gradient=2)
    assert T.grad(products.sum(), start).eval({x: [1, 2, 3], start: [1, 1, 1]}).tolist() == [
        0,
        2,
        3,
    ]
    sums, _ = theano.scan(lambda v, n: n + grad_scale(v, 5), x, 0.0, truncate_gradient=2)
    assert T.Rop(sums, x, T.ones_like(x)).eval({x: [1, 1, 1]}).tolist() == [1, 2, 3]


def test_shared_variables_change_only_if_the_updates_are_used():
    total, log = theano.shared(1.0), theano.shared(np.zeros(0))
    x = T.dvector("x")
    seen, updates = theano.scan(
        lambda v: (total, {total: total * v, log: T.concatenate([log, v[None]])}), x
    )
    assert theano.function([x], seen)([2, 3]).tolist() == [1, 2]
    assert T.grad(updates[total], x).eval({x: [2, 3]}).tolist() == [3, 2]
    assert total.get_value() == 1
    theano.function([x], [], updates=updates + {})([2, 3])
    assert (total.get_value(), log.get_value().tolist()) == (6, [2, 3])


def test_a_default_update_advances_at_each_step_unless_it_is_passed_in():
    ticks = theano.shared(0)
    ticks.default_update = ticks + 1
    now = ticks * 1
    inside, updates = theano.scan(lambda: now, n_steps=3)
    outside, none = theano.scan(lambda v: v, non_sequences=now, n_steps=3)
    assert theano.function([], inside, updates=updates)().tolist() == [0, 1, 2]
    assert (outside.eval().tolist(), none) == ([3, 3, 3], {})


def test_grad_inside_a_step_gives_a_jacobian():
    x = T.dvector("x")
    y = x**2
    rows, _ = theano.scan(lambda i, y, x: T.grad(y[i], x), T.arange(y.shape[0]), None, [y, x])
    assert_array_equal(rows.eval({x: [4, 5]}), [[8, 0], [0, 10]])


def test_folds():
    x = T.dvector("x")
    outputs = [fold(lambda v, n: 10 * n + v, x, 0.0)[0] for fold in (theano.foldl, theano.foldr)]
    got = theano.function([x], [*outputs, theano.map(T.neg, x)[0].sum()])([1, 2, 3])
    assert got == [123, 321, -6]


def test_a_step_is_stabilised():
    def log_sigmoids(z):
        return theano.map(lambda v: T.log(1 / (1 + T.exp(-v))), z)[0]

    assert run(log_sigmoids, np.array([-1000.0, 1000])).tolist() == [-1000, 0]
    assert gradient(log_sigmoids, np.array([-1000.0, 1000])).tolist() == [1, 0]
    unstable = run(lambda z: T.grad(log_sigmoids(z).sum(), z, stabilize=False), np.array([-1e3, 0]))
    assert np.isnan(unstable[0])


def test_memory_does_not_grow_with_steps_that_nobody_reads():
    xs, w = T.dmatrices("xs", "w")
    last = theano.reduce(lambda x, h: h + T.dot(x, w), xs, T.zeros_like(w[0]))[0]
    f = theano.function([xs, w], last)
    arrays = np.ones((2000, 2)), np.ones((2, 10_000))  # 160 MB, for all the steps
    tracemalloc.start()
    assert f(*arrays)[0] == 4000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_mistakes():
    x, w = T.dmatrix("x"), theano.shared(1.0, "w")
    for error, message, arguments, options in [
        (ValueError, "n_steps", (lambda: w,), {}),
        (ValueError, "int64 scalar", (lambda v, n: n + v.sum(), x, 0), {}),
        (ValueError, "number of axes", (lambda v, n: n + v, x, 0.0), {}),
        (ValueError, "one entry per output", (lambda v, n: (n, v), x, 0.0), {}),
        (TypeError, "scalar", (T.neg, w), {}),
        (MissingInputError, r"\[w\]", (lambda v: v * w, x), {"strict": True}),
    ]:
        with pytest.raises(error, match=message):
            theano.scan(*arguments, **options)


def test_a_fault_in_a_step_is_told_in_its_terms():
    xs, w = T.dmatrices("xs", "w")
    f = theano.function([xs, w], theano.map(lambda x: T.dot(x, w), xs)[0])
    with pytest.raises(ValueError, match=r"^Cannot compute dot\(xs\[t\], w\)"):
        f(np.ones((4, 2)), np.ones((3, 3)))
    assert f(np.ones((0, 2)), np.ones((3, 3))).shape == (0, 3)


def test_a_state_may_not_change_its_shape():
    with pytest.raises(ValueError, match="shapes do not match"):
        run(lambda h: theano.scan(lambda v: v[1:], outputs_info=h, n_steps=1)[0], np.ones(3))


def test_an_output_may_not_change_its_shape():
    with pytest.raises(ValueError, match=r"keep its shape .* \[\(1,\), \(2,\)\]"):
        run(lambda x: theano.map(lambda n: x[:n], T.arange(1, 3))[0], np.ones(3))


def test_what_feeds_only_another_output_is_disconnected():
    x, w, first = T.dvector("x"), theano.shared(2.0, "w"), T.dscalar("first")
    (hs, ys), _ = theano.scan(lambda v, h: (h + v, h * T.exp(w)), x, [first, None])
    with pytest.raises(DisconnectedInputError, match="depend on w"):
        T.grad(hs.sum(), w)
    assert_allclose(T.grad(ys.sum(), x).eval({x: [1, 1], first: 0}), [np.exp(2), 0])


def test_a_step_changes_one_row_of_a_large_state_without_copying_it():
    table, rows = T.dmatrix("table"), T.lvector("rows")
    picked = theano.scan(lambda i, h: h + table[i], rows, T.zeros(2))[0]
    written = theano.reduce(lambda i, t: T.inc_subtensor(t[i], 1), rows, table)[0]
    f = theano.function([table, rows], T.grad(picked[-1].sum(), table))
    given = np.zeros((3, 2))
    assert f(given, [0, 2, 0]).tolist() == [[2, 2], [0, 0], [1, 1]]
    assert "add_at(np.array(" not in f.source
    assert written.eval({table: given, rows: [0, 0]})[:, 0].tolist() == [2, 0, 0]
    assert not given.any()


clipped_by_a_rule = theano.Elementwise("own_clip", np.positive, lambda g, out, x: T.clip(g, -1, 1))


@pytest.mark.parametrize(
    "clipped",
    [
        lambda w: grad_clip(w, -1, 1),
        lambda w: grad_clip(w + 1, -1, 1) - 1,
        lambda w: theano.map(lambda v: grad_clip(v, -1, 1), w[None])[0][0],
        clipped_by_a_rule,
    ],
)
def test_a_step_clips_at_each_step_even_what_does_not_change(clipped):
    w, x = T.dscalar("w"), T.dvector("x")
    before = clipped(w)
    for rows, _ in (
        theano.map(lambda v: before * v, x),
        theano.map(lambda v: clipped(w) * v, x),
        theano.map(lambda v, u: clipped(u) * v, x, w),
    ):
        assert T.grad(rows.sum(), w).eval({x: [5, 5, 5, -0.5], w: 1}) == 2.5
    once, _ = theano.map(T.mul, x, clipped(w))
    assert T.grad(once.sum(), w).eval({x: [5, 5, 5, -0.5], w: 1}) == 1


@pytest.mark.parametrize("fold", [theano.reduce, theano.foldl, theano.foldr])
def test_a_fold_over_nothing_is_its_first_value(fold):
    x, first = T.dvectors("x", "first")
    product, _ = fold(T.mul, x, first)
    f = theano.function([x, first], [product, T.grad(product.sum(), first)])
    assert [v.tolist() for v in f([], [7, 8])] == [[7, 8], [1, 1]]
    assert [v.tolist() for v in f([2, 3], [7, 8])] == [[42, 48], [6, 6]]
    tapped, _ = fold(T.add, x, {"initial": first, "taps": [-2, -1]})
    assert tapped.eval({x: [], first: [7, 8]}) == 8


@pytest.mark.parametrize(
    "loop",
    [
        lambda f, x, mode: theano.scan(f, x, mode=mode)[0][-1],
        lambda f, x, mode: theano.map(f, x, mode=mode)[0][-1],
        lambda f, x, mode: theano.reduce(f, x, None, mode=mode)[0],
        lambda f, x, mode: theano.foldl(f, x, None, mode=mode)[0],
        lambda f, x, mode: theano.foldr(f, x, None, mode=mode)[0],
    ],
)
def test_a_loops_mode_compiles_its_step(loop):
    x = T.dvector("x")
    guarded = theano.function([x], loop(T.log, x, "NanGuardMode"))
    for f in guarded, pickle.loads(pickle.dumps(guarded)):
        assert f([1]) == 0
        with pytest.raises(AssertionError):
            f([-1])
    plain = loop(lambda v: T.log(1 + T.exp(v)), x, theano.Mode(optimizer=None))
    assert plain.eval({x: [1000]}) == np.inf
    with pytest.raises(ValueError, match="mode"):
        loop(T.log, x, "fastest")


@pytest.mark.parametrize(
    "step",
    [
        lambda x: x[1:],
        lambda x: T.concatenate([x, x]).reshape((2, -1)),
        lambda x: theano.map(T.exp, x)[0],
        lambda x: T.nlinalg.matrix_inverse(T.diag(x))[1:],
        lambda x: theano.printing.Print("seen")(x)[::2],
    ],
)
def test_after_no_steps_any_output_has_the_shape_of_its_rows(step, capsys):
    xs = T.dmatrix("xs")
    rows, _ = theano.map(step, xs)
    f, nothing = theano.function([xs], rows), np.ones((0, 3))
    empty = [f(nothing), *run_source(f, nothing), evaluate([rows], {xs: nothing})[rows]]
    assert capsys.readouterr().out == ""
    assert {value.shape for value in empty} == {(0, *f(np.ones((1, 3))).shape[1:])}


def test_a_gradient_through_a_shared_variable_that_changes_shape_is_right_or_refused():
    log, x = theano.shared(np.array([3.0])), T.dvector("x")
    _, updates = theano.map(lambda v: {log: T.concatenate([log * v, v[None]])}, x)
    f = theano.function([x], T.grad(updates[log].sum(), [x, log]))
    assert [g.tolist() for g in f([2])] == [[4], [2]]
    with pytest.raises(ValueError, match="shared variable that a gradient passes through"):
        f([2, 5])
    _, updates = theano.map(lambda v: {log: T.stack([v, v])}, x)
    assert T.grad(updates[log].sum(), x).eval({x: [2, 5]}).tolist() == [0, 2]
    assert T.grad(updates[log].sum(), log).eval({x: [2, 5]}).tolist() == [0]


@pytest.mark.parametrize(
    "step, rows",
    [
        (lambda h: [-h + 5, 5 - h], [[3], [2], [3]]),
        (lambda h: [-h * -h, h * h], [[4], [16], [256]]),
    ],
)
def test_a_row_that_turns_out_to_equal_a_state_is_not_overwritten_with_it(step, rows):
    h = T.dvector("h")
    (_, stack), _ = theano.scan(step, outputs_info=[h, None], n_steps=3)
    assert stack.eval({h: [2]}).tolist() == rows
