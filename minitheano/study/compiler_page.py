"""`explain(f, values)`: the stepping page of `page.py`, for the compiler.

The page has a step for each pass, for each rewrite within a pass, and for each line of the final
code. Its picture is one Graphviz graph with many parts, of which the page shows one at a time: the
chain of the passes, one rewrite before and after, or the graph that runs.

In this file, a *frame* is such a part, or a bordered group of boxes within one. It has nothing to
do with the steps of a loop. Each step of the page names the frame to show, and the boxes to *light*
in it, which means to highlight.
"""

import inspect
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from graphviz import Digraph

from minitheano.compiler.compound import ops_within
from minitheano.compiler.function import Function
from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.study.canvas import blank_canvas
from minitheano.study.labels import escaped, literal
from minitheano.study.measure import in_bytes, line_of, measure
from minitheano.study.names import role_of
from minitheano.study.page import Page
from minitheano.study.picture import STYLES
from minitheano.study.rewrites import hidden_parts, sides
from minitheano.study.stages import STAGES
from minitheano.study.subject import TooLargeError
from minitheano.study.values import checked_inputs

MOST_OPERATIONS = 400  # Graphviz can take minutes over the long arrows of a deeper gradient


class CompilerPage(Page):
    """Steps through the compiling of `f`. It prints as the list of its steps."""

    @building_for(Purpose.OWN)
    def __init__(self, f: Function, values: Any) -> None:
        count = sum(1 for node in f.program.toposort() for _ in ops_within(node.op))
        if count > MOST_OPERATIONS:
            raise TooLargeError(
                f"explain takes a function of at most {MOST_OPERATIONS} operations. Explain a "
                "smaller model of the same form, or look at f.stages, which has no limit."
            )
        inputs = f.program.inputs
        if not isinstance(values, list | tuple):
            values = [*map(checked_inputs(inputs, {} if values is None else values).get, inputs)]
        self.graph = blank_canvas(count)
        self._rows: list[str] = []
        self._text: list[str] = []
        passes = _frame("passes", "")
        for number, stage in enumerate(f.stages):
            costs = measure(stage, *values)
            title = f"{stage.name}: {costs.flops:,} flops, peak {in_bytes(costs.peak_bytes)}"
            box = f"pass{number}"
            purpose = STAGES[stage.name]
            passes.node(box, title, id=box, **STYLES["operation"])
            if number:
                passes.edge(f"pass{number - 1}", box)
            self._step("heading", title, purpose, "passes", [box])
            for rewrite in stage.rewrites:
                why = (stage.rules and inspect.getdoc(stage.rules[rewrite.rule])) or purpose
                self._rewrite(rewrite, why.partition("\n\n")[0], title)
        self.graph.subgraph(passes)
        self._source(f)

    def __repr__(self) -> str:
        return "\n".join(self._text)

    def _fields(self) -> dict[str, str]:
        return {"title": "The compiler", "given": "", "rows": "\n".join(self._rows), "arrays": ""}

    def _step(self, kind: str, text: str, note: str, frame: str, lights: Sequence[str]) -> None:
        self._text.append(text)
        self._rows.append(
            f'<li class="step {kind}" data-view="{frame}" data-lights="{" ".join(lights)}" '
            f'data-note="{escape(note)}">{escape(text)}</li>'
        )

    def _rewrite(self, rewrite: Rewrite, why: str, heading: str) -> None:
        """A step whose frame has the graph before and after. What only one side has is lit."""
        rule, old, new = rewrite
        was, becomes = sides(rewrite)
        hidden = hidden_parts(rewrite)
        before = ancestors([old, new] if rule == "merge" else [old], hidden)
        after = ancestors([new], hidden)
        view = f"step{len(self._rows)}"
        frame = _frame(view, heading)
        lights = []
        # Graphviz cannot order frames. So each side stands on one of two unseen points in a row.
        frame.body.append(
            f"{{rank=same node [shape=point style=invis] {view}before->{view}after [style=invis]}}"
        )
        for title, graph, other in [("before", before, after), ("after", after, before)]:
            side = _frame(view + title, title)
            ids = _add_boxes(side, graph, hidden, was._names)
            lights += [ids[v] for v in graph if v not in other or v is new]
            frame.subgraph(side)
            frame.edge(ids[graph[-1]], view + title, style="invis")
        self.graph.subgraph(frame)
        self._step("shortcut", f"    {rule}: {was} → {becomes}", why, view, lights)

    def _source(self, f: Function) -> None:
        """A step for each line of code, which lights the boxes that the line computes.

        With `profile=True`, each line ends in `watch.clock(node)`. That tells which node it is for.
        """
        timed = f.copy(profile=True).writer
        lines = re.findall(r"(?m)^(.+?)(?:; \w+\.clock\((\w+)\))?$", timed.source)
        nodes = timed.names.objects
        results = [nodes[name].outputs[0] for _, name in lines if name]
        frame = _frame("source", "the graph that runs")
        ids = _add_boxes(frame, ancestors(results), (), timed.names.chosen)
        self.graph.subgraph(frame)
        self._step("heading", "the source", "This NumPy code is what a call runs.", "source", [])
        for line, name in lines:
            if node := nodes.get(name):
                # The line also computes the scalars and views that have no line of their own.
                parts = [node, *topological_order(node.inputs, results)]
                note = f"From {'the gradient of ' * node.origin.backward}{line_of(node)}"
                self._step("code", line, note, "source", [ids[part.outputs[0]] for part in parts])
            else:
                self._step("code", line, "This line computes none of the boxes.", "source", [])


def _frame(name: str, title: str) -> Digraph:
    return Digraph(f"cluster_{name}", graph_attr={"id": name, "label": title, "color": "#d1d5db"})


def _add_boxes(
    frame: Digraph, variables: list[Variable], hidden: Sequence[Variable], names: Any
) -> dict[Variable, str]:
    """Give each variable a box, with its op or else its name. Returns the id of each box."""
    ids = {v: f"{frame.name}_{number}" for number, v in enumerate(variables)}
    for v, box in ids.items():
        node = None if v in hidden else v.owner
        label = node.op.name if node else literal(v) or names[v]
        frame.node(box, f"< {escaped(label)} >", id=box, **STYLES[role_of(v)])
        frame.edges((ids[operand], box) for operand in (node.inputs if node else ()))
    return ids
