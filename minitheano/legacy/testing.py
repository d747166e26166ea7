"""Theano's helpers for unit tests, which the authors of ops use to test their ops."""

import unittest
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minitheano.autodiff import check
from minitheano.compiler.build import function
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable


def fetch_seed(pseed: int | None = None) -> int:
    """`pseed`, or else the seed that Theano's tests use."""
    return int(pseed or 666)


def seed_rng(pseed: int | None = None) -> int:
    """Seed NumPy's global generator with `fetch_seed(pseed)`, and give that seed."""
    np.random.seed(fetch_seed(pseed))  # noqa: NPY002
    return fetch_seed(pseed)


def verify_grad(
    op: Callable[..., Variable],
    pt: Sequence[Any],
    n_tests: int = 2,
    rng: Any = None,
    *args: Any,
    **kwargs: Any,
) -> None:
    """`theano.gradient.verify_grad`, with the argument names of this module."""
    check.verify_grad(op, pt, n_tests, rng, *args, **kwargs)


verify_grad.E_grad = check.GradientError  # type: ignore[attr-defined]


def assert_allclose(
    expected: Array, value: Array, rtol: float | None = None, atol: float | None = None
) -> None:
    """Raise AssertionError unless the two agree. The default tolerances suit their dtypes."""
    is_narrow = any(np.asarray(x).dtype in ("float16", "float32") for x in (expected, value))
    atol = (1e-5 if is_narrow else 1e-8) if atol is None else atol
    np.testing.assert_allclose(expected, value, 1e-5 if rtol is None else rtol, atol)


class InferShapeTester(unittest.TestCase):
    """A test case that checks an op's `infer_shape` against the shapes that `perform` gives.

    Those are two methods of an op that is written for Theano: see `protocol/op.py`. `perform`
    computes the outputs, and `infer_shape` predicts their shapes.
    """

    def setUp(self) -> None:
        """Seed NumPy, so that a test draws the same inputs each time."""
        seed_rng()

    def _compile_and_check(
        self,
        inputs: list[Variable],
        outputs: list[Variable],
        numeric_inputs: list[Array],
        cls: type,
        excluding: Any = None,
        warn: bool = True,
        check_topo: bool = True,
    ) -> None:
        nodes = [node for node in topological_order(outputs) if isinstance(node.op, cls)]
        self.assertTrue(nodes, f"No {cls.__name__} leads to the outputs.")
        for node in nodes:
            claimed = node.op.infer_shape(node, [tuple(x.shape) for x in node.inputs])  # type: ignore[attr-defined]
            for output, lengths in zip(node.outputs, claimed, strict=True):
                pair = [output, output.shape - [*lengths] if output.ndim else output.shape]
                value, excess = function(inputs, pair, on_unused_input="ignore")(*numeric_inputs)
                self.assertFalse(excess.any(), f"infer_shape does not give {value.shape}.")
