"""Stand the steps of a loop side by side in a picture, in order, by unseen nodes and arrows.

Graphviz has no way to order clusters. But it starts from the order in which it meets them, going
down from the first node, and then only removes crossings. So a first node holds a row of pegs, and
a frame hangs from each by arrows that are very costly to cross: those whose ends have one `group`.

Those arrows must not pass other frames, or Graphviz may fail. So the steps of a loop that is inside
another, or is fed by another, get no pegs. They go down the picture as any operations do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from minitheano.study.unroll import Scope

if TYPE_CHECKING:
    from graphviz import Digraph


class Frames:
    """`steps` has the scopes of each step's loop, and `scopes` that of each box, by its id."""

    def __init__(
        self,
        steps: Mapping[Scope, Sequence[Scope]],
        scopes: Mapping[str, Scope],
        arrows: Sequence[tuple[str, str]],
    ) -> None:
        self.steps, self.arrows = steps, arrows
        self.below: set[str] = set()  # the boxes that stand below those that use them
        frame_of = {}
        for box, scope in scopes.items():
            if around := [scope[:k] for k in range(len(scope) + 1) if scope[:k] in steps]:
                frame_of[box] = around[0]

        # For each box, the loops that it is in or comes after, each known by its first step.
        loops = defaultdict(set, {box: {steps[frame][0]} for box, frame in frame_of.items()})
        for tail, head in arrows:
            loops[head] |= loops[tail]
        fed = {steps[frame][0] for box, frame in frame_of.items() if len(loops[box]) > 1}
        self.frame_of = {box: f for box, f in frame_of.items() if steps[f][0] not in fed}

    def is_sideways(self, tail: str, head: str) -> bool:
        """Whether an arrow goes from one step to another. It then sets no box lower."""
        first, second = self.frame_of.get(tail), self.frame_of.get(head)
        return first is not None and second is not None and first != second

    def line_up(self, graph: Digraph, leaves: Collection[str], weights: Collection[str]) -> None:
        """To be called on an empty graph. Those `weights` that several steps read go below them."""
        if len(set(self.frame_of.values())) < 2:
            return
        tops = dict(self.frame_of)  # the boxes that read nothing else in their frames
        readers: dict[str, set[Scope]] = defaultdict(set)  # of the boxes outside the frames
        for tail, head in self.arrows:
            if head in self.frame_of and tail not in self.frame_of:
                readers[tail].add(self.frame_of[head])
            elif self.frame_of.get(tail) == self.frame_of.get(head):
                tops.pop(head, None)
        columns = [[box for box in tops if tops[box] == frame] for frame in self.steps]
        columns = [boxes for boxes in columns if boxes]
        # The first values stand left of step 1.
        if firsts := [box for box in leaves if readers.get(box) == {tops[columns[0][0]]}]:
            columns.insert(0, firsts)

        graph.attr(newrank="true")  # a row may then run through several clusters
        graph.node("hook", "", shape="point", style="invis", ordering="out")
        with graph.subgraph(graph_attr={"rank": "same"}) as row:
            for number in range(len(columns)):
                row.node(f"peg{number}", "", shape="point", style="invis", group=str(number))
        for number, boxes in enumerate(columns):
            graph.edge("hook", f"peg{number}", style="invis")
            for box in boxes:
                graph.node(box, group=str(number))
                graph.edge(f"peg{number}", box, style="invis")

        # What several steps read stands clear of the frames. Below them, its arrows cross none.
        for box, frames in readers.items():
            inside = [other for other, frame in self.frame_of.items() if frame in frames]
            if len(frames) > 1 and box in weights:
                self.below.add(box)
                graph.edge(inside[-1], box, style="invis", weight="0")
            elif len(frames) > 1:
                for top in filter(tops.__contains__, inside):
                    graph.edge(box, top, style="invis", weight="0")
