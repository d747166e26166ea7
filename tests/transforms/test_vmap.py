"""`vmap`: its arguments, its indexing, and how it composes. The judge is a Python loop."""

import pickle
import tracemalloc
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.ifelse import ifelse
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.tensor.shared_randomstreams import RandomStreams

rng = np.random.default_rng(0)
X, W0, LABELS = rng.normal(size=(5, 3)), rng.normal(size=(3, 4)), np.array([0, 3, 1, 1, 2])


def declared(value):
    return T.TensorType(np.asarray(value).dtype, [False] * np.ndim(value))()


def assert_like_a_loop(fn, *values, loops=None):
    """Value and gradient of `vmap(fn)`, against `fn` compiled for one example."""
    values = [np.asarray(value) for value in values]

    def compiled(inputs, out):
        floats = [v for v in inputs if v.type.is_float]
        slopes = T.grad(T.sin(out).sum(), floats, disconnected_inputs="ignore")
        return theano.function(inputs, [out, *slopes], on_unused_input="ignore")

    singles, batches = [declared(value[0]) for value in values], list(map(declared, values))
    one, many = compiled(singles, fn(*singles)), compiled(batches, theano.vmap(fn)(*batches))
    want = zip(*(one(*example) for example in zip(*values, strict=True)), strict=True)
    for ours, theirs in zip(many(*values), want, strict=True):
        assert ours.shape == np.shape(theirs)
        assert_allclose(ours, theirs, atol=1e-12, equal_nan=False)
    if loops is not None:
        assert many.source.count("def scan") == loops


def test_per_example_gradients_are_stable_and_need_no_loop():
    xs, ys, W = T.dmatrix("xs"), T.lvector("ys"), theano.shared(1000 * W0)

    def gradient(x, y):
        return T.grad(-T.log(T.nnet.softmax(x @ W)[0, y]), W)

    f = theano.function([xs, ys], theano.vmap(gradient)(xs, ys))
    p = np.eye(4)[(X @ W0).argmax(axis=1)]
    want = X[:, :, None] * (p - np.eye(4)[LABELS])[:, None, :]
    assert_allclose(f(X, LABELS), want, atol=1e-9)
    assert_allclose(pickle.loads(pickle.dumps(f))(X, LABELS), want, atol=1e-9)
    assert "for " not in f.source.rpartition("def function")[2] and "ifelse" not in f.source


def test_a_stable_form_is_seen_from_outside():
    z = T.dvector("z")
    cost = T.log(theano.vmap(T.nnet.sigmoid)(z)).sum()
    assert_allclose(theano.function([z], [cost, T.grad(cost, z)[0]])([-900.0]), [-900, 1])


def test_an_outer_variable_can_be_replaced_after_a_gradient_has_jumped_over_it():
    z, xs = T.dscalar("z"), T.dvector("xs")
    p = T.nnet.sigmoid(z)
    slopes = theano.vmap(lambda x: T.grad(x * T.log(p), z))(xs)
    f = theano.function(
        [z, xs], slopes, givens={p: T.constant(np.float64(0.25))}, on_unused_input="ignore"
    )
    assert_allclose(f(0, [1, 2]), [0.75, 1.5])


def random_subscript(random):
    """Items for an array with four axes of length 3. A shape stands for an array of indices."""
    items = [
        random.choice([1, slice(None), slice(1, None), (), (2,), (2,), (3, 2)]) for _ in range(4)
    ]
    if random.random() < 0.4:
        start = random.randint(0, 4)
        items[start : random.randint(start, 4)] = [...]
    if random.random() < 0.4:
        items.insert(random.randint(0, len(items)), None)
    return items


