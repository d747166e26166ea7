import numpy as np
from hypothesis import strategies as st

import minitheano.tensor as T
from minitheano.graph.probabilities import Softmax
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.reductions.kinds import ProductOfOthers, SoftmaxWithLimits
from tests.ops.cases import Case, axes_of, floats, shapes, stretching_to


@st.composite
def reducing(draw, ours, reference):
    x = draw(shapes().flatmap(floats))
    options = {"axis": draw(axes_of(x.shape)), "keepdims": draw(st.booleans())}
    return Case(lambda v: ours(v, **options), lambda a: reference(a, **options), [x])


@st.composite
def locating(draw, ours, reference):
    x = draw(shapes(1).flatmap(floats))
    axis = draw(st.none() | st.integers(-x.ndim, x.ndim - 1))
    options = {"axis": axis, "keepdims": draw(st.booleans())}
    return Case(lambda v: ours(v, **options), lambda a: reference(a, **options), [x])


def softmax(a, axis):
    return np.exp(a) / np.exp(a).sum(axis, keepdims=True)


def others(a):
    return np.stack([np.delete(a, k, -1).prod(-1) for k in range(a.shape[-1])], -1)


@st.composite
def contracting(draw):
    left, paired, right = (draw(shapes(max_dims=2)) for _ in range(3))
    arrays = [draw(floats(left + paired)), draw(floats(paired + right))]
    depth = len(paired)
    return Case(
        lambda u, v: T.tensordot(u, v, depth), lambda a, b: np.tensordot(a, b, depth), arrays
    )


@st.composite
def stacks(draw):
    stack, (rows, inner, columns) = draw(shapes(1, 2)), draw(shapes(3, 3))
    left = draw(floats((*draw(stretching_to(stack)), rows, inner)))
    return Case(lambda u, v: u @ v, np.matmul, [left, draw(floats((*stack, inner, columns)))])


CASES = {
    **{name: reducing(getattr(T, name), getattr(np, name)) for name in ("sum", "mean", "prod")},
    "max": reducing(T.max, np.max),
    "min": reducing(T.min, np.min),
    "any": reducing(lambda v, **o: T.any(v > 0, **o), lambda a, **o: np.any(a > 0, **o)),
    "all": reducing(lambda v, **o: T.all(v > 0, **o), lambda a, **o: np.all(a > 0, **o)),
    "argmax": locating(T.argmax, np.argmax),
    "argmin": locating(T.argmin, np.argmin),
    "logsumexp": reducing(
        lambda v, axis, keepdims: T.logsumexp(v, axis, keepdims),
        lambda a, **options: np.log(np.exp(a).sum(**options)),
    ),
    "softmax": reducing(
        lambda v, axis, keepdims: Softmax(axis)(v), lambda a, axis, keepdims: softmax(a, axis)
    ),
    "softmax_with_limits": reducing(
        lambda v, axis, keepdims: SoftmaxWithLimits(axis)(v),
        lambda a, axis, keepdims: softmax(a, axis),
    ),
    "logsoftmax": reducing(
        lambda v, axis, keepdims: LogSoftmax(axis)(v),
        lambda a, axis, keepdims: np.log(softmax(a, axis)),
    ),
    "product_of_others": shapes(1)
    .flatmap(floats)
    .map(lambda x: Case(ProductOfOthers(), others, [x])),
    "dot": contracting(),
    "matmul": stacks(),
}
