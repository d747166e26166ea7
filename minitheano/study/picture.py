"""Lay a trace out as a Graphviz graph: a box per operation, and an arrow per operand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING

from minitheano.compiler.compound import inner_graphs
from minitheano.compiler.program import Program
from minitheano.control.loops.loop import Loop
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.messages.describe import as_typed
from minitheano.study.board import Board
from minitheano.study.frames import Frames
from minitheano.study.labels import GREY, RED, Labels, bold, small
from minitheano.study.names import role_of, shortened
from minitheano.study.trace import Trace
from minitheano.study.unroll import CUT_OFF, Scope, results_of_a_step
from minitheano.study.values import entries_of

if TYPE_CHECKING:
    from graphviz import Digraph

MOST_CROSSED = 2_000
MOST_ON_A_SLIDE = 20  # operations
ORANGE = "#c2410c"
# Each role has its own outline, so that the picture also works in black and white.
STYLES = {
    "input": {"shape": "ellipse", "fillcolor": "#dbeafe", "color": "#2563eb", "margin": "0"},
    "shared": {"shape": "cylinder", "fillcolor": "#ffedd5", "color": ORANGE, "margin": "0.04,0.08"},
    "constant": {"shape": "note", "fillcolor": "#f3f4f6", "color": GREY},
    "operation": {"shape": "box", "fillcolor": "white", "color": GREY, "style": "filled,rounded"},
    "output": {"shape": "box", "fillcolor": "#dcfce7", "color": "#15803d", "peripheries": "2"},
    "scope": {"shape": "box3d", "fillcolor": "#ede9fe", "color": "#6d28d9"},
}
ROOMY = {"input": "box", "shared": "tab"}  # a round outline around several lines would be huge


class Picture:
    """Adds the boxes and arrows of `board` to `graph`. All their ids start with `prefix`.

    `program` has the inputs and updates, if the board's results are those of a function.
    """

    def __init__(
        self,
        graph: Digraph,
        board: Board,
        program: Program | None = None,
        collapse: Collection[str] = (),
        prefix: str = "n",
        brief: bool = False,
    ) -> None:
        self.board, self.trace, self.collapse = board, (trace := board.trace), collapse
        program = program or Program([], trace.outputs, {})
        new = dict(zip(program.results, trace.outputs, strict=True))
        self.outputs = {new[v] for v in program.outputs}
        self.updates = {target: new[v] for target, v in program.updates.items()}
        self.nodes = [node for node in trace.nodes if board.host(node) is node]
        self.users: dict[Variable, list[Apply]] = defaultdict(list)
        for node in self.nodes:
            for operand in board.operands(node):
                self.users[operand].append(node)

        # A box holds a leaf, a node, or all the nodes of a collapsed scope. In a folded picture,
        # the weights that have the same users share one.
        results = set(trace.outputs)
        self.boxes: dict[Variable | Apply | Scope, list[Variable]] = {}
        firsts: dict[object, Variable] = {}
        for leaf in dict.fromkeys([*program.inputs, *trace.variables, *program.updates]):
            if not leaf.owner and (leaf in results or not _is_inlined(leaf)):
                kind = (role_of(leaf), *self.users[leaf])
                first = firsts.setdefault(kind, leaf) if board.fold else leaf
                self.boxes.setdefault(leaf if leaf in results else first, []).append(leaf)
        for node in self.nodes:
            self.boxes.setdefault(self._collapsed(node) or node, []).extend(node.outputs)
        self.box_ids = {box: f"{prefix}{number}" for number, box in enumerate(self.boxes)}
        self.ids = {v: self.box_ids[box] for box, held in self.boxes.items() for v in held}

        self.visible = {v for v in self.ids if v in results or self._is_seen_from_outside(v)}
        self.labels = Labels(board, self.ids.keys() - self.visible, brief)
        scopes = {
            box_id: box if isinstance(box, tuple) else tuple(self._scope_of(box))
            for box, box_id in self.box_ids.items()
        }
        self.frames = Frames(trace.graph.frames, scopes, self._arrows())
        self.frames.line_up(
            graph, self._leaves("input", "shared"), self._leaves("shared") * board.fold
        )
        self._add_boxes(graph, list(self.boxes))
        self._add_arrows(graph)

    def _collapsed(self, node: Apply) -> Scope:
        """The outermost collapsed scope that holds `node`, if any."""
        scope = node.origin.scope
        depths = [k for k, name in enumerate(scope, 1) if name in self.collapse]
        return scope[: depths[0]] if depths else ()

    def _is_seen_from_outside(self, variable: Variable) -> bool:
        if variable.owner is None:
            return True
        scope = self._collapsed(variable.owner)
        return any(not scope or self._collapsed(user) != scope for user in self.users[variable])

    def _scope_of(self, box: Variable | Apply | Scope) -> Sequence[str]:
        """The clusters around a box. A parameter goes with the operations that use it."""
        if isinstance(box, tuple):
            return box[:-1]
        if isinstance(box, Apply):
            return box.origin.scope
        scopes = [self._scope_of(self._collapsed(user) or user) for user in self.users[box]]
        common = takewhile(lambda names: len(set(names)) == 1, zip(*scopes, strict=False))
        return [] if role_of(box) == "input" else [names[0] for names in common]

    def _add_boxes(
        self, graph: Digraph, boxes: list[Variable | Apply | Scope], depth: int = 0
    ) -> None:
        clusters = defaultdict(list)
        for box in boxes:
            if len(scope := self._scope_of(box)) > depth:
                clusters[scope[depth]].append(box)
            else:
                self._add_box(graph, box)
        for name, members in clusters.items():
            with graph.subgraph(name=f"cluster_{self.box_ids[members[0]]}_{depth}") as cluster:
                _frame(cluster, name, "rounded,dotted" if name.endswith(CUT_OFF) else "rounded")
                self._add_boxes(cluster, members, depth + 1)

    def _add_box(self, graph: Digraph, box: Variable | Apply | Scope) -> None:
        box_id, held = self.box_ids[box], self.boxes[box]
        is_output = any(variable in self.outputs for variable in held)
        heading, role = "", "output" if is_output else "operation"
        if isinstance(box, tuple):
            count = sum(self._collapsed(node) == box for node in self.trace.nodes)
            size = small(f"  {count} operation{'s' * (count > 1)}", GREY)
            heading, role = bold(shortened(box[-1])) + size, "scope"
        elif isinstance(box, Variable):
            role = role_of(box)
        else:
            self._add_inner_graphs(graph, box)
        label = self.labels.box(box_id, [v for v in held if v in self.visible], heading)
        style = STYLES[role] | ({"peripheries": "2"} if is_output else {})
        if role in ROOMY and (self.board.fold or "sides=" in label):  # the sides of a matrix
            style |= {"shape": ROOMY[role], "margin": "0.04"}
        graph.node(box_id, label, id=box_id, **style)

    def _add_inner_graphs(self, graph: Digraph, node: Apply) -> None:
        """A loop's body, or each branch, is a cluster that feeds the box of its op."""
        box_id, graphs = self.box_ids[node], inner_graphs(node.op)
        if isinstance(node.op, Loop) and not self.board.plumbing:
            graphs = [results_of_a_step(node.op)]
        for number, outputs in enumerate(graphs, 1):
            with graph.subgraph(name=f"cluster_{box_id}_inner_{number}") as cluster:
                which = f", graph {number}" if len(graphs) > 1 else ""
                _frame(cluster, f"inside {node.op.name}{which}", "rounded,dashed")
                trace = Trace(outputs, outer=self.trace.names)
                board = Board(trace, self.board.plumbing, self.board.fold)
                inner = Picture(cluster, board, None, self.collapse, f"{box_id}_{number}_")
            for source in dict.fromkeys(inner.ids[output] for output in outputs):
                graph.edge(source, box_id, style="dotted", arrowhead="empty")

    def _leaves(self, *roles: str) -> list[str]:
        return [box_id for v, box_id in self.ids.items() if role_of(v) in roles]

    def _arrows(self) -> list[tuple[str, str]]:
        """From each box to those that use it, in topological order."""
        ids = self.ids
        pairs = [(v, node) for node in self.nodes for v in self.board.operands(node) if v in ids]
        arrows = dict.fromkeys((ids[v], ids[node.outputs[0]]) for v, node in pairs)
        return [(tail, head) for tail, head in arrows if tail != head]

    def _add_arrows(self, graph: Digraph) -> None:
        ids, board, arrows = self.ids, self.board, self._arrows()
        too_long = _too_long([arrow for arrow in arrows if not self.frames.is_sideways(*arrow)])
        is_shortcut = {
            (ids[step.variable], ids[board.host(step.node).outputs[0]]): step.is_stable
            for step in board.steps
            if step.kind == "backward" and step.node and step.variable in ids
        }

        def draw(tail: str, head: str, label: str | None = None, **look: str) -> None:
            if self.frames.is_sideways(tail, head):
                look["constraint"] = "false"
            if tail != head and (tail, head) not in too_long:
                graph.edge(tail, head, label, **look)

        for tail, head in arrows:
            # A folded picture has one line with two heads, in place of an arrow each way.
            is_two_way = board.fold and is_shortcut.get((tail, head)) is False
            if tail in self.frames.below:
                colours = f"{RED}:{GREY}" if is_two_way else GREY
                draw(head, tail, dir="both" if is_two_way else "back", color=colours)
            else:
                two_way = {"dir": "both", "color": f"{GREY}:{RED}"} if is_two_way else {}
                draw(tail, head, id=f"{tail}-{head}", **two_way)
        # An adjoint's arrow is laid out as a forward one, with its head at the other end.
        for (tail, head), skips in is_shortcut.items():
            look = {"id": f"{head}-{tail}", "dir": "back", "color": RED, "fontcolor": RED}
            if skips:
                draw(tail, head, " stable shortcut ", style="dashed", **look)
            elif not board.fold:
                draw(tail, head, **look)

        if too_long:
            note = (
                f"The {len(too_long):,} longest arrows are left out. Each box names its operands."
            )
            graph.node(f"{arrows[0][0]}_note", note, shape="plaintext", fillcolor="white")
        for target, value in self.updates.items():
            look = {"style": "dashed", "color": ORANGE, "fontcolor": ORANGE}
            graph.edge(ids[value], ids[target], " update ", constraint="false", **look)


