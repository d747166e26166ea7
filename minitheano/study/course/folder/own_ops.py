"""Three ops of your own. graph/op.py says what an op must tell about itself."""

from dataclasses import dataclass

import numpy as np
from graph import Layout, Op, axes_of, cast, exp
from graph.shapes import fill


@dataclass(frozen=True, eq=False, repr=False)
class LogSoftmax(Op):
    """log(softmax(z)) along `axes`. It stays finite even where a probability rounds to 0."""

    axes: tuple[int, ...]
    name = "log_softmax"

    def infer(self, z):
        return Layout(z.dtype, axes_of(z))

    def compute(self, z):
        z = z - z.max(self.axes, keepdims=True)
        return z - np.log(np.exp(z).sum(self.axes, keepdims=True))

    def grad(self, g, out, z):
        return g - exp(out) * g.sum(self.axes, keepdims=True)


class Lookup(Op):
    """The row of the matrix `table` for each of the integers `ids`, which may have any shape."""

    name = "lookup"

    def infer(self, table, ids):
        return Layout(table.dtype, axes_of(ids) + axes_of(table)[1:])

    def compute(self, table, ids):
        return table[ids]

    def grad(self, g, out, table, ids):
        return AddRows()(fill(table, cast(0, table.dtype)), g, ids)


class AddRows(Op):
    """A copy of `table` in which each of the `rows` has been added to the row that its id names.

    `rows` has the shape that a `Lookup` of the same `ids` would give.
    """

    name = "add_rows"

    def infer(self, table, rows, ids):
        return Layout(table.dtype, axes_of(table))

    def compute(self, table, rows, ids):
        table = table.copy()
        np.add.at(table, ids, rows)
        return table

    def grad(self, g, out, table, rows, ids):
        return g, Lookup()(g, ids)
