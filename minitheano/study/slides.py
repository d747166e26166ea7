"""Pictures for a lecture hall: a graph on one 1280 by 720 slide, or on one slide for each step.

A slide is a picture that is magnified until it fills the page. It is never shrunk, so its smallest
text has at least 14 pixels. A graph with many branches fits best if its boxes are narrow, and a
deep graph if they are low. So Graphviz lays out both, and we keep the one that is magnified most.

A *step* here is one line of the explanation, such as one share of an adjoint. A *folded* picture
puts several operations into one box. `plumbing` adds the dtypes, and boxes for casts and lengths.
"""

import re
from itertools import product
from operator import itemgetter
from typing import Any

from minitheano.study.board import Board
from minitheano.study.canvas import NO_GRAPHVIZ, Canvas, blank_canvas, rendered
from minitheano.study.labels import caption
from minitheano.study.picture import Picture
from minitheano.study.subject import TooLargeError
from minitheano.study.trace import Trace

WIDTH, HEIGHT = 1280, 720
MOST_ZOOM = 2.5  # so that a graph of two boxes does not fill the wall
MOST_BOXES = 60  # more cannot fit, so Graphviz is not even asked
FEW_OPERATIONS = 8
LINES = 48, 28  # characters to a line of a box: long if there is room, or else short


def slides(
    trace: Trace, plumbing: bool, fold: bool | None, stepwise: bool, *options: Any
) -> list[Canvas]:
    """One slide of `trace` or, if `stepwise`, one for each of its steps.

    If `fold` is None, the picture is folded unless it has only a few operations and fits as it is.
    The `options` are the further arguments of `Picture`.
    """

    def laid_out(board: Board, line: int, stacks: bool | None) -> tuple[float, list[Canvas]]:
        """The factor by which all the pictures can be magnified, and the pictures.

        `stacks=False` makes low boxes, with each derivative beside its value. With None, a box may
        be narrow instead, with the derivative under the value.
        """
        zoom, graphs = MOST_ZOOM, []
        # From step to step only the colours and the caption change, so no box moves.
        for k in range(len(board.steps) if stepwise else 1):
            graph, pending = blank_canvas(0), board.steps[k:] * stepwise
            picture = Picture(graph, board, *options, stacks=stacks, width=line, pending=pending)
            graph.attr(ranksep="0.35", label=caption(pending[0]) if pending else "")
            if len(picture.contents) > MOST_BOXES or (zoom := min(zoom, _zoom(graph))) < 1:
                return 0, []
            graphs.append(graph)
        return zoom, graphs

    folds = sorted({len(trace.nodes) > FEW_OPERATIONS, True}) if fold is None else [fold]
    for is_folded, line in product(folds, LINES):
        board = Board(trace, plumbing, is_folded)
        zoom, graphs = max(
            (laid_out(board, line, stacks) for stacks in (None, False)), key=itemgetter(0)
        )
        for graph in graphs:
            graph.attr(viewport=f"{WIDTH},{HEIGHT},{zoom}")
        if graphs:
            return graphs
    raise TooLargeError(
        "This graph does not fit on a slide with text of 14 pixels. Leave out the values, collapse "
        "its name scopes, or show one layer with an upstream adjoint."
    )


def _zoom(graph: Canvas) -> float:
    """The factor by which `graph` can be magnified until it fills a slide."""
    size = re.search(rb'<svg width="(\d+)pt" height="(\d+)pt"', rendered(graph, "svg"))
    if size is None:
        raise RuntimeError(NO_GRAPHVIZ)
    return min(WIDTH / int(size[1]), HEIGHT / int(size[2]))
