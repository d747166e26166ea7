"""Convolution and pooling, against loops over one window at a time."""

import numpy as np
from hypothesis import strategies as st

import minitheano.tensor as T
from minitheano.ops.nnet.pooling import ReadAtMaxima, SpreadToMaxima, SpreadToWindows
from tests.ops.cases import Case, floats

conv = T.nnet.abstract_conv


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


def direct_conv2d(x, w, border_mode, subsample, filter_flip, filter_dilation, num_groups):
    spans = (np.array(w.shape[2:]) - 1) * filter_dilation + 1
    named = {"valid": (0, 0), "half": spans // 2, "full": spans - 1}
    widths = [np.broadcast_to(width, 2) for width in named.get(border_mode, border_mode)]
    x = np.pad(x, [(0, 0), (0, 0), *widths])
    w = w[:, :, ::-1, ::-1] if filter_flip else w
    counts = (x.shape[2:] - spans) // subsample + 1
    maps = np.zeros((len(x), len(w), *counts))
    for f, i, j in np.ndindex(maps.shape[1:]):
        first = f // (len(w) // num_groups) * w.shape[1]
        rows = i * subsample[0] + np.arange(w.shape[2]) * filter_dilation[0]
        columns = j * subsample[1] + np.arange(w.shape[3]) * filter_dilation[1]
        window = x[:, first : first + w.shape[1], rows[:, None], columns]
        maps[:, f, i, j] = (window * w[f]).sum((1, 2, 3))
    return maps


def transpose_of(linear, shape):
    """The transpose of a linear map on arrays of this shape, from its value on each basis array."""
    basis = np.eye(np.prod(shape)).reshape(-1, *shape)
    return lambda g: np.reshape([(linear(e) * g).sum() for e in basis], shape)


@st.composite
def convolving(draw, result):
    groups, size = draw(st.integers(1, 2)), draw(pairs(1, 2))
    options = {
        "border_mode": draw(st.sampled_from(["valid", "half", "full", (0, 1), ((1, 0), 0)])),
        "subsample": draw(pairs(1, 2)),
        "filter_flip": draw(st.booleans()),
        "filter_dilation": draw(pairs(1, 2)),
        "num_groups": groups,
    }
    x = draw(floats((draw(st.integers(1, 2)), 2, 3, 3)))
    w = draw(floats((2, 2 // groups, *size)))

    def direct(a, b):
        return direct_conv2d(a, b, **options)

    if result == "maps":
        return Case(lambda u, v: conv.conv2d(u, v, **options), direct, [x, w])
    g = draw(floats(direct(x, w).shape))
    # The convolution is bilinear, so its values on pairs of basis arrays say all about it.
    basis = np.eye(x.size).reshape(-1, *x.shape[1:])
    table = [direct(basis, e.reshape(w.shape)).reshape(x.size, g.size) for e in np.eye(w.size)]
    if result == "images":
        return Case(
            lambda u, v: conv.conv2d_grad_wrt_inputs(u, v, x.shape, **options),
            lambda a, b: np.einsum("wxg,g,w", table, a.ravel(), b.ravel()).reshape(x.shape),
            [g, w],
        )
    return Case(
        lambda u, v: conv.conv2d_grad_wrt_weights(u, v, w.shape, **options),
        lambda a, b: np.einsum("wxg,x,g", table, a.ravel(), b.ravel()).reshape(w.shape),
        [x, g],
    )


def direct_pool(combine, size, stride, pad, ignore_border, *arrays):
    """`combine` of each window of the arrays, without the padding."""
    spans = []
    for pixels, k, step, width in zip(arrays[0].shape[-2:], size, stride, pad, strict=True):
        starts = range(-width, pixels + width - k + 1, step)
        if not ignore_border:
            starts = [s for s in range(0, pixels, step) if s == 0 or s - step + k < pixels]
        spans.append([slice(max(start, 0), start + k) for start in starts])
    pooled = np.zeros((*arrays[0].shape[:-2], *map(len, spans)))
    for *plane, i, j in np.ndindex(pooled.shape):
        windows = (array[(*plane, spans[0][i], spans[1][j])] for array in arrays)
        pooled[(*plane, i, j)] = combine(*windows)
    return pooled


def at_maximum(x, values):
    return values.flat[x.argmax()]


@st.composite
def pooling(draw, name):
    size, ignore_border = draw(pairs(1, 3)), draw(st.booleans())
    pad = tuple(draw(st.integers(0, min(k - 1, ignore_border))) for k in size)
    layout = size, draw(pairs(1, 3)), pad, ignore_border
    x = draw(floats((*draw(st.sampled_from([(), (1,), (2,)])), 3, 4)))
    g = draw(floats(direct_pool(np.sum, *layout, x).shape))

    def pooled(mode):
        return lambda v: T.signal.pool.pool_2d(v, size, ignore_border, layout[1], pad, mode)

    def direct(combine):
        return lambda *arrays: direct_pool(combine, *layout, *arrays)

    def spread(combine):
        return lambda a, b: transpose_of(lambda e: direct(combine)(a, e), a.shape)(b)

    return {
        "max_pool": Case(pooled("max"), direct(np.max), [x]),
        "sum_pool": Case(pooled("average_exc_pad"), direct(np.mean), [x]),
        "max_pool_grad": Case(SpreadToMaxima(*layout), spread(at_maximum), [x, g]),
        "sum_pool_grad": Case(SpreadToWindows(*layout), spread(lambda _, e: e.sum()), [x, g]),
        "read_at_maxima": Case(ReadAtMaxima(*layout), direct(at_maximum), [x, np.cos(x)]),
    }[name]


POOLING = ["max_pool", "sum_pool", "max_pool_grad", "sum_pool_grad", "read_at_maxima"]
CASES = {
    "conv": convolving("maps"),
    "conv_grad_images": convolving("images"),
    "conv_grad_filters": convolving("filters"),
    **{name: pooling(name) for name in POOLING},
}