def is_crowded(trace: Trace) -> bool:
    """Whether a box for each operation would be too much for a slide."""
    has_matrices = any(entries_of(value) for value in trace.values.values())
    count = len(operations_in(trace.outputs))
    return bool(trace.graph.frames) or count > MOST_ON_A_SLIDE // (2 if has_matrices else 1)


def operations_in(outputs: Sequence[Variable]) -> list[Apply]:
    """The nodes of a graph, and of the graphs inside them."""
    nodes = topological_order(outputs)
    for node in nodes:  # which grows
        for inner in inner_graphs(node.op):
            nodes += topological_order(inner)
    return nodes


def _too_long(arrows: list[tuple[str, str]]) -> set[tuple[str, str]]:
    """The arrows to leave out, given in topological order, so that the layout ends in seconds.

    Graphviz's work grows steeply with the number of rows of boxes that the arrows cross.
    """
    heights: dict[str, int] = defaultdict(int)  # the row of each box, counted from the bottom
    for tail, head in reversed(arrows):
        heights[tail] = max(heights[tail], heights[head] + 1)
    crossed = {(tail, head): abs(heights[tail] - heights[head] - 1) for tail, head in arrows}
    shortest_first = sorted(crossed, key=crossed.__getitem__)
    totals = accumulate(crossed[arrow] for arrow in shortest_first)
    return {a for a, total in zip(shortest_first, totals, strict=True) if total > MOST_CROSSED}


def _frame(cluster: Digraph, title: str, style: str) -> None:
    cluster.attr(label=f"<{bold(shortened(title))}>", labeljust="l", style=style, color="#9ca3af")


def _is_inlined(variable: Variable) -> bool:
    """A small constant without a name sits inside each box that uses it."""
    return not variable.name and as_typed(variable) is not None
