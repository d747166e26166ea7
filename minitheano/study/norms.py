"""Vanishing and exploding gradients: the norm of a state's adjoint at each step of a loop.

A *state* is a value that each step hands to the next, such as h. The loop is written out, however
long it is, and an ordinary backward pass gives the adjoints of h_1, h_2 and so on. With
`scan(..., truncate_gradient=k)`, that pass covers only the last k steps, and *cuts off* the rest.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from minitheano.autodiff.backward import BackwardPass
from minitheano.autodiff.probing import values_of
from minitheano.compiler.mode import mode_for
from minitheano.graph.gradient import first_adjoint
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.study.names import shortened
from minitheano.study.plot import Plot, level, text_at, ticks
from minitheano.study.unroll import Unrolled

MOST_OPERATIONS = 20_000
LEFT, RIGHT, TOP, BOTTOM = 90, 680, 50, 340  # the edges of the plot, in pixels
COLOURS = ("#b91c1c", "#1d4ed8", "#15803d", "#6d28d9", "#c2410c")
DASHES = ("none", "8 4", "2 4")  # so that the lines also differ in black and white


class AdjointNorms(dict[str, Array], Plot):
    """For each state, such as "h", the norms of dcost/dh_1, dcost/dh_2, and so on.

    It prints as a table, and is a plot in Jupyter or once it is saved.
    """

    @building_for(Purpose.OWN)
    def __init__(self, cost: Variable, inputs: Mapping[Variable, Array], stabilize: bool) -> None:
        graph = Unrolled([cost], (), inputs, math.inf, MOST_OPERATIONS, stabilize, jumps=False)
        if not graph.states:
            raise ValueError("This cost has no scan that both feeds a float back and takes a step.")
        (cost,) = graph.outputs
        states = list(chain(*graph.states.values()))
        backward = BackwardPass({cost: first_adjoint(cost)}, states, graph.cut, stabilize)
        adjoints = {v: share.value for v in states if (share := backward.adjoint(v))}
        values = values_of(list(adjoints.values()), inputs, mode_for(stabilize))
        for name, series in graph.states.items():
            arrays = [values[adjoints[v]] if v in adjoints else 0 for v in series]
            # Squaring an entry of 1e-200 would give 0. hypot finds the norm without squaring.
            norms = [np.hypot.reduce(a, axis=None, initial=0.0, dtype="float64") for a in arrays]
            self[shortened(name)] = np.array(norms)
        self.steps = max(map(len, self.values()))
        # The last step that truncate_gradient cuts off, or else 0.
        self.cut = max(sum(v in graph.cut for v in series) for series in graph.states.values())

    def __repr__(self) -> str:
        rows = [["step", *(f"|dcost/d{name}|" for name in self)]]
        for t in sorted({1, *ticks(1, self.steps), self.steps}):
            norms = [f"{norms[t - 1]:.3g}" if t <= len(norms) else "" for norms in self.values()]
            rows.append([str(t), *norms])
        return "\n".join("  ".join(map(str.rjust, row, map(len, rows[0]))) for row in rows)

    @property
    def size(self) -> tuple[int, int]:
        return RIGHT + 70 + 10 * max(map(len, self)), max(BOTTOM + 60, TOP + 24 * len(self))

    def marks(self) -> Iterator[str]:
        """The SVG elements of the plot: its axes, and a line of dots for each state.

        The scale is logarithmic, so a norm that shrinks by a steady factor gives a straight line.
        """
        powers = {
            name: {t: math.log10(n) for t, n in enumerate(norms, 1) if 0 < n < math.inf}
            for name, norms in self.items()
        }
        found = [power for series in powers.values() for power in series.values()] or [0]
        low = math.floor(min(found))
        high = max(math.ceil(max(found)), low + 1)

        def x(t: float) -> float:
            return round(LEFT + (RIGHT - LEFT) * (t - 0.5) / self.steps, 1)

        def y(power: float) -> float:
            return round(BOTTOM - (BOTTOM - TOP) * (power - low) / (high - low), 1)

        yield text_at(LEFT, TOP - 20, "The norm of each state's adjoint")
        if self.cut:
            yield f'<path d="M{LEFT} {TOP}H{x(self.cut + 0.5)}V{BOTTOM}H{LEFT}" fill="#f3f4f6"/>'
            yield text_at(LEFT + 8, TOP + 22, "cut off by truncate_gradient")
        for power in ticks(low, high):
            yield level(LEFT, RIGHT, y(power), f"1e{power}" if power else "1")
        for t in ticks(1, self.steps):
            yield text_at(x(t), BOTTOM + 24, str(t), "middle")
        yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" stroke="#111827" fill="none"/>'
        has_gaps = any(len(powers[name]) < len(norms) for name, norms in self.items())
        gaps = " (no mark where the norm is 0, or not finite)" * has_gaps
        yield text_at((LEFT + RIGHT) / 2, BOTTOM + 50, "step" + gaps, "middle")

        for k, (name, series) in enumerate(powers.items()):
            colour, row = COLOURS[k % len(COLOURS)], TOP + 24 * k
            # In an SVG path, L draws a line to a point, and M moves there, leaving a gap.
            line = "".join(f"{'ML'[t - 1 in series]}{x(t)} {y(p)}" for t, p in series.items())
            yield (
                f'<path d="{line}M{RIGHT + 16} {row}h30" fill="none" stroke="{colour}" '
                f'stroke-width="2" stroke-dasharray="{DASHES[k % len(DASHES)]}"/>'
            )
            yield text_at(RIGHT + 52, row + 5, name)
            radius = 3 if self.steps <= 60 else 1.5
            for t, height in series.items():
                yield f'<circle cx="{x(t)}" cy="{y(height)}" r="{radius}" fill="{colour}"/>'
