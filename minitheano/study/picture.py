"""Turn a board into a Graphviz graph: a box for each operation, and an arrow for each operand.

A *board* holds the lines of a differentiation: see `board.py`. The backward pass adds a red arrow
for each share of an adjoint. A name scope, a step of a loop and the graph inside an op each become
a *cluster*, which is Graphviz's word for a group of boxes with a border around it. `labels.py`
writes what stands inside the boxes.

A *scope* is the path of the `name_scope` blocks around a node, and a *frame* is the scope of one
step of a loop: see `unroll.py`. A picture is *folded* if it puts several operations into one box.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import Any

from graphviz import Digraph

from minitheano.compiler.compound import inner_graphs
from minitheano.compiler.program import Program
from minitheano.control.loops.loop import Loop
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.variables import Variable
from minitheano.study.board import Board
from minitheano.study.canvas import Arrow, line_up, side_by_side, too_long
from minitheano.study.labels import GREY, RED, Labels, bold, literal, small
from minitheano.study.names import role_of, shortened
from minitheano.study.trace import Trace
from minitheano.study.unroll import CUT_OFF, Scope, enclosing, results_of_a_step

Box = Variable | Apply | Scope  # a box stands for a leaf, a node, or a collapsed scope

ORANGE = "#c2410c"
# Each role has its own outline, so that the picture also works in black and white.
STYLES = {
    "input": {"shape": "ellipse", "fillcolor": "#dbeafe", "color": "#2563eb", "margin": "0"},
    "shared": {"shape": "cylinder", "fillcolor": "#ffedd5", "color": ORANGE, "margin": "0.04,0.08"},
    "constant": {"shape": "note", "fillcolor": "#f3f4f6", "color": GREY},
    "operation": {"shape": "box", "fillcolor": "white", "color": GREY, "style": "filled,rounded"},
    "output": {"shape": "box", "fillcolor": "#dcfce7", "color": "#15803d"},
    "scope": {"shape": "box3d", "fillcolor": "#ede9fe", "color": "#6d28d9"},
}
# A round outline around several lines of text would be huge, so such a box has these instead.
ROOMY = {"input": "box", "shared": "tab"}


class Picture:
    """Adds the boxes and arrows of `board` to `graph`. `ids` then has the box of each variable.

    `program` has the inputs and updates, if the board's results are those of a function. Each name
    scope in `collapse` becomes one box. All ids start with `prefix`. The further arguments,
    the `look`, are those of `Labels`.
    """

    def __init__(
        self,
        graph: Digraph,
        board: Board,
        program: Program | None = None,
        collapse: Collection[str] = (),
        prefix: str = "n",
        **look: Any,
    ) -> None:
        self.board = board
        self.collapse = collapse
        trace = board.trace
        program = program or Program([], trace.outputs, {})
        traced = dict(zip(program.results, trace.outputs, strict=True))  # unrolling makes copies
        self.outputs = {traced[v] for v in program.outputs}
        nodes = [node for node in trace.nodes if board.host(node) is node]
        uses = [(v, node) for node in nodes for v in board.operands(node)]
        self.users: dict[Variable, list[Apply]] = defaultdict(list)
        for v, node in uses:
            self.users[v].append(node)

        self.contents: dict[Box, list[Variable]] = defaultdict(list)
        firsts: dict[object, Variable] = {}
        for v in dict.fromkeys([*program.inputs, *trace.variables, *program.updates]):
            # A literal such as 2 has no box, unless it is a result: it stands in the formulas.
            if not v.owner and (v in trace.outputs or not literal(v)):
                # In a folded picture, leaves with the same role and the same users share a box.
                shares = board.fold and v not in trace.outputs
                box = firsts.setdefault((role_of(v), *self.users[v]), v) if shares else v
                self.contents[box].append(v)
        for node in nodes:
            self.contents[self._box_of(node)] += node.outputs
        self.box_ids = {box: f"{prefix}{number}" for number, box in enumerate(self.contents)}
        self.ids = ids = {v: self.box_ids[box] for box, held in self.contents.items() for v in held}

        # A computed variable is shown only if it is a result, or if another box reads it.
        reads = [
            (v, reader)
            for v, node in uses
            if v in ids and ids[v] != (reader := ids[node.outputs[0]])
        ]
        hidden = {v for v in ids if v.owner} - {*trace.outputs, *dict(reads)}
        self.labels = Labels(board, ids.keys() - hidden, **look)

        arrows = list(dict.fromkeys((ids[v], reader) for v, reader in reads))
        scopes = {
            box_id: box if isinstance(box, tuple) else self._scope_of(box)
            for box, box_id in self.box_ids.items()
        }
        self.frame_of = side_by_side(trace.graph.frames, scopes, arrows)
        leaves = {
            ids[v]: board.fold and role_of(v) == "shared"
            for v in ids
            if role_of(v) in ("input", "shared")
        }
        below = line_up(graph, trace.graph.frames, self.frame_of, arrows, leaves)
        self._add_boxes(graph, self.contents)
        self._add_arrows(graph, arrows, below)
        for target, value in program.updates.items():
            look = {"style": "dashed", "color": ORANGE, "fontcolor": ORANGE, "constraint": "false"}
            graph.edge(ids[traced[value]], ids[target], " update ", **look)

    def _box_of(self, node: Apply) -> Box:
        """The outermost collapsed scope that holds `node`, or else the node itself."""
        return next((s for s in enclosing(node.origin.scope) if s[-1] in self.collapse), node)

    def _scope_of(self, box: Box) -> Scope:
        """The clusters around a box. A weight goes in those that hold all of its users."""
        if isinstance(box, tuple):
            return box[:-1]
        if isinstance(box, Apply):
            return box.origin.scope
        scopes = [self._scope_of(self._box_of(user)) for user in self.users[box]]
        common = takewhile(lambda names: len(set(names)) == 1, zip(*scopes, strict=False))
        return () if role_of(box) == "input" else tuple(names[0] for names in common)

    def _add_boxes(self, graph: Digraph, boxes: Iterable[Box], depth: int = 0) -> None:
        """Add `boxes` to `graph`, which is a cluster inside `depth` others, in their clusters."""
        clusters = defaultdict(list)
        for box in boxes:
            if scope := self._scope_of(box)[depth:]:
                clusters[scope[0]].append(box)
            else:
                self._add_box(graph, box)
        for name, members in clusters.items():
            with graph.subgraph(name=f"cluster_{self.box_ids[members[0]]}_{depth}") as cluster:
                _frame(cluster, name, "rounded,dotted" if name.endswith(CUT_OFF) else "rounded")
                self._add_boxes(cluster, members, depth + 1)

    def _add_box(self, graph: Digraph, box: Box) -> None:
        box_id = self.box_ids[box]
        is_output = not self.outputs.isdisjoint(self.contents[box])
        heading = ""
        if isinstance(box, tuple):
            role = "scope"
            count = sum(self._box_of(node) == box for node in self.board.trace.nodes)
            size = small(f"  {count} operation{'s' * (count > 1)}", GREY)
            heading = bold(shortened(box[-1])) + size
        elif isinstance(box, Variable):
            role = role_of(box)
        else:
            role = "output" if is_output else "operation"
            self._add_inner_graphs(graph, box_id, box.op)
        label = self.labels.box(box_id, self.contents[box], heading)
        style = STYLES[role] | ({"peripheries": "2"} if is_output else {})
        # A label that shows a matrix has "sides=" in its markup, which draws the matrix's brackets.
        if role in ROOMY and (self.board.fold or "sides=" in label):
            style |= {"shape": ROOMY[role], "margin": "0.04"}
        # If there is a slide for each line of the board, the box of this slide's line is yellow.
        if any(now.variable in self.contents[box] for now in self.labels.pending[:1]):
            style["fillcolor"] = "#fde047"
        graph.node(box_id, label, id=box_id, **style)

    def _add_inner_graphs(self, graph: Digraph, box_id: str, op: Op) -> None:
        """Draw each graph inside `op`, such as a loop's body, as a cluster that feeds its box."""
        outer = self.board
        graphs = inner_graphs(op)
        if isinstance(op, Loop) and not outer.plumbing:
            graphs = [results_of_a_step(op)]
        for number, outputs in enumerate(graphs, 1):
            with graph.subgraph(name=f"cluster_{box_id}_inner_{number}") as cluster:
                which = f", graph {number}" * (len(graphs) > 1)
                _frame(cluster, f"inside {op.name}{which}", "rounded,dashed")
                board = Board(Trace(outputs, outer=outer.trace.names), outer.plumbing, outer.fold)
                inner = Picture(cluster, board, None, self.collapse, f"{box_id}_{number}_")
            for source in dict.fromkeys(inner.ids[output] for output in outputs):
                graph.edge(source, box_id, style="dotted", arrowhead="empty")

    def _is_sideways(self, arrow: Arrow) -> bool:
        """Whether an arrow goes from one step of a loop to another that stands beside it."""
        return len(set(map(self.frame_of.get, arrow)) - {None}) == 2

    def _add_arrows(self, graph: Digraph, arrows: Sequence[Arrow], below: Collection[str]) -> None:
        """Add the `arrows` of the values, and those of the adjoints that go back along them.

        Graphviz sets an arrow's head lower than its tail. To make an arrow point up, it is laid out
        the other way round, with dir="back". Adjoints need that, and so do the boxes `below`.
        """
        ids, board = self.ids, self.board
        left_out = too_long([arrow for arrow in arrows if not self._is_sideways(arrow)])
        is_shortcut = {  # for each arrow that an adjoint goes back along
            (ids[step.variable], ids[board.host(step.node).outputs[0]]): step.is_stable
            for step in board.steps
            if step.kind == "backward" and step.node and step.variable in ids
        }

        def draw(arrow: Arrow, **look: str) -> None:
            if self._is_sideways(arrow):
                look["constraint"] = "false"  # its head need not be lower
            if arrow not in left_out:
                graph.edge(*arrow, **look)

        for arrow in arrows:
            tail, head = arrow
            # A folded picture has one line with two heads, in place of an arrow each way.
            is_two_way = board.fold and is_shortcut.get(arrow) is False
            if tail in below:
                colours = f"{RED}:{GREY}" if is_two_way else GREY
                draw((head, tail), dir="both" if is_two_way else "back", color=colours)
            else:
                two_way = {"dir": "both", "color": f"{GREY}:{RED}"} if is_two_way else {}
                draw(arrow, id=f"{tail}-{head}", **two_way)
        for (tail, head), skips in is_shortcut.items():
            if tail != head and (skips or not board.fold):
                look = {"label": " stable shortcut ", "style": "dashed"} if skips else {}
                draw(
                    (tail, head), id=f"{head}-{tail}", dir="back", color=RED, fontcolor=RED, **look
                )

        if left_out:
            note = (
                f"The {len(left_out):,} longest arrows are left out. Each box names its operands."
            )
            graph.node(f"{arrows[0][0]}_note", note, shape="plaintext", fillcolor="white")


def _frame(cluster: Digraph, title: str, style: str) -> None:
    """Give any cluster its border and title, whether or not it is a step of a loop."""
    cluster.attr(label=f"<{bold(shortened(title))}>", labeljust="l", style=style, color="#9ca3af")
