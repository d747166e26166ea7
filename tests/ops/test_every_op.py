"""Every op against NumPy: its value, its type, and its first and second derivatives."""

import importlib
import pickle
import pkgutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import minitheano
import minitheano.tensor as T
from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.evaluate import evaluate
from minitheano.graph.traverse import topological_order
from minitheano.ops.traits import viewed_inputs
from tests.helpers import compiled, finite_differences, op_names, run_source, variable_for
from tests.ops import cases

CASES = {}
for module in pkgutil.iter_modules(cases.__path__):
    CASES |= importlib.import_module(f"{cases.__name__}.{module.name}").CASES

every_op = pytest.mark.parametrize("name", sorted(CASES))


def tolerance(*arrays):
    size = 1e-3 if any(array.dtype == "float32" for array in arrays) else 1e-6
    return {"rtol": size, "atol": size}


def weights_like(array, seed):
    return np.array(np.random.default_rng(seed).uniform(0.5, 1.5, np.shape(array)))


def test_no_op_is_without_a_case():
    assert set(CASES) == set(CATALOG)


@every_op
@given(data=st.data())
def test_value_and_type(name, data):
    case = data.draw(CASES[name])
    inputs = [variable_for(array) for array in case.arrays]
    out = case.ours(*inputs)
    assert name in op_names([out])
    want = case.reference(*case.arrays)
    originals = [array.copy() for array in case.arrays]

    f = compiled(inputs, out)
    unoptimised = compiled(inputs, out, mode=minitheano.Mode(optimizer=None))
    plain = evaluate([out], dict(zip(inputs, case.arrays, strict=True)))
    results = [g(*case.arrays) for g in (f, unoptimised, pickle.loads(pickle.dumps(f)))]
    results += run_source(f, *case.arrays)
    for got in [*results, plain[out]]:
        assert (got.shape, got.dtype) == (np.shape(want), out.dtype)
        assert_allclose(got, want, **tolerance(got, *case.arrays))
    assert all(static in (None, n) for static, n in zip(out.type.shape, got.shape, strict=True))

    for array, original in zip(case.arrays, originals, strict=True):
        assert_array_equal(array, original)
    for node in topological_order([out]):
        for position, operand in enumerate(node.inputs):
            if (
                operand not in plain or node.outputs[0] not in plain
            ):  # in a branch that was not taken
                continue
            is_view = any(np.shares_memory(plain[v], plain[operand]) for v in node.outputs)
            assert not is_view or operand in viewed_inputs(node), position


@every_op
@given(data=st.data())
def test_first_and_second_derivatives(name, data):
    case = data.draw(CASES[name])
    smooth = case.slope_of or case.reference
    weights = weights_like(smooth(*case.arrays), seed=0)
    directions = [weights_like(array, seed) for seed, array in enumerate(case.arrays, 1)]

    def grad(cost, inputs):
        return T.grad(cost, inputs, disconnected_inputs="ignore")

    def graph_for(arrays):
        """Squaring the output makes the adjoint depend on the inputs, even for a linear op."""
        inputs = [variable_for(array) for array in arrays]
        out = T.cast(case.ours(*inputs), "float64")
        curved = grad((weights * out**2).sum(), inputs)
        return inputs, out, sum((g * d).sum() for g, d in zip(curved, directions, strict=True))

    inputs, out, along = graph_for(case.arrays)
    first, second = grad((weights * out).sum(), inputs), grad(along, inputs)
    results = compiled(inputs, first + second)(*case.arrays)
    got_first, got_second = results[: len(inputs)], results[len(inputs) :]

    # Finite differences need float64. They do not need the compiler's passes, which take time.
    if any(array.dtype != "float64" for array in case.arrays):
        inputs, _, along = graph_for([array.astype("float64") for array in case.arrays])
    slope = compiled(inputs, along, mode=minitheano.Mode(optimizer=None))

    close = tolerance(*case.arrays, *([np.float32()] if name == "cast" else []))
    for k, array in enumerate(case.arrays):
        for got in (got_first[k], got_second[k]):
            assert (got.shape, got.dtype) == (array.shape, array.dtype)
        want = finite_differences(lambda *a: np.sum(weights * smooth(*a)), case.arrays, k)
        assert_allclose(got_first[k], want, **close)
        if case.slope_of is None:
            want = finite_differences(slope, case.arrays, k)
            assert_allclose(got_second[k], want, rtol=10 * close["rtol"], atol=10 * close["atol"])
