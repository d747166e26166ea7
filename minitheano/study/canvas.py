"""Our dealings with Graphviz: steering its layout, running it, and saving what it draws.

`picture.py` decides which boxes and arrows there are, and adds them to a `graphviz.Digraph`.
Graphviz then places them. It is either the program `dot` or the package pygraphviz, whichever is
installed. In this file a box is known only by its id.
"""

import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from shutil import which
from typing import Any

from graphviz import Digraph

from minitheano.study.unroll import Scope, enclosing

Arrow = tuple[str, str]  # the ids of the boxes at its tail and at its head

FORMATS = ("svg", "png", "pdf", "dot")
FONT = "DejaVu Sans,Verdana,sans-serif"  # the first two are equally wide, so a box fits either
PNG = {"dpi": "144", "size": "70"}  # a picture is shrunk to at most 70 inches a side
MOST_CROSSED = 2_000  # all the arrows together may cross at most this many rows of boxes
MANY_BOXES = 150  # above this, a tidier layout is not worth the wait
NO_GRAPHVIZ = (
    "Graphviz is not installed. For pictures, install it (apt install graphviz, or "
    "brew install graphviz) or run: pip install 'pygraphviz>=2'"
)


class Canvas(Digraph):  # type: ignore[misc]
    """A graph that Jupyter can show through `dot` or pygraphviz. A plain Digraph needs `dot`."""

    def _repr_mimebundle_(self, *arguments: Any, **options: Any) -> dict[str, str]:
        svg = rendered(self, "svg")
        return {"image/svg+xml": svg.decode()} if svg else {"text/plain": NO_GRAPHVIZ}


def blank_canvas(boxes: int, is_roomy: bool = False) -> Canvas:
    """An empty graph, with the fonts and the spacing for about this many `boxes`."""
    look = {"fontname": FONT, "fontsize": "16", "nodesep": "0.3", "ranksep": "0.25", "pad": "0.15"}
    if is_roomy:
        look["nodesep"] = look["ranksep"] = "0.5"
    if boxes > MANY_BOXES:
        look |= {"nslimit": "2", "nslimit1": "20", "mclimit": "0.2", "splines": "line"}
    return Canvas(
        graph_attr=look,
        node_attr={"fontname": FONT, "fontsize": "16", "style": "filled", "margin": "0.02,0.015"},
        edge_attr={"fontname": FONT, "fontsize": "14", "color": "#5b6470", "arrowsize": "0.7"},
    )


def too_long(arrows: Sequence[Arrow]) -> set[Arrow]:
    """The arrows to leave out so that the layout ends in seconds.

    Graphviz's work grows steeply with the number of rows of boxes that the arrows cross, so the
    longest arrows go first. `arrows` must be in topological order.
    """
    heights: dict[str, int] = defaultdict(int)  # the row of each box, counted from the bottom
    for tail, head in reversed(arrows):
        heights[tail] = max(heights[tail], heights[head] + 1)
    crossed = {(tail, head): abs(heights[tail] - heights[head] - 1) for tail, head in arrows}
    shortest_first = sorted(crossed, key=crossed.__getitem__)
    totals = accumulate(crossed[arrow] for arrow in shortest_first)
    return {a for a, total in zip(shortest_first, totals, strict=True) if total > MOST_CROSSED}


def side_by_side(
    frames: Mapping[Scope, Scope], scopes: Mapping[str, Scope], arrows: Sequence[Arrow]
) -> dict[str, Scope]:
    """Choose the loops whose steps are drawn side by side, and map their boxes to their frames.

    A *scope* is a group of boxes with a border around it, and a *frame* is the scope of one step of
    a loop. `frames` maps each frame to the first of its loop, and `scopes` gives each box's scope.

    A loop that is inside another, or is fed by another, is left out: the invisible arrows of
    `line_up` would pass the other loop's frames, and Graphviz may fail.
    """
    frame_of: dict[str, Scope] = {}
    for box, scope in scopes.items():
        for frame in filter(frames.get, enclosing(scope)):
            frame_of.setdefault(box, frame)  # the outermost
    # For each box, the loops that it is in or comes after.
    loops = defaultdict(set, {box: {frames[frame]} for box, frame in frame_of.items()})
    for tail, head in arrows:
        loops[head] |= loops[tail]
    fed = {frames[frame] for box, frame in frame_of.items() if len(loops[box]) > 1}
    return {box: frame for box, frame in frame_of.items() if frames[frame] not in fed}