@pytest.mark.parametrize("seed", range(60))
def test_any_subscript(seed):
    random, numbers = Random(seed), np.random.default_rng(seed)
    items = random_subscript(random)
    values = [numbers.normal(size=(4, 3, 3, 3, 3))]
    values += [numbers.integers(-3, 3, (4, *item)) for item in items if isinstance(item, tuple)]
    axes = [random.choice([0, None]) for _ in values]
    axes[random.randrange(len(axes))] = 0

    def where(indices):
        remaining = iter(indices)
        return tuple(next(remaining) if isinstance(item, tuple) else item for item in items)

    def ours(x, *indices):
        part = x[where(indices)]
        return part, T.inc_subtensor(part, 2 * part), T.set_subtensor(part, 7)

    def numpys(x, *indices):
        added, written = x.copy(), x.copy()
        np.add.at(added, where(indices), 2 * x[where(indices)])
        written[where(indices)] = 7
        return x[where(indices)], added, written

    pairs = list(zip(values, axes, strict=True))
    given = [value if axis == 0 else value[0] for value, axis in pairs]
    inputs = list(map(declared, given))
    f = theano.function(inputs, list(theano.vmap(ours, axes)(*inputs)))
    want = [numpys(*(value[k if axis == 0 else 0] for value, axis in pairs)) for k in range(4)]
    for got, expected in zip(f(*given), zip(*want, strict=True), strict=True):
        assert got.shape == np.shape(expected)
        assert_allclose(got, expected)
    assert "def scan" not in f.source


def test_axes_nests_and_nesting():
    a, b = T.dmatrices("a", "b")
    row = theano.vmap(lambda u, v: ((u - v) ** 2).sum(), in_axes=(None, -1))
    table = theano.vmap(row, in_axes=(0, None), out_axes=1)(a, b)
    assert_allclose(table.eval({a: X, b: W0}), ((X[None] - W0.T[:, None]) ** 2).sum(axis=2))

    def fn(pair, scale):
        return {"sum": scale * (pair[0] + pair[1]), "one": 1.0}

    found = theano.vmap(fn, (0, None), {"sum": 1, "one": 0})([a, 2 * a], 10)
    assert_allclose(found["sum"].eval({a: X}), 30 * X.T)
    assert found["one"].eval({a: X}).tolist() == [1] * 5
    assert_like_a_loop(theano.vmap(lambda u, v: u * v + u.shape[0]), [X, X], [X, 2 * X], loops=0)


@pytest.mark.parametrize("count", [0, 1])
def test_a_batch_of_one_or_none(count):
    def fn(x):
        return ifelse(x[0] > 0, T.tanh(x @ W0), T.sort(x @ W0))

    xs = T.dmatrix()
    assert theano.vmap(fn)(xs).eval({xs: X[:count]}).shape == (count, 4)
    assert theano.vmap(fn)(X[:count]).eval().shape == (count, 4)


def newton_root(a):
    def step(x):
        new = (x + a / x) / 2
        return new, theano.scan_module.until(abs(new - x) < 1e-9)

    return theano.scan(step, outputs_info=a, n_steps=50)[0][-1]


def recurrent(xs):
    def step(x, h, count):
        return T.tanh(h @ W0[:, :3] + x), count + 1

    states, counts = theano.scan(step, xs, [T.zeros((3,), "float64"), np.float64(0)])[0]
    return states * counts[-1]


def hessian_times(x):
    return theano.Rop(T.grad((T.tanh(x @ W0) ** 2).sum(), x), x, x)


def unless_nan(x):
    h = T.sqrt(x) @ W0[:, :3]
    return ifelse(T.isnan(h).any(), x, h)


def doubled(x):
    return theano.compile.ops.as_op([T.dvector], [T.dvector])(lambda v: 2 * v)(x)


