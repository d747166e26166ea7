"""Each speed rule fires, keeps NumPy's values, and can be switched off."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import compiled, run, run_source, variable_for, written

rng = np.random.default_rng(0)
A, B, W = rng.normal(size=(40, 3)), rng.normal(size=(3, 30)), rng.normal(size=(40, 30))
ODD = rng.choice([-0.0, 1.5, -2.0, np.nan, np.inf], size=(40, 30))
FINITE = rng.choice([0.0, -0.0, 1.5, -1.5], size=(40, 30))

CASES = [
    ("cast_after_indexing", lambda xp, w: w.astype("int32")[2:5], W),
    ("power_by_products", lambda xp, w: w**3, ODD),
    ("power_by_products", lambda xp, w: w**4.0, ODD.astype("float32")),
    ("power_by_products", lambda xp, w: w**7, W),
    ("power_by_products", lambda xp, w: w**8, np.zeros((0, 3))),
    ("power_by_products", lambda xp, i: i ** np.float64(3), np.array([100, -7], "int8")),
    ("squares_by_dot", lambda xp, w: (w.T[::2] ** 2).sum(), W),
    ("mask_by_bits", lambda xp, w, v: xp.where(w > 0, v, 0), W, ODD),
    ("mask_by_bits", lambda xp, w, v: xp.where(w[0] > 0, 0, v.T.T), W, ODD.astype("float32")),
    ("widen_indices", lambda xp, w, i: w[i, i], W, np.array([2, -1, 2], "int8")),
    ("rows_by_dot", lambda xp, w, v: (w * v).sum(axis=-1), W, W[::-1]),
    ("cancel_signs", lambda xp, w, v: -w + v, FINITE, FINITE[::-1]),
    ("cancel_signs", lambda xp, w: -(3 * w), FINITE),
    ("cancel_signs", lambda xp, w, v: xp.exp(-w - v), W, FINITE),
    ("minus_outwards", lambda xp, w, v: -w * -v, W, FINITE),
    ("minus_outwards", lambda xp, w, v: w - -v * w, W, FINITE),
    ("minus_outwards", lambda xp, w: (-w).sum(axis=0), W),
    ("gates_together", lambda xp, w: xp.tanh(w[:, :7]) * xp.tanh(w[:, 7:14]), W),
    ("gates_together", lambda xp, w: xp.tanh(w[30:]) - xp.tanh(w[20:30]) * xp.tanh(w[10:20]), W),
    ("gates_together", lambda xp, w: xp.tanh(w[:, 1:99]).sum() + xp.tanh(w[:, 99:]).sum(), W),
    ("decay_by_a_factor", lambda xp, w, v: w - (0.01 * w + v), W, FINITE),
    ("decay_by_a_factor", lambda xp, w, v: w - (v + w * 0.01), FINITE, FINITE[::-1]),
    ("scale_inside", lambda xp, a, b, w: w - 0.1 * xp.dot(a, b), A, B, W),
    ("scale_inside", lambda xp, a, b, w: 0.1 * (xp.dot(a, b) + 3 * w), A, B, ODD),
    ("scale_inside", lambda xp, a, b, c: xp.dot(b.T, a.T) * c, A, B, np.array(np.inf)),
]


def fired(f):
    return {rewrite.rule for rewrite in f.rewrites}


@pytest.mark.parametrize("case", CASES)
def test_a_rule_keeps_the_value(case):
    rule, build, *arrays = case
    inputs = [variable_for(array) for array in arrays]
    fast = compiled(inputs, build(T, *inputs))
    plain = compiled(inputs, build(T, *inputs), mode=theano.Mode().excluding(rule))
    assert rule in fired(fast) - fired(plain)
    got, want = fast(*arrays), build(np, *arrays)
    assert got.dtype == want.dtype
    assert_allclose(got, want, atol=1e-14)
    assert_array_equal(np.signbit(got), np.signbit(want))


@pytest.mark.parametrize("exponent", [3.5, -3, 9, np.array([3.0, 3.0])])
def test_other_powers_are_left_to_numpy(exponent):
    x = T.dscalar("x")
    f = theano.function([x], x**exponent)
    assert "power_by_products" not in fired(f)
    assert_allclose(f(1.5), 1.5**exponent, strict=True)


SQUARE, SIDES = rng.normal(size=(61, 61)) + 30 * np.eye(61), rng.normal(size=(61, 3))
BANDED = np.triu(np.tril(SQUARE, 1), -1)  # its corners are 0, but it is no triangle


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("b", [SIDES, SIDES[:, 0], SIDES[:, :0]])
@pytest.mark.parametrize(
    "a, is_factorised",
    [(np.tril(SQUARE), False), (np.tril(SQUARE).T, False), (SQUARE, True), (BANDED, True)],
)
def test_only_a_triangle_is_solved_by_substitution(a, is_factorised, b, dtype, monkeypatch):
    a, b = a.astype(dtype), b.astype(dtype)
    a.flags.writeable = b.flags.writeable = False
    calls, solve = [], np.linalg.solve
    monkeypatch.setattr(np.linalg, "solve", lambda a, b: calls.append(a) or solve(a, b))
    assert_allclose(run(T.slinalg.solve, a, b), solve(a, b), atol=1e-6, strict=True)
    assert sorted(map(len, calls)) == ([61] if is_factorised else [30, 31])


def test_substitution_reports_a_singular_matrix_and_passes_on_a_nan():
    with pytest.raises(np.linalg.LinAlgError):
        run(T.slinalg.solve, np.tril(SQUARE, -1), SIDES)
    spoilt = np.tril(SQUARE)
    spoilt[3, 7] = np.nan
    assert np.isnan(run(T.slinalg.solve, spoilt, SIDES)).any()


def test_the_source_of_a_long_substitution_runs_by_itself():
    lower, y = np.linalg.cholesky(np.cov(rng.normal(size=(131, 200)))), rng.normal(size=131)
    a, b = T.dmatrix("a"), T.dvector("b")
    f = theano.function([a, b], T.slinalg.solve(a.T, T.slinalg.solve(a, b)))
    assert_allclose(run_source(f, lower, y)[0], np.linalg.solve(lower @ lower.T, y))


def test_substitution_can_be_switched_off():
    a, b = T.dmatrices("a", "b")
    mode = theano.Mode().excluding("solve_by_substitution")
    assert "substitute" in theano.function([a, b], T.slinalg.solve(a, b)).source
    assert "substitute" not in theano.function([a, b], T.slinalg.solve(a, b), mode=mode).source


def test_a_scalar_is_scattered_without_being_stretched():
    x = T.dvector("x")
    f = theano.function([x], T.grad(x[[0, 0, 1, 0]].mean(), x))
    assert "write_a_scalar" in fired(f) and f([1, 2, 3]).tolist() == [0.75, 0.25, 0]


def test_the_gradients_of_slices_are_scattered_into_one_array():
    x = T.dvector("x")
    f = theano.function([x], T.grad((x[:2] * x[1:]).sum() + x[0], x))
    assert "scatter_into_the_sum" in fired(f) and f([1, 2, 3]).tolist() == [3, 4, 2]
    assert f.source.count("np.zeros") == 1 and " + " not in f.source


@pytest.mark.parametrize(
    "parts, assigned",
    [
        ([np.s_[:2], np.s_[2:]], 2),
        ([np.s_[4:6], np.s_[:1], np.s_[1:4]], 3),
        ([np.s_[:3], np.s_[2:]], 1),
        ([np.s_[-2:], np.s_[-3:]], 0),
        ([np.s_[:2], np.s_[:, 2:]], 1),
        ([np.s_[::2], np.s_[1::3]], 0),
    ],
)
def test_a_slice_of_a_gradient_is_assigned_only_where_it_holds_zeros(parts, assigned):
    x = T.dmatrix("x")
    f = theano.function([x], T.grad(sum((x[part] ** 2).sum() for part in parts), x))
    want = np.zeros_like(W)
    for part in parts:
        want[part] += 2 * W[part]
    assert_allclose(f(W), want)
    step = f.source[f.source.rindex("def ") :]
    assert sum(map(step.count, ["] = ", "= set_at(", "out=fill1["])) == assigned


def shifted(xp, x):
    return written(xp, x, np.s_[1:], x[:-1] * 2)


def read_again(xp, x, y):
    return written(xp, x, np.s_[:5], y) + y.sum(axis=0)


@pytest.mark.parametrize(
    "build, goes_straight_in",
    [
        (lambda xp, w, k: written(xp, xp.exp(w), np.s_[:5], w[5:10] * w[0]), True),
        (lambda xp, w, k: written(xp, xp.exp(w), np.s_[::-1, 2:9], w[:, :7] / 3), True),
        (lambda xp, w, k: written(xp, xp.exp(w), np.s_[k:k], w[:0] * 2), True),
        (lambda xp, w, k: written(xp, xp.exp(w), np.s_[k:], w[k:] * 2), True),
        (lambda xp, w, k: shifted(xp, xp.exp(w)), True),  # the operand overlaps the slice
        (lambda xp, w, k: written(xp, w, np.s_[:5], w[5:10] * 2), False),  # w is the caller's
        (lambda xp, w, k: written(xp, xp.exp(w), np.array([3, 1]), w[:2] * 2), False),
        (lambda xp, w, k: written(xp, xp.exp(w), np.s_[:5], w[0] * 2), False),
        (lambda xp, w, k: read_again(xp, xp.exp(w), w[5:10] * 2), False),
    ],
)
def test_a_result_goes_straight_into_the_slice_that_is_set_to_it(build, goes_straight_in):
    w, k, given = T.dmatrix("w"), T.lscalar("k"), W.copy()
    f = compiled([w, k], build(T, w, k))
    assert_array_equal(f(given, 3), build(np, W, 3))
    assert_array_equal(given, W)
    assert bool(re.search(r"out=\w+\[", f.source)) == goes_straight_in
    plain = compiled([w, k], build(T, w, k), mode=theano.Mode().excluding("inplace"))
    assert "out=" not in plain.source


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize(
    "build",
    [
        lambda xp, w: written(xp, w * 2, np.s_[:, :1], -w[:, :1]),
        lambda xp, w: written(xp, w > 0, np.s_[:, :1], xp.isnan(w[:, 1:2])),
        lambda xp, w: written(xp, w[:, 0] > 0, np.s_[::-1], xp.isinf(w.flatten()[: len(ODD)])),
        lambda xp, w: written(xp, w * 2, np.s_[:, :1], w[:, :1] - w[:, 1:2]),
        lambda xp, w: written(xp, w * 2, np.s_[::-2], w[::2] * w[1::2]),
    ],
)
def test_a_slice_whose_entries_lie_apart_gets_the_right_values(build, width, dtype):
    """With such a slice as `out`, NumPy 2.4 gets `negative`, `isnan` and `isinf` wrong."""
    w = np.ascontiguousarray(ODD[:, :width], dtype)
    with np.errstate(invalid="ignore"):
        want = build(np, w)
    variable = variable_for(w)
    assert_array_equal(theano.function([variable], build(T, variable))(w), want)


def test_a_result_that_is_too_short_for_its_slice_is_not_stretched():
    w, v = T.dmatrices("w", "v")
    f = theano.function([w, v], T.set_subtensor(T.exp(w)[:5], v * 2))
    with pytest.raises(ValueError):
        f(W, W[:1])


@pytest.mark.parametrize("index, is_copy", [(np.array([2, 2]), True), (np.array(2), False)])
def test_rows_picked_by_an_array_are_overwritten_but_a_view_is_not(index, is_copy):
    w, i, given = T.dmatrix("w"), variable_for(index), W.copy()
    f = theano.function([w, i], T.exp(w[i]))
    assert_array_equal(f(given, index), np.exp(W[index]))
    assert_array_equal(given, W)
    assert ("out=" in f.source) == is_copy
    assert not np.shares_memory(theano.function([w, i], w[i])(given, index), given)


def test_gates_that_are_not_neighbours_stay_apart():
    z = T.dmatrix("z")
    f = theano.function([z], T.tanh(z[:, :5]) * T.tanh(z[:, 6:11]) + T.nnet.sigmoid(z[:, 5:10]))
    assert "gates_together" not in fired(f)


def test_a_slight_decay_keeps_its_digits():
    """In float32, 1 - 2e-8 is 1."""
    w = T.fvector("w")
    f = theano.function([w], w - (np.float32(2e-8) * w + w * w))
    assert "decay_by_a_factor" not in fired(f)


@pytest.mark.parametrize("shape", [(0,), (3,), (256,), (700, 3), (2000, 2000)])
def test_a_sum_of_squares_in_float32_loses_no_digits(shape):
    x = (1 + rng.random(shape)).astype("float32")
    v = variable_for(x)
    f = theano.function([v], (v**2).sum())
    assert "squares_by_dot" in fired(f) and f(x).dtype == "float32"
    assert_allclose(f(x), (x.astype(float) ** 2).sum(), rtol=3e-7)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("targets", [np.eye(30)[rng.integers(30, size=40)], rng.random((40, 30))])
def test_the_gradient_of_a_softmax_with_targets_is_one_step(targets, dtype):
    z, y = T.matrix("z", dtype), T.matrix("y", dtype)
    cost = T.nnet.categorical_crossentropy(T.nnet.softmax(z), y).mean()
    f = theano.function([z, y], T.grad(cost, z), allow_input_downcast=True)
    assert "softmax_with_targets" in fired(f) and "np.full" not in f.source
    p = np.exp(W) / np.exp(W).sum(axis=1, keepdims=True)
    want = (p * targets.sum(axis=1, keepdims=True) - targets) / 40
    assert_allclose(f(W, targets), want, atol=5 * np.finfo(dtype).eps)
    with pytest.raises(ValueError):
        f(W, targets[:1])


def test_many_small_targets_are_added_up_in_64_bits():
    z, y = T.fmatrices("z", "y")
    f = theano.function([z, y], T.grad(-(y * T.nnet.logsoftmax(z)).sum() / 2, z))
    targets = np.full((2, 50_000), 0.1 / 50_000, "float32", order="F")
    targets[:, 0] = 0.9
    assert "softmax_with_targets" in fired(f)
    assert_allclose(f(np.ascontiguousarray(np.log(targets)), targets), 0, atol=5e-6)


def test_a_mean_of_crossentropies_indexes_once_and_stretches_nothing():
    z, y = T.dmatrix("z"), T.ivector("y")
    cost = T.nnet.categorical_crossentropy(T.nnet.softmax(z), y).mean()
    f = theano.function([z, y], [cost, T.grad(cost, z)])
    step = f.source[f.source.rindex("def ") :]
    assert step.count("[rows, ") == 1 and "np.full" not in step and "np.empty" not in step
    assert_allclose(f(np.zeros((2, 2)), [0, 1])[1], [[-0.25, 0.25], [0.25, -0.25]])
    with pytest.raises(ValueError):
        f(np.zeros((2, 2)), [0])


def test_a_loop_checks_its_steady_lengths_at_the_first_step_alone():
    xs, h, w = T.dmatrix("xs"), T.dvector("h"), T.dmatrix("w")
    rows, _ = theano.scan(lambda x, h: T.tanh(x + T.dot(h, w)), xs, h)
    f = theano.function([xs, h, w], rows)
    step = f.source[f.source.index("def step") : f.source.index("def scan")]
    assert "raise" not in step
    assert f(np.ones((0, 1)), np.ones(3), np.eye(3)).size == 0
    with pytest.raises(ValueError):
        f(np.ones((2, 1)), np.ones(3), np.eye(3))  # NumPy alone would stretch x


def test_a_loop_checks_a_length_that_changes_at_every_step():
    xs, shrinking = T.dmatrix("xs"), theano.shared(np.ones(2))
    rows, updates = theano.scan(lambda x: (x + shrinking, {shrinking: shrinking[1:]}), xs)
    with pytest.raises(ValueError):
        theano.function([xs], rows, updates=updates)(np.ones((2, 2)))


def test_a_product_that_is_used_twice_is_made_once():
    a, b = T.dmatrices("a", "b")
    product = T.dot(a, b)
    assert "scale_inside" not in fired(theano.function([a, b], [product, 2 * product]))


def test_factors_are_not_joined_into_an_overflow():
    assert run(lambda w: 1e200 * (1e200 * w), np.zeros(2)).tolist() == [0, 0]


def test_threads_may_share_a_function_without_updates():
    x = T.dmatrix("x")
    f = theano.function([x], T.tanh(T.dot(x, W) + 1) * 2)
    batches = [rng.normal(size=(100 + k % 3, 40)) for k in range(300)]
    with ThreadPoolExecutor(4) as pool:
        for got, batch in zip(pool.map(f, batches), batches, strict=True):
            assert_allclose(got, np.tanh(batch @ W + 1) * 2)


def test_the_sign_of_a_zero_stays_as_the_user_wrote_it():
    assert run(lambda a, b: 1 / (-a - b), np.ones(2), -np.ones(2)).tolist() == [np.inf] * 2


@pytest.mark.parametrize(
    "shape, rows, labels",
    [
        ((3, 4), 3, [1, -1, 1]),
        ((1, 4), 1, [-2]),
        ((3, 4), 2, [0, 3]),  # the last row has no label
        ((3, 4), 3, [2]),  # one label for all
        ((3, 4), 1, [2, 0, 2]),  # all for the first row
        ((300, 4), 300, [1, 2, 3] * 100),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_gradient_of_a_softmax_with_labels_is_one_step(shape, rows, labels, weighted):
    z, n, y, v = T.dmatrix("z"), T.lscalar("n"), T.ivector("y"), T.dvector("v")
    picked = T.log(T.nnet.softmax(z))[T.arange(n), y]
    f = compiled([z, n, y, v], T.grad(-(picked * v if weighted else picked).sum(), z))
    assert "softmax_with_labels" in fired(f)
    scores, weights = rng.normal(size=shape), rng.random(max(rows, len(labels)))
    picks = np.zeros(shape)
    np.add.at(picks, (np.arange(rows), labels), weights if weighted else 1)
    p = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    want = p * picks.sum(axis=1, keepdims=True) - picks
    assert_allclose(f(scores, rows, labels, weights), want, atol=1e-14)
    with pytest.raises(IndexError):
        f(scores, rows, np.full(len(labels), 4, "int32"), weights)


@pytest.mark.parametrize("rows", [[2, 0, 1], [2, 0, 2], [3, -1], [[0, 1], [2, 3]], []])
def test_rows_are_added_to_once_for_each_time_that_they_are_named(rows):
    rows, start = np.array(rows, "int64"), rng.normal(size=(4, 3))
    table, i = theano.shared(start), variable_for(rows)
    new = T.inc_subtensor(table[i], table[i] + 1)
    want = start.copy()
    np.add.at(want, rows, start[rows] + 1)
    assert_allclose(new.eval({i: rows}), want)
    theano.function([i], updates={table: new})(rows)
    assert_allclose(table.get_value(), want)


@pytest.mark.parametrize("level", [0, 25, -1e4, 1e300])
def test_the_log_softmax_of_one_row_loses_no_digits(level):
    assert_allclose(run(T.nnet.logsoftmax, np.full((1, 4), float(level))), -np.log(4), rtol=1e-14)


def test_a_boolean_mask_of_rows_is_not_taken_for_arange():
    z, y = T.dmatrix("z"), T.lvector("y")
    cost = -T.log(T.nnet.softmax(z))[np.array([False, True]), y].sum()
    assert_allclose(T.grad(cost, z).eval({z: np.zeros((2, 2)), y: [1]}), [[0, 0], [0.5, -0.5]])
