"""`measure`. Flops are counted by hand here, and memory by `tracemalloc` around a plain call."""

import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import measure
from minitheano.ifelse import ifelse
from minitheano.tensor.shared_randomstreams import RandomStreams

a, b = T.dmatrices("a", "b")
v = T.dvector("v")


def flops(output, *inputs):
    """`inputs` alternates between a variable and the shape of its value."""
    f = theano.function(inputs[::2], output, on_unused_input="ignore")
    return measure(f, *map(np.ones, inputs[1::2])).flops


def traced_peak(f, *arguments):
    tracemalloc.start()
    try:
        f(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (a @ b, 2 * 3 * 5 * 7),
        (0.5 * (a @ b), 2 * 3 * 5 * 7),  # the factor moves into the product
        (T.tanh(a) + 1, 2 * 15),
        (a.sum(), 15),  # a scalar, which has no line of its own in the real code
        (a[0] @ b[:, 0], 2 * 5),
        ((a**2).sum(), 2 * 15),
        ((a * a[::-1]).sum(axis=1), 2 * 15),
        (T.concatenate([a.T, b[:, 1:]], axis=1).reshape([-1]), 0),
        (T.inc_subtensor(a[0], b[:, 0]), 5),
        (T.nlinalg.det(b[:, :5]), 5**3),
        (T.batched_dot(T.stack([a, a]), T.stack([b, b])), 2 * 2 * 3 * 5 * 7),
        (theano.Elementwise("det", lambda x: x + 1, lambda g, out, x: g)(a), 15),
    ],
)
def test_flops(output, expected):
    assert flops(output, a, (3, 5), b, (5, 7)) == pytest.approx(expected, rel=0.08)


def test_a_convolution_and_each_of_its_gradients_cost_the_same():
    images, filters, g = T.dtensor4("images"), T.dtensor4("filters"), T.dtensor4("g")
    maps = T.nnet.conv2d(images, filters)
    shapes = images, (2, 3, 6, 6), filters, (4, 3, 3, 3), g, (2, 4, 4, 4)
    expected = 2 * (2 * 4 * 4 * 4) * (3 * 3 * 3)
    assert flops(maps, *shapes) == expected
    for gradient in theano.Lop(maps, [images, filters], g):
        assert flops(gradient, *shapes) in (expected, 2 * expected)  # maps may run, for its shape


def test_only_the_branch_and_the_steps_that_run_are_counted():
    take, W = T.lscalar("take"), theano.shared(np.eye(10))
    states, _ = theano.scan(lambda h: W @ h, outputs_info=v, n_steps=take)
    f = theano.function([take, v], ifelse(take, states[-1], -v))
    assert measure(f, 0, np.ones(10)).flops == 10
    assert measure(f, take=7, v=np.ones(10)).flops == pytest.approx(7 * 200, abs=10)


def test_nothing_is_updated_or_drawn():
    def build():
        table, count, rng = theano.shared(np.ones((9, 4))), theano.shared(0), RandomStreams(1)
        _, updates = theano.scan(lambda: {count: count + 1}, n_steps=3)
        noise, draws = theano.scan(lambda: rng.uniform((2, 4)), n_steps=2)
        change = ifelse(count < 5, noise[-1], rng.normal((2, 4)))
        patch = {table: T.inc_subtensor(table[[1, 3]], change)}
        return theano.function([], change, updates={**updates, **draws, **patch})

    measured, untouched = build(), build()
    assert measured._patches
    measure(measured)
    theano.explain(measured)
    for ours, theirs in zip(measured.get_shared(), untouched.get_shared(), strict=True):
        assert np.array_equal(ours.storage, theirs.storage)
    assert np.array_equal(measured(), untouched())


def test_a_patch_costs_its_rows_and_not_the_table():
    table = theano.shared(np.ones((10_000, 50)))
    f = theano.function([a], updates={table: T.inc_subtensor(table[[1, 3]], a)})
    costs = measure(f, np.ones((2, 50)))
    assert costs.flops == 100 and costs.peak_bytes < 40_000


def deep(wrap=lambda block: block):
    h, weights = a, [theano.shared(np.eye(20)) for _ in range(9)]
    for k in (0, 3, 6):
        with theano.name_scope(f"block {k}"):
            first, second, third = weights[k : k + 3]
            h = wrap(lambda h: T.tanh(T.tanh(T.tanh(h @ first) @ second) @ third))(h)  # noqa: B023
    gradients = T.grad(h.sum(), weights)
    return theano.function([a], updates=[(w, w - 0.1 * g) for w, g in zip(weights, gradients)])  # noqa: B905


def long_loop():
    return theano.function([a], theano.scan(T.sin, outputs_info=a[0], n_steps=3_000)[0][-1] + a)


@pytest.mark.parametrize(
    "build", [deep, lambda: deep(theano.checkpoint), long_loop, lambda: theano.function([a], a)]
)
def test_the_peak_is_that_of_a_plain_call(build):
    f, data = build(), np.ones((1000, 20))
    assert measure(f, data).peak_bytes == pytest.approx(traced_peak(f, data), rel=0.1)


def test_tracing_is_left_as_it_was_even_after_an_error():
    f = theano.function([a, b], a @ b)
    with pytest.raises(ValueError, match="dot"):
        measure(f, np.ones((2, 3)), np.ones((2, 3)))
    assert not tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        data = np.ones((300, 300))
        assert measure(f, data, data).peak_bytes == pytest.approx(data.nbytes, rel=0.02)
        assert tracemalloc.is_tracing()
    finally:
        tracemalloc.stop()
    with pytest.raises(TypeError, match="compiled function"):
        measure(a @ b)


def test_the_table_charges_each_product_to_its_scope_and_its_pass():
    costs = measure(deep(), np.ones((1000, 20)))
    rows = [line.split() for line in costs.table("scope").splitlines()[1:]]
    table = {" ".join(row[4:]): int(row[0].replace(",", "")) for row in rows}
    product = 2 * 1000 * 20 * 20
    assert table["forward block 3"] == pytest.approx(3 * product, rel=0.06)
    assert table["backward block 3"] == pytest.approx(6 * product, rel=0.06)
    assert table.pop("in all") == sum(table.values()) == costs.flops
    assert "h = wrap(" in str(costs)
    with pytest.raises(ValueError, match="by 'line' or by 'scope'"):
        costs.table("op")


def test_the_plot_has_two_colours_and_a_size_that_does_not_grow_with_the_loop(tmp_path):
    calls = [measure(f, np.ones((1000, 20))) for f in (deep(), long_loop())]
    calls[0].plot(calls[1]).save(tmp_path / "memory.svg")
    bars = ElementTree.parse(tmp_path / "memory.svg").findall(".//{*}path[@fill]")
    assert len(bars) < 500 and len({bar.get("fill") for bar in bars}) == 2
    with pytest.raises(ValueError, match=r"\.svg"):
        calls[0].plot().save(tmp_path / "memory.png")
