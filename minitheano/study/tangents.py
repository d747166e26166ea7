"""Forward mode: move the inputs along one direction, and carry each variable's rate of change.

That rate is the variable's *tangent*. The tangents that the user chooses for `wrt` are the *seeds*.
Every other tangent follows from the tangents of its node's operands: for z = x * y, it is x times
the tangent of y, plus y times the tangent of x. `Rop` works that out for one node at a time, from
the same rules as `grad`. `transforms/forward.py` explains how.

This serves `explain` and `draw`, for which `trace.py` walks the graph. This file has the seeds, the
step through one node, and the check of the result against finite differences.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from minitheano.autodiff.check import Report, badness, tolerance_for
from minitheano.autodiff.forward import Rop
from minitheano.autodiff.probing import probe, shifted_cost
from minitheano.compiler.rewrites.guards import settled
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import ancestors, substitute
from minitheano.graph.types import Array
from minitheano.graph.values import scalar
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.sparse.ops import stored_as
from minitheano.ops.sparse.types import format_of


def seeds_for(
    wrt: Mapping[Variable, Variable], direction: Mapping[Variable, Any] | None
) -> dict[Variable, Variable]:
    """The tangents that forward mode starts from. With no `direction`, only one entry moves.

    `wrt` maps each of the user's variables, which are the keys of `direction`, to the same variable
    in the unrolled graph.
    """
    seeds = {variable: zeros_like(_dense(variable)) for variable in wrt.values()}
    if direction is None:
        first = next(iter(seeds))
        one = cast(1, first.dtype)
        seeds[first] = set_subtensor(seeds[first][(0,) * first.ndim], one) if first.ndim else one
        return seeds
    if not isinstance(direction, Mapping) or not direction.keys() <= wrt.keys():
        raise TypeError("direction is a dict from variables of wrt to their tangents.")
    for key, given in direction.items():
        tangent = Constant(np.asarray(given, key.dtype))
        if tangent.ndim != key.ndim:
            raise ValueError(
                f"The direction of {key} ({key.type}) must have its shape, "
                f"but has the shape {tangent.data.shape}."
            )
        seeds[wrt[key]] = fill(_dense(wrt[key]), patternbroadcast(tangent, key.broadcastable))
    return seeds


def tangents_of(
    outputs: list[Variable],
    forms: list[Variable],
    operands: Sequence[Variable],
    tangents: Mapping[Variable, Variable],
) -> dict[Variable, Variable]:
    """The tangents of one node's `outputs`, given the `tangents` of those `operands` that move.

    `forms` has the expression to differentiate for each output: the output itself, or an equal
    formula that does not overflow.

    In x * exp(x), the second operand is computed from the first, and `Rop` would go through exp a
    second time. So `Rop` gets a copy of the node whose operands are new, unrelated inputs, and the
    real operands are put back into its result.
    """
    inputs = {v: _dense(v).type() for v in operands if v in tangents}
    stand_ins = {v: stored_as(new, format_of(v)) for v, new in inputs.items()}
    unchanged = {v: v for v in operands}  # these keep `substitute` from walking further back
    copies = substitute(forms, unchanged | stand_ins)
    products = Rop(list(map(_dense, copies)), list(inputs.values()), [tangents[v] for v in inputs])
    back = {new: _dense(v) for v, new in inputs.items()} | {new: v for v, new in stand_ins.items()}
    back |= zip(copies, outputs, strict=True)
    return dict(zip(outputs, substitute(settled(products), unchanged | back), strict=True))


def _dense(variable: Variable) -> Variable:
    """`variable` as an ordinary array. Even a sparse matrix has a dense tangent."""
    return stored_as(variable, None)


@building_for(Purpose.OWN)
def check_tangents(
    tangents: Mapping[Variable, Array],
    seeds: Mapping[Variable, Variable],
    values: Mapping[Variable, Array],
) -> Report:
    """Compare the tangent of each output with finite differences along the same direction.

    Each seeded variable v is replaced by v + distance * seed. The output's slope by `distance`,
    at a distance of 0, should then be its tangent.
    """
    distance = scalar("distance", "float64")
    tolerance = tolerance_for([*tangents, *seeds])
    rows = []
    for output, tangent in tangents.items():
        moved = output
        for v in reversed(ancestors([output])):  # last first, since replacing copies what follows
            if v in seeds:
                shifted = _dense(v) + cast(distance * seeds[v], v.dtype)
                (moved,) = substitute([moved], {v: stored_as(shifted, format_of(v))})
        # Finite differences need a scalar, so an array is checked by a random weighted sum.
        weights = np.random.default_rng(0).uniform(1, 2, tangent.shape) if output.ndim else 1.0
        cost_at = shifted_cost((_dense(moved) * weights).sum(), distance, {**values, distance: 0.0})
        slope = np.asarray(np.sum(tangent * weights), tangent.dtype)
        row = max(probe(output, np.zeros(()), slope, cost_at, tolerance), key=badness)
        rows.append(replace(row, where="a weighted sum" if output.ndim else "its value"))
    return Report(rows)
