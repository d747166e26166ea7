"""Theano's `tests.unittest_tools` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.testing import (
    InferShapeTester,
    assert_allclose,
    fetch_seed,
    seed_rng,
    verify_grad,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
