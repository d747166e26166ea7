"""`draw`: a picture of a graph. `pydotprint` is the same under Theano's name.

This file chooses what to show. `picture.py` makes the boxes and arrows.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minitheano.compiler.compound import inner_graphs
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.study.board import Board
from minitheano.study.subject import TooLargeError, as_program, with_targets
from minitheano.study.trace import MOST_OPERATIONS, Trace
from minitheano.study.values import entries_of

if TYPE_CHECKING:
    from graphviz import Digraph

MOST_ON_A_SLIDE = 20  # boxes, or half as many if they show matrices


def draw(
    outputs: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    wrt: Any = None,
    values: Mapping[Variable, Any] | None = None,
    rewritten: bool = False,
    stabilize: bool = True,
    collapse: bool | str | Collection[str] = (),
    mode: str = "reverse",
    direction: Mapping[Variable, Any] | None = None,
    unroll: bool | None = None,
    fold: bool | None = None,
    plumbing: bool = False,
    upstream: Any = None,
    slide: bool = False,
) -> Digraph:
    """A picture of variables, or of a compiled function with its givens and updates.

    `path` saves it, as .svg, .png, .pdf or .dot.
    `wrt` adds the backward pass, from the first output to these variables.
    `values`, a dict from input to array, adds the numbers.
    `rewritten` shows the graph as it runs, and not as it was written. With `wrt`, that is the graph
    before the compiler's "speed" pass (`compiler/speed/`), whose operations have no derivatives.
    `stabilize=False` computes and differentiates each formula as written, even if it can overflow.
    `collapse` shrinks the `name_scope` blocks that it lists, or all of them, to one box each.
    `upstream`, `mode`, `direction` and `unroll` are those of `explain`.
    `fold` puts a run of unnamed operations in one box. By default only a large picture is folded.
    `plumbing` adds the dtypes, and a box for each length, arange and cast.
    `slide` lays the picture out for 1280 by 720 pixels, and refuses if its text would be too small.
    """
    # These need the graphviz package, which a script that never draws should not have to load.
    from minitheano.study.canvas import blank_canvas, save
    from minitheano.study.picture import Picture
    from minitheano.study.slides import slides

    outputs, wrt, direction = with_targets(outputs, wrt, direction)
    program = as_program(outputs, rewritten, stabilize, speed=wrt is None)
    nodes = topological_order(program.results)
    for node in nodes:  # the list grows, so this also reaches the loops inside loops
        for inner in inner_graphs(node.op):
            nodes += topological_order(inner)
    closed = _chosen_scopes(collapse, {name for node in nodes for name in node.origin.scope})
    boxes = sum(closed.isdisjoint(node.origin.scope) for node in nodes)
    if boxes > MOST_OPERATIONS and Path(path or "").suffix.lower() != ".dot":
        raise TooLargeError(
            f"This graph has {boxes:,} operations, and a picture takes at most "
            f"{MOST_OPERATIONS:,}. Draw a part of it, collapse its name scopes, or save it as .dot."
        )

    if rewritten:  # a loop runs as a loop, so it is written out only on request
        unroll = bool(unroll)
    trace = Trace(
        program.results,
        wrt,
        values,
        stabilize,
        mode,
        direction,
        unroll,
        for_picture=True,
        upstream=upstream,
    )
    frames = trace.graph.frames  # a scope for each step of the loops that have been written out
    if collapse is True:
        closed.update(*frames)
    if fold is None and (rewritten or plumbing):  # both ask to see each operation
        fold = False
    if slide:
        (graph,) = slides(trace, plumbing, fold, False, program, closed)
    else:
        if fold is None:
            room = MOST_ON_A_SLIDE // (2 if any(map(entries_of, trace.values.values())) else 1)
            fold = bool(frames or len(nodes) > room)
        graph = blank_canvas(max(boxes, len(trace.nodes) if frames else 0), is_roomy=fold)
        Picture(graph, Board(trace, plumbing, fold), program, closed)
    if path is not None:
        save(graph, Path(path))
    return graph


def _chosen_scopes(collapse: bool | str | Collection[str], scopes: set[str]) -> set[str]:
    """Which of the graph's name `scopes` the user's `collapse` asks for."""
    if isinstance(collapse, bool):
        return scopes if collapse else set()
    chosen = {collapse} if isinstance(collapse, str) else set(collapse)
    if unknown := chosen - scopes:
        raise ValueError(f"There is no name scope {min(unknown)!r}. There are: {sorted(scopes)}.")
    return chosen


def draw_or_write_dot(subject: Any, path: Path) -> Path:
    """Save a picture without stopping the script: a graph that is too large gets a .dot file.

    A function is shown after rewriting. Returns the file.
    """
    from minitheano.study.canvas import save

    try:
        return save(draw(subject, rewritten=callable(subject)), path)
    except TooLargeError as refusal:
        path = path.with_suffix(".dot")
        warnings.warn(f"Wrote {path} only. {refusal}", stacklevel=3)
        draw(subject, path, rewritten=callable(subject))
        return path


def pydotprint(
    fct: Any,
    outfile: str | os.PathLike[str] | None = None,
    compact: bool = True,
    format: str = "png",
    with_ids: bool = False,
    high_contrast: bool = True,
    cond_highlight: Any = None,
    colorCodes: Mapping[str, str] | None = None,
    max_label_size: int = 70,
    scan_graphs: bool = False,
    var_with_name_simple: bool = False,
    print_output_file: bool = True,
    return_image: bool = False,
) -> bytes | None:
    """`draw` under Theano's name. A function is shown after rewriting.

    The suffix of `outfile` chooses the format, unless `format` asks for another than PNG.
    `compact`, and the arguments from `with_ids` to `var_with_name_simple`, style Theano's picture
    and have no effect here. Our picture always names each result, and shows the body of each scan.
    """
    from minitheano.study.canvas import FORMATS, NO_GRAPHVIZ, rendered

    if return_image:
        if outfile is not None:
            raise ValueError(
                "pydotprint writes to outfile or, with return_image, returns. Not both."
            )
        if not (image := rendered(draw(fct, rewritten=callable(fct)), format)):
            raise RuntimeError(NO_GRAPHVIZ)
        return image
    path = Path(outfile or "theano.pydotprint")
    suffix = path.suffix[1:].lower()
    if suffix not in FORMATS or format not in (suffix, "png"):
        path = Path(f"{path}.{format}")
    written = draw_or_write_dot(fct, path)
    if print_output_file:
        print(f"The output file is available at {written}")
    return None