SEQUENCES = rng.normal(size=(4, 5, 3))
COMPOSED = {
    "a loop": (recurrent, [SEQUENCES], 2),
    "the gradient of a loop": (lambda xs: T.grad(recurrent(xs).sum(), xs), [SEQUENCES], None),
    "a loop that stops": (newton_root, [[2.0, 100.0, 1.0]], None),
    "its own number of steps": (
        lambda x, n: theano.scan(T.sin, None, x, n_steps=n + 1)[0][-1],
        [X, LABELS],
        None,
    ),
    "its own length": (lambda x, n: (x[: n + 1] ** 2).mean(), [X, LABELS], None),
    "a length from a float": (lambda x: T.arange(5 * abs(x[0])).sum() * x, [X], None),
    "distinct values": (lambda x: T.extra_ops.Unique()(T.sgn(x)).sum() * x, [X], None),
    "equal pieces": (lambda x, n: np.split(x[0] * T.ones(2 * n), 2)[1].sum(), [X, LABELS], None),
    "the last steps": (lambda xs: theano.map(T.sin, xs)[0][-2:, 1:], [SEQUENCES], None),
    "a mask": (lambda x: T.grad(T.exp(x[x > 0]).sum(), x), [X], None),
    "forward mode": (hessian_times, [X], 0),
    "a jacobian": (lambda x: T.jacobian(T.tanh(x @ W0), x), [X], None),
    "a checkpoint": (theano.checkpoint(lambda x: T.tanh(T.tanh(x @ W0))), [X], 0),
    "two products": (lambda a, b: T.tensordot(a, b, 2) + (a.T @ b).sum(), [SEQUENCES] * 2, 0),
    "a root or not": (lambda x: ifelse(x[0] > 0, T.sqrt(x[0] * x**2).sum(), -x[1]), [X], 0),
    "a rejected entry": (lambda x: T.switch(x[0] > 0, T.sqrt(x[0]) * x, 0), [X], 0),
    "a NaN that the condition looks for": (unless_nan, [[X[0] ** 2, -(X[1] ** 2)]], 0),
    "a safe index": (lambda x, k: ifelse(k < 3, x[k], x.sum()), [X, LABELS], 0),
    "a branch that none takes": (lambda x, k: ifelse(k > 9, x[k + 9], x[0]), [X, LABELS], 0),
    "the gradient of branches": (
        lambda x: T.grad(ifelse(x[0] > 0, T.log(x[0]), ifelse(x[1] > 0, T.sqrt(x[1]), x[2])), x),
        [X],
        0,
    ),
    "branches in two vmaps": (
        theano.vmap(lambda x: ifelse(x.sum() > 0, T.log(x.sum()), x[0])),
        [SEQUENCES],
        0,
    ),
    "branches in a loop": (
        lambda xs: theano.scan(lambda x, h: ifelse(x > 0, T.sqrt(x) * h, h + x), xs, xs[0])[0],
        [X],
        2,
    ),
}


@pytest.mark.parametrize("case", COMPOSED)
def test_it_composes(case):
    fn, values, loops = COMPOSED[case]
    assert_like_a_loop(fn, *values, loops=loops)


def test_inside_a_loop_and_under_forward_mode():
    xs = T.dtensor3("xs")
    norms, _ = theano.map(theano.vmap(lambda row: row @ row), xs)
    assert_allclose(theano.Rop(norms, xs, xs).eval({xs: SEQUENCES}), 2 * (SEQUENCES**2).sum(2))


def test_a_users_op_runs_in_a_loop():
    xs = T.dmatrix("xs")
    assert_allclose(theano.vmap(doubled)(xs).eval({xs: X}), 2 * X)


def test_each_examples_share_is_clipped():
    xs, w = T.dvector("xs"), theano.shared(1.0)
    total = theano.vmap(lambda x: theano.gradient.grad_clip(w, -1, 1) * x)(xs).sum()
    assert T.grad(total, w).eval({xs: [5, 5, -0.5]}) == 1.5


def test_each_examples_share_is_clipped_at_each_step():
    xs, w = T.dmatrix("xs"), theano.shared(1.0)

    def steps(row):
        return theano.map(lambda x: theano.gradient.grad_clip(w, -1, 1) * x, row)[0]

    assert T.grad(theano.vmap(steps)(xs).sum(), w).eval({xs: [[5, 5], [5, -0.5]]}) == 2.5