def line_up(
    graph: Digraph,
    frames: Collection[Scope],
    frame_of: Mapping[str, Scope],
    arrows: Sequence[Arrow],
    leaves: Mapping[str, bool],
) -> set[str]:
    """Make the `frames` stand side by side, in order, by adding invisible parts to `graph`.

    Each frame holds the boxes of one step of a loop, and `frame_of` is what `side_by_side` gives.

    Graphviz has no way to order frames. But it starts from the order in which it meets them, going
    down from the first node, and then only removes crossings. So `graph` must still be empty, and
    its first node is an invisible *hook*. The hook points to a row of invisible *pegs*, in order,
    and each peg points to the top boxes of one frame. Graphviz tries hard not to cross those
    arrows, because both their ends have the same `group`.

    `leaves` has the boxes of the inputs and weights, and whether each may stand below the frames.
    Returns the boxes that do.
    """
    below: set[str] = set()
    if len(set(frame_of.values())) < 2:
        return below
    tops = dict(frame_of)  # the boxes that read no other box of their own frame
    readers = defaultdict(set)  # for each box outside the frames, the frames that read it
    for tail, head in arrows:
        if frame_of.get(tail) == frame_of.get(head):
            tops.pop(head, None)
        elif tail not in frame_of:
            readers[tail].add(frame_of[head])
    columns = [boxes for frame in frames if (boxes := [box for box in tops if tops[box] == frame])]
    # What only step 1 reads, such as h0, gets a column of its own at the left.
    if firsts := [box for box in leaves if readers.get(box) == {tops[columns[0][0]]}]:
        columns.insert(0, firsts)

    graph.attr(newrank="true")  # a row may then run through several frames
    graph.node("hook", "", shape="point", style="invis", ordering="out")
    pegs = {f"peg{number}": boxes for number, boxes in enumerate(columns)}
    with graph.subgraph(graph_attr={"rank": "same"}) as row:
        for peg in pegs:
            row.node(peg, "", shape="point", style="invis", group=peg)
    for peg, boxes in pegs.items():
        graph.edge("hook", peg, style="invis")
        for box in boxes:
            graph.node(box, group=peg)
            graph.edge(peg, box, style="invis")

    # A box that several steps read stands below the frames, where its arrows cross none, or above.
    for box, reading in readers.items():
        if len(reading) > 1:
            inside = [other for other in frame_of if frame_of[other] in reading]
            if leaves.get(box):
                below.add(box)
                graph.edge(inside[-1], box, style="invis", weight="0")
            else:
                for top in filter(tops.get, inside):
                    graph.edge(box, top, style="invis", weight="0")
    return below


def rendered(graph: Digraph, format: str) -> bytes:
    """The bytes of the picture. There are none if no Graphviz is installed."""
    if format not in FORMATS:
        raise ValueError(f"Cannot save a picture as {format!r}. The formats are {FORMATS}.")
    if format == "dot":
        return bytes(graph.source.encode())
    if format == "png":
        graph = graph.copy()
        graph.graph_attr = PNG | graph.graph_attr
    if which("dot"):
        image = graph.pipe(format)
    elif find_spec("pygraphviz"):
        import pygraphviz

        image = pygraphviz.AGraph(string=graph.source).draw(format=format, prog="dot")
    else:
        return b""
    # As Graphviz writes a subscript in SVG, Chromium sets it too low and Firefox not low at all.
    # And Graphviz 2.43 forgets that text in the colour #fffffe00 is transparent.
    return bytes(image.replace(b'baseline-shift="sub"', b'dy="4"').replace(b'"#fffffe"', b'"none"'))


def save(graph: Digraph, path: Path) -> Path:
    """Write the picture, or only its DOT source if nothing can render it. Returns the file."""
    if not (content := rendered(graph, path.suffix[1:].lower())):
        path = path.with_suffix(".dot")
        content = graph.source.encode()
        warnings.warn(f"Wrote {path} only. {NO_GRAPHVIZ}", stacklevel=3)
    write_whole(path, content)
    return path


def write_whole(path: Path, content: bytes) -> None:
    """Write a file by way of a temporary one, so that a failure leaves the old file as it was."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
