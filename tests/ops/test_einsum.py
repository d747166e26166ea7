"""`einsum` against NumPy's, on random subscripts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.graph.traverse import topological_order
from tests.helpers import compiled, op_names, run, variable_for


def random_call(rng):
    """Subscripts and operands, with repeated labels, ellipses and axes that broadcast."""
    lengths = {label: rng.integers(2, 4) for label in "abcdZ"}
    stack = rng.integers(2, 4, rng.integers(3))
    inputs, arrays = [], []
    for _ in range(rng.integers(1, 6)):
        labels = list(rng.choice(list(lengths), rng.integers(5)))
        own = {label: 1 if rng.random() < 0.15 else n for label, n in lengths.items()}
        shape = [own[label] for label in labels]
        if rng.random() < 0.4:
            at, unnamed = rng.integers(len(labels) + 1), stack[rng.integers(len(stack) + 1) :]
            labels.insert(at, "...")
            shape[at:at] = [1 if rng.random() < 0.2 else n for n in unnamed]
        inputs.append("".join(labels))
        arrays.append(rng.normal(size=shape))
    subscripts = ",".join(inputs)
    if rng.random() < 0.75:
        output = [label for label in lengths if label in subscripts and rng.random() < 0.5]
        subscripts += "->" + "".join(rng.permutation([*output, "..."]))
    return subscripts, arrays


def check(subscripts, arrays, rng, **options):
    """The value, and each gradient. A result is linear in each operand, so its slope is exact."""
    want = np.einsum(subscripts, *arrays)
    weights, inputs = rng.normal(size=want.shape), list(map(variable_for, arrays))
    out = np.einsum(subscripts, *inputs, **options)
    got, *gradients = compiled(inputs, [out, *T.grad((weights * out).sum(), inputs)])(*arrays)
    assert_allclose(got, want, atol=1e-10, strict=True, err_msg=subscripts)
    assert out.broadcastable == tuple(n == 1 for n in want.shape)
    for k, gradient in enumerate(gradients):
        step = rng.normal(size=arrays[k].shape)
        change = np.einsum(subscripts, *arrays[:k], arrays[k] + step, *arrays[k + 1 :]) - want
        assert_allclose((gradient * step).sum(), (weights * change).sum(), atol=1e-9)


@pytest.mark.parametrize("seed", range(80))
def test_random_subscripts(seed):
    rng = np.random.default_rng(seed)
    check(*random_call(rng), rng, optimize=[True, False, "greedy", "optimal"][seed % 4])


@pytest.mark.parametrize(
    "subscripts",
    ["bijk,blkj->lib", "bcij,bjklc->bikl", "bi,bi->b", "bij,bj->bi", "iii,i", " i j , j k "],
)
def test_axes_that_share_a_role(subscripts):
    rng, lengths = np.random.default_rng(0), dict(zip("bcijkl", [2, 3, 4, 2, 3, 5], strict=True))
    inputs = subscripts.replace(" ", "").split("->")[0].split(",")
    check(subscripts, [rng.normal(size=[lengths[k] for k in labels]) for labels in inputs], rng)


@pytest.mark.parametrize(
    "write",
    [
        lambda a, b: np.einsum(a, [0, 1], b, [2, 1], [2, 0]),
        lambda a, b: np.einsum(a, [27, 1], b, [2, 1]),
        lambda a, b: np.einsum(a, [..., 1], b, [..., 1], [...]),
        lambda a, b: np.einsum("ij,,j->i", a, 2, [1, 0, 3]),
        lambda a, b: np.einsum("ij,kj,kl", a, b, b, optimize=["einsum_path", (1, 2), (0, 1)]),
        lambda a, b: np.einsum("ij,ij->i", a[:, :0], b[:, :0]),
        lambda a, b: np.einsum("ijk,ikj->i", a[:, :0, None] * b[0], b[..., None] * a[0, :0]),
    ],
)
def test_other_ways_to_call_it(write):
    a = np.arange(6.0).reshape(2, 3)
    assert_array_equal(run(write, a, a**2), write(a, a**2), strict=True)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int64", "float32"])
@pytest.mark.parametrize("subscripts", ["ij,jk", "ij,kl->i", "ij,ij->i"])
def test_the_dtype_is_numpys(dtype, subscripts):
    a = np.array([[0, 100], [90, 7]]).astype(dtype)
    got = run(lambda v: T.einsum(subscripts, v, v), a)
    assert_array_equal(got, np.einsum(subscripts, a, a), strict=True)


def test_more_operands_and_axes_than_are_usual():
    v, many_axes = T.dvector("v"), T.TensorType("float64", [False] * 20)()
    assert T.einsum(",".join("i" * 70), *[v] * 70).eval({v: [1, 2]}) == 1 + 2.0**70
    assert T.einsum("...i,i,i", many_axes, v, v).ndim == 19


def test_the_order_keeps_the_intermediates_small():
    def widest(out):
        return max(node.output.ndim for node in topological_order([out]))

    a, b, v = T.matrix(), T.matrix(), T.vector()
    assert widest(T.einsum("ij,jk,k", a, b, v)) == 1
    assert widest(T.einsum("ij,jk,k", a, b, v, optimize=False)) == 2


@pytest.mark.parametrize("inner", [2, 5000])
def test_the_order_goes_by_the_shapes_of_shared_variables(inner):
    a, b = theano.shared(np.ones((30, inner))), theano.shared(np.ones((inner, 30)))
    c = theano.shared(np.ones((30, 40)))
    first = topological_order([T.einsum("ij,jk,kl", a, b, c)])
    first = next(node for node in first if node.op.name == "dot")
    assert first.output.eval().size == (80 if inner == 2 else 900)


def test_attention_is_one_matrix_product():
    q = T.tensor4()
    assert op_names([T.einsum("bhtd,bhsd->bhts", q, q)]) == ["dimshuffle", "matmul"]


@pytest.mark.parametrize(
    "subscripts", ["ij", "ijk,j", "i,j", "ij,j->k", "ij,j->ii", "i1,1", "i..,j", "ij,j->i->i"]
)
def test_bad_subscripts_are_refused(subscripts):
    with pytest.raises(ValueError, match="einsum cannot apply"):
        T.einsum(subscripts, T.matrix("A"), T.vector("v"))


@pytest.mark.parametrize(
    ("subscripts", "shapes"), [("ii", [(2, 3)]), ("bij,bij->b", [(2, 2, 3), (2, 3, 2)])]
)
def test_a_label_with_two_lengths_is_refused(subscripts, shapes):
    with pytest.raises(ValueError, match="labels '.' have different lengths"):
        run(lambda *operands: T.einsum(subscripts, *operands), *map(np.ones, shapes))
