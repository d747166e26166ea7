"""`draw`, and saving its picture with whichever Graphviz is installed."""

from __future__ import annotations

import os
import shutil
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minitheano.study.picture import picture
from minitheano.study.subject import as_program

if TYPE_CHECKING:
    from graphviz import Digraph

FORMATS = ("svg", "png", "pdf", "dot")
PNG_DPI = 144


def draw(
    outputs: Any, path: str | os.PathLike[str] | None = None, *, rewritten: bool = False
) -> Digraph:
    """A picture of variables, or of a compiled function with its givens and updates.

    It shows the graph as it was written or, with `rewritten`, as it runs. A `path` that ends in
    .svg, .png, .pdf or .dot saves it.
    """
    graph = picture(as_program(outputs, rewritten))
    if path is not None:
        save(graph, Path(path), Path(path).suffix[1:].lower())
    return graph


def save(graph: Digraph, path: Path, format: str) -> Path:
    """Write the picture, or only its DOT source if nothing can render it. Returns the file."""
    if format not in FORMATS:
        raise ValueError(f"Cannot save {str(path)!r} as {format!r}. The formats are {FORMATS}.")
    content = graph.source.encode() if format == "dot" else _render(graph, format)
    if content is None:
        path, content = path.with_suffix(".dot"), graph.source.encode()
        warnings.warn(
            f"Wrote {path} only, as Graphviz is not installed. For pictures, install it "
            "(apt install graphviz, or brew install graphviz) or run: pip install 'pygraphviz>=2'",
            stacklevel=3,
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _render(graph: Digraph, format: str) -> bytes | None:
    graph = graph.copy()
    if format == "png":
        graph.graph_attr["dpi"] = str(PNG_DPI)
    if shutil.which("dot"):
        return bytes(graph.pipe(format))
    if find_spec("pygraphviz"):
        import pygraphviz

        return bytes(pygraphviz.AGraph(string=graph.source).draw(format=format, prog="dot"))
    return None


def pydotprint(
    fct: Any,
    outfile: str | os.PathLike[str] | None = None,
    compact: bool = True,
    format: str = "png",
    *appearance: Any,
    print_output_file: bool = True,
    return_image: bool = False,
    **more_appearance: Any,
) -> bytes | None:
    """`draw` under Theano's name. Theano's options for the look of the picture are ignored.

    A function is shown after rewriting. If `outfile` ends in one of our formats, that one is used.
    """
    graph = picture(as_program(fct, rewritten=callable(fct)))
    if return_image:
        return graph.source.encode() if format == "dot" else _render(graph, format)
    path = Path(outfile or "theano.pydotprint")
    if path.suffix[1:].lower() in FORMATS:
        format = path.suffix[1:].lower()
    else:
        path = Path(f"{path}.{format}")
    written = save(graph, path, format)
    if print_output_file:
        print(f"The output file is available at {written}")
    return None
