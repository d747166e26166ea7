"""A `graphviz.Digraph` that renders with whichever Graphviz is installed: `dot`, or pygraphviz."""

import warnings
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Any

from graphviz import Digraph

FORMATS = ("svg", "png", "pdf", "dot")
FONT = "DejaVu Sans,Verdana,sans-serif"  # the first two are equally wide, so boxes fit either
PNG_DPI = 144
LARGEST_PNG = 70  # inches a side
MANY_BOXES = 150  # above this, a tidier layout is not worth the wait
NO_GRAPHVIZ = (
    "Graphviz is not installed. For pictures, install it (apt install graphviz, or "
    "brew install graphviz) or run: pip install 'pygraphviz>=2'"
)


class Canvas(Digraph):  # type: ignore[misc]
    def _repr_mimebundle_(self, *arguments: Any, **options: Any) -> dict[str, str]:
        svg = rendered(self, "svg")
        return {"image/svg+xml": svg.decode()} if svg else {"text/plain": NO_GRAPHVIZ}


def blank_canvas(boxes: int, is_roomy: bool = False) -> Canvas:
    hurry = {"nslimit": "2", "nslimit1": "20", "mclimit": "0.2", "splines": "line"}
    spacing = {"nodesep": "0.3", "ranksep": "0.25", "pad": "0.15"}
    if is_roomy:
        spacing |= {"nodesep": "0.5", "ranksep": "0.5"}
    return Canvas(
        graph_attr={"fontname": FONT, "fontsize": "16"}
        | spacing
        | (hurry if boxes > MANY_BOXES else {}),
        node_attr={"fontname": FONT, "fontsize": "16", "style": "filled", "margin": "0.02,0.015"},
        edge_attr={"fontname": FONT, "fontsize": "14", "color": "#5b6470", "arrowsize": "0.7"},
    )


def rendered(graph: Digraph, format: str) -> bytes | None:
    """The bytes of the picture, or None if nothing can render it."""
    if format not in FORMATS:
        raise ValueError(f"Cannot save a picture as {format!r}. The formats are {FORMATS}.")
    if format == "dot":
        return bytes(graph.source.encode())
    graph = graph.copy()
    if format == "png":
        graph.graph_attr = {"dpi": str(PNG_DPI), "size": str(LARGEST_PNG), **graph.graph_attr}
    if which("dot"):
        return bytes(graph.pipe(format))
    if find_spec("pygraphviz"):
        import pygraphviz

        return bytes(pygraphviz.AGraph(string=graph.source).draw(format=format, prog="dot"))
    return None


def save(graph: Digraph, path: Path, format: str) -> Path:
    """Write the picture, or only its DOT source if nothing can render it. Returns the file."""
    content = rendered(graph, format)
    if content is None:
        path, content = path.with_suffix(".dot"), graph.source.encode()
        warnings.warn(f"Wrote {path} only. {NO_GRAPHVIZ}", stacklevel=3)
    write_whole(path, content)
    return path


def write_whole(path: Path, content: bytes) -> None:
    """If writing fails, the file that was there stays."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
