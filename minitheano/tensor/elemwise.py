"""Theano's `tensor.elemwise` module."""

from typing import TYPE_CHECKING

from minitheano.graph.elementwise import Elementwise as Elemwise
from minitheano.ops.leaves.types import TensorType

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.legacy.spellings import DimShuffle