def test_a_loop_keeps_only_the_step_that_is_read():
    xs, values = T.dmatrix("xs"), np.ones((100, 30))
    last = theano.vmap(lambda x: theano.scan(lambda h: h + 1, None, x, n_steps=200)[0][-1])(xs)
    f = theano.function([xs], last)
    tracemalloc.start()
    result = f(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(result, 201 * values)
    assert peak < 10 * values.nbytes


@pytest.mark.parametrize("kind", [RandomStreams, MRG_RandomStreams])
def test_a_streams_updates_skip_the_draws_of_all_the_examples(kind):
    xs, streams = T.dmatrix("xs"), kind(1)
    noise = theano.vmap(lambda x: streams.uniform(x.shape, dtype="float64"))(xs)
    f = theano.function([xs], noise, updates=[entry[:2] for entry in streams.updates()])
    assert np.unique([f(X), f(X)]).size == 2 * X.size


def test_a_draw_outside_is_unharmed_by_its_copy_inside():
    xs, x = T.dmatrix("xs"), T.dvector("x")
    noise = RandomStreams(1).uniform(x.shape, dtype="float64")
    own, common = theano.vmap(lambda row: (theano.clone(noise, {x: row}), noise))(xs)
    each, same = theano.function([xs, x], [own, common])(X, X[0])
    assert np.unique(each).size == X.size and np.unique(same).size == 3
    alone = theano.function([x], noise)
    assert np.unique([alone(X[0]), alone(X[0])]).size == 6


def test_each_example_draws_until_it_stops():
    xs, streams = T.dvector("xs"), RandomStreams(1)
    generator = RandomStreams(1).uniform(()).rng.get_value()

    def step(position):
        new = position + streams.uniform((), dtype="float64")
        return new, theano.scan_module.until(new > 2)

    def walk(start):
        path = theano.scan(step, None, start, n_steps=99)[0]
        return path[-1], path.sum()

    def numpys(start):
        path = [start]
        while path[-1] <= 2:
            path.append(path[-1] + generator.uniform())
        return path[-1], sum(path[1:])

    f, starts = theano.function([xs], list(theano.vmap(walk)(xs))), [-3, 1.9, 0]
    for _ in range(2):
        assert_allclose(np.transpose(f(starts)), list(map(numpys, starts)))


def test_a_rejected_branch_with_dropout_adds_nothing_to_the_gradient():
    xs, w, streams = T.dmatrix("xs"), theano.shared(np.eye(2)), RandomStreams(1)

    def fn(x):
        h = T.sqrt(x) @ w
        return ifelse(x[0] > 0, h * streams.binomial(h.shape, p=1), x)

    slopes = T.grad(theano.vmap(fn)(xs).sum(), w)
    assert_allclose(slopes.eval({xs: [[4, 9], [-1, -1]]}), [[2, 2], [3, 3]])


def in_a_step(draw):
    return theano.scan(draw, n_steps=2)[0].sum()


@pytest.mark.parametrize("kind", [RandomStreams, MRG_RandomStreams])
@pytest.mark.parametrize(
    "use",
    [
        lambda draw, x: draw(),
        lambda draw, x: in_a_step(draw),
        lambda draw, x: ifelse(x > 0, draw(), draw()),
        lambda draw, x: theano.vmap(lambda _: draw())(T.ones(2)).sum(),
        lambda draw, x: theano.checkpoint(draw)(),
    ],
)
def test_a_draw_inside_is_new_for_each_example_and_each_call(kind, use):
    xs, streams = T.dvector("xs"), kind(1)

    def draw():
        return streams.uniform((1,), dtype="float64")[0]

    outside = draw()
    own, common = theano.vmap(lambda x: (use(draw, x), outside))(xs)
    f = theano.function([xs], [own, common])
    (first, shared), (second, _) = f([1, -1, 1, -1]), f([1, -1, 1, -1])
    assert len({*first, *second}) == 8 and len(set(shared)) == 1


def test_test_values():
    with theano.change_flags(compute_test_value="raise"):
        xs = T.dmatrix("xs")
        xs.tag.test_value = X
        assert_allclose(theano.vmap(lambda x: 2 * x.sum())(xs).tag.test_value, 2 * X.sum(axis=1))


def test_bad_input():
    a, b = T.dvectors("a", "b")
    for call, kind, words in [
        (lambda: theano.vmap(a), TypeError, "takes a function"),
        (lambda: theano.vmap(T.exp, None)(a), ValueError, "holds examples"),
        (lambda: theano.vmap(T.add, (0, 0, 0))(a, b), ValueError, "3 axes"),
        (lambda: theano.vmap(T.exp, [(0, 1)])(a), TypeError, "is an integer"),
        (lambda: theano.vmap(T.exp, [{"u": 0}])({"v": a}), ValueError, "same keys"),
        (lambda: theano.vmap(T.exp, 1)(a), ValueError, "no axis 1: a is 1-d"),
        (lambda: theano.vmap(T.exp, 0, 2)(a), ValueError, "no axis 2"),
        (lambda: theano.vmap(lambda x: None)(a), ValueError, "cannot stack the result None"),
        (lambda: theano.vmap(T.exp)(theano.sparse.csr_matrix()), TypeError, "cannot be sparse"),
        (lambda: theano.vmap(T.add)(a, b).eval({a: [1, 2], b: [1]}), ValueError, "vmap"),
        (lambda: theano.vmap(lambda u, v: u)(a, np.ones(1)).eval({a: [1, 2]}), ValueError, "vmap"),
        (lambda: theano.vmap(T.arange)(a).eval({a: [1, 2]}), ValueError, "every example"),
    ]:
        with pytest.raises(kind, match=words):
            call()
