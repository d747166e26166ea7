"""`draw`, and the same under Theano's name."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minitheano.graph.variables import Variable
from minitheano.study.subject import TooLargeError, as_program, with_targets

if TYPE_CHECKING:
    from graphviz import Digraph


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
) -> Digraph:
    """A picture of variables, or of a compiled function with its givens and updates.

    `path` saves it, as .svg, .png, .pdf or .dot.
    `wrt` adds the backward pass, from the first output to these variables.
    `values`, a dict from input to array, adds the numbers.
    `rewritten` shows the graph as it runs, and not as it was written. With `wrt` it leaves out
    the speed pass, whose operations have no derivatives.
    `stabilize=False` takes no stable shortcut, in the values or in the backward pass.
    `collapse` shrinks the name scopes that it lists, or all of them, to one box each.
    `mode`, `direction` and `unroll` are those of `explain`.
    `fold` puts a run of unnamed operations in one box. By default only a large picture does so.
    `plumbing` adds the dtypes, and a box for each length, arange and cast.
    """
    # These are imported here so that `import minitheano` stays quick, and needs only NumPy.
    from minitheano.study.board import Board
    from minitheano.study.canvas import blank_canvas, save
    from minitheano.study.picture import Picture, is_crowded, operations_in
    from minitheano.study.trace import MOST_OPERATIONS, Trace

    outputs, wrt, direction = with_targets(outputs, wrt, direction)
    program = as_program(outputs, rewritten, stabilize, speed=wrt is None and direction is None)
    format = "" if path is None else Path(path).suffix[1:].lower()
    nodes = operations_in(program.results)
    closed = _chosen_scopes(collapse, {name for node in nodes for name in node.origin.scope})
    boxes = sum(closed.isdisjoint(node.origin.scope) for node in nodes)
    if boxes > MOST_OPERATIONS and format != "dot":
        raise TooLargeError(
            f"This graph has {boxes:,} operations, and a picture takes at most "
            f"{MOST_OPERATIONS:,}. Draw a part of it, collapse its name scopes, or save it as .dot."
        )

    unroll = False if rewritten and unroll is None else unroll  # a loop runs as a loop
    trace = Trace(
        program.results, wrt, values, stabilize, mode, direction, unroll, for_picture=True
    )
    if collapse is True:
        closed |= {name for frame in trace.graph.frames for name in frame}
    if fold is None:  # one who asks how the graph runs wants to see each operation
        fold = not (rewritten or plumbing) and is_crowded(trace)
    graph = blank_canvas(max(boxes, len(trace.nodes) if trace.graph.frames else 0), is_roomy=fold)
    Picture(graph, Board(trace, plumbing, fold), program, closed)
    if path is not None:
        save(graph, Path(path), format)
    return graph


def _chosen_scopes(collapse: bool | str | Collection[str], scopes: set[str]) -> set[str]:
    if isinstance(collapse, bool):
        return scopes if collapse else set()
    chosen = {collapse} if isinstance(collapse, str) else set(collapse)
    if unknown := chosen - scopes:
        raise ValueError(f"There is no name scope {min(unknown)!r}. There are: {sorted(scopes)}.")
    return chosen


def draw_or_write_dot(subject: Any, path: Path, format: str, rewritten: bool) -> Path:
    """Save a picture for a script that must carry on: of a huge graph, only the DOT source."""
    from minitheano.study.canvas import save

    try:
        return save(draw(subject, rewritten=rewritten), path, format)
    except TooLargeError as refusal:
        path = path.with_suffix(".dot")
        warnings.warn(f"Wrote {path} only. {refusal}", stacklevel=3)
        draw(subject, path, rewritten=rewritten)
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
    `compact`, and `with_ids` to `var_with_name_simple`, style Theano's picture. This one has a
    style of its own, which always names each result and shows the body of each scan.
    """
    from minitheano.study.canvas import FORMATS, NO_GRAPHVIZ, rendered

    if return_image:
        if outfile is not None:
            raise ValueError(
                "pydotprint writes to outfile or, with return_image, returns. Not both."
            )
        if (image := rendered(draw(fct, rewritten=callable(fct)), format)) is None:
            raise RuntimeError(NO_GRAPHVIZ)
        return image
    path = Path(outfile or "theano.pydotprint")
    suffix = path.suffix[1:].lower()
    if suffix in FORMATS and format in (suffix, "png"):
        format = suffix
    else:
        path = Path(f"{path}.{format}")
    written = draw_or_write_dot(fct, path, format, rewritten=callable(fct))
    if print_output_file:
        print(f"The output file is available at {written}")
    return None
