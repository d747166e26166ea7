"""Theano's `tests.unittest_tools` module."""

from minitheano.legacy.testing import (
    InferShapeTester,
    assert_allclose,
    fetch_seed,
    seed_rng,
    verify_grad,
)
