"""Theano's `scalar.basic` module. Its scalars are tensors of no axes here."""

from minitheano.legacy.queries import upcast
from minitheano.ops.leaves.inputs import dscalar as float64
from minitheano.ops.leaves.inputs import fscalar as float32
from minitheano.ops.leaves.inputs import iscalar as int32
from minitheano.ops.leaves.inputs import lscalar as int64
