"""Forward mode: move the inputs along one direction, and carry each variable's rate of change.

That rate is the variable's *tangent*. It comes from the tangents of the node's operands by `Rop`,
applied to that one node, so it rests on the same rules as `grad`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from minitheano.autodiff.check import TOLERANCES, Report, badness
from minitheano.autodiff.forward import Rop
from minitheano.autodiff.probing import probe, shifted_cost
from minitheano.autodiff.shortcuts import find_shortcut
from minitheano.compiler.rewrites.guards import settled
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import ancestors, substitute, topological_order
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.sparse.ops import stored_as
from minitheano.ops.sparse.types import format_of
from minitheano.ops.traits import value_inputs


class Tangent(NamedTuple):
    variable: Variable
    expression: Variable
    handle: Variable  # a copy of `expression`, through which later tangents read it
    stable: Variable | None = None  # the form that was differentiated, if not the written one
    sources: Sequence[Variable] = ()


@building_for(Purpose.OWN)
def seeds_for(wrt: Sequence[Variable], direction: Mapping[Variable, Any] | None) -> list[Variable]:
    """The tangent of each of `wrt`. With no `direction`, only the very first entry moves."""
    for variable in wrt:
        if not isinstance(variable, Variable) or not variable.type.is_float:
            raise TypeError(f"Forward mode moves symbolic floats, and {variable!r} is not one.")
    seeds = {variable: zeros_like(_dense(variable)) for variable in wrt}
    if direction is None:
        first, one = wrt[0], cast(1, wrt[0].dtype)
        seeds[first] = set_subtensor(seeds[first][(0,) * first.ndim], one) if first.ndim else one
    elif not isinstance(direction, Mapping) or not all(v in seeds for v in direction):
        raise TypeError("direction is a dict from variables of wrt to their tangents.")
    for variable, given in (direction or {}).items():
        tangent = Constant(np.asarray(given, variable.dtype))
        if tangent.ndim != variable.ndim:
            raise ValueError(
                f"The direction of {variable} ({variable.type}) must have its shape, "
                f"but has the shape {tangent.data.shape}."
            )
        seeds[variable] = fill(_dense(variable), patternbroadcast(tangent, variable.broadcastable))
    return [seeds[variable] for variable in wrt]


def carried_forward(
    nodes: Sequence[Apply], seeds: Mapping[Variable, Variable], stabilize: bool
) -> Iterator[Tangent]:
    """The tangent of each variable that moves, in the order in which they are computed."""
    graph = {v for node in nodes for v in (*node.inputs, *node.outputs)}
    moving = {v: identity(seed) for v, seed in seeds.items() if v.owner is None}
    yield from (Tangent(v, seeds[v], handle) for v, handle in moving.items())
    for node in nodes:
        found: dict[Variable, Variable] = {}
        outputs = [v for v in node.outputs if v.type.is_float]
        stable, sources = None, list(node.inputs)
        if outputs and any(v in moving for v in value_inputs(node)):
            if stabilize and (shortcut := find_shortcut(node, graph, seeds)):
                stable = shortcut.stable
                sources = [v for v in ancestors([stable], stop=graph) if v in graph]
            found = _through(outputs, [stable] if stable else outputs, sources, moving)
        for v in outputs:
            if v in seeds:  # it moves on its own, and also with whatever it is computed from
                found[v] = found[v] + seeds[v] if v in found else seeds[v]
            if v in found:
                moving[v] = identity(found[v])
                yield Tangent(v, found[v], moving[v], stable, sources)


def _through(
    outputs: list[Variable],
    forms: list[Variable],
    sources: list[Variable],
    moving: Mapping[Variable, Variable],
) -> dict[Variable, Variable]:
    """The tangents of `outputs`, which `forms` compute from `sources`.

    In x * exp(x), one operand is computed from the other. So that `Rop` counts this node alone,
    it works on a copy whose operands are new inputs.
    """
    inputs = {v: _dense(v).type() for v in sources if v in moving}
    stand_ins = {v: _stored_like(v, new) for v, new in inputs.items()}
    fixed = {v: v for v in sources}
    copies = substitute(forms, fixed | stand_ins)
    products = Rop(list(map(_dense, copies)), list(inputs.values()), [moving[v] for v in inputs])
    back = {new: _dense(v) for v, new in inputs.items()} | {new: v for v, new in stand_ins.items()}
    back |= zip(copies, outputs, strict=True)
    return dict(zip(outputs, substitute(settled(products), fixed | back), strict=True))


def _stored_like(model: Variable, dense: Variable) -> Variable:
    return stored_as(dense, format_of(model))


def _dense(variable: Variable) -> Variable:
    """A tangent is dense, as an adjoint is, even that of a sparse matrix."""
    return stored_as(variable, None)


@building_for(Purpose.OWN)
def check_tangents(
    tangents: Mapping[Variable, Array],
    seeds: Mapping[Variable, Variable],
    values: Mapping[Variable, Array],
) -> Report:
    """Compare the tangent of each output with finite differences along the same direction."""
    distance = TensorType("float64", ())("distance")
    variables = [v for node in topological_order(tangents) for v in (*node.inputs, *node.outputs)]
    order = {v: k for k, v in enumerate(dict.fromkeys([*variables, *seeds]))}
    tolerance = max(TOLERANCES.get(v.dtype, 0) for v in order)
    rows = []
    for output, tangent in tangents.items():
        moved = [output]
        for v in sorted(seeds, key=order.__getitem__, reverse=True):
            shifted = _dense(v) + cast(distance * seeds[v], v.dtype)
            moved = substitute(moved, {v: _stored_like(v, shifted)})
        # One weighted sum of the entries stands for them all.
        weights = np.random.default_rng(0).uniform(1, 2, tangent.shape) if output.ndim else 1.0
        cost_at = shifted_cost(
            (_dense(moved[0]) * weights).sum(), distance, {**values, distance: 0.0}
        )
        slope = np.asarray(np.sum(tangent * weights), tangent.dtype)
        row = max(probe(output, np.zeros(()), slope, cost_at, tolerance), key=badness)
        rows.append(replace(row, where="a weighted sum" if output.ndim else "its value"))
    return Report(rows)
