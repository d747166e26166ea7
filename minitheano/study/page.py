"""The stepping page: the lines of an explanation beside its picture, in one HTML file.

This file fills in the template `page.html`, whose script does the stepping. Each line is a list
item with four attributes for that script: the parts of the picture to light up, the note to show,
the running total to write into an adjoint's cell, and the time step, if the line is in a loop.
"""

import json
import os
import warnings
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from minitheano.autodiff.probing import Row
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.sparse.types import is_sparse
from minitheano.study.board import Board, Step
from minitheano.study.canvas import NO_GRAPHVIZ, blank_canvas, rendered, write_whole
from minitheano.study.maths.plain import Partial
from minitheano.study.names import printable
from minitheano.study.picture import Picture
from minitheano.study.values import lines_of, texts_of

MOST_STORED = 500_000  # the page stores at most this many entries of an array


class Page:
    """`dot` is the Graphviz source of the picture, and `html` makes the page from its SVG."""

    def __init__(self, board: Board, checks: Sequence[Row], notes: Sequence[str]) -> None:
        self._board = board
        self._trace = board.trace
        self._remarks = [*map(self._verdict, checks), *notes]
        self.graph = blank_canvas(len(board.trace.nodes))
        self._picture = Picture(self.graph, board, brief=True)
        self._arrays: dict[str, int] = {}  # the HTML of each stored array, and its number

    @property
    def dot(self) -> Any:
        return self.graph.source

    def html(self, svg: str | None) -> str:
        """The whole page, around the SVG that Graphviz has made of `dot`."""
        template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
        picture = svg[svg.index("<svg") :] if svg else f"<p>{escape(NO_GRAPHVIZ)}</p>"
        return template.substitute(self._fields(), picture=picture)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one self-contained HTML file."""
        file = Path(path)
        if file.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"An explanation is saved as .html, not as {file.name!r}.")
        if not (svg := rendered(self.graph, "svg")):
            warnings.warn(f"The page has the steps, but no picture. {NO_GRAPHVIZ}", stacklevel=2)
        write_whole(file, self.html(svg.decode()).encode())

    def _repr_html_(self) -> str:
        """The page in a notebook. An iframe keeps its styles, ids and keys from the notebook's."""
        page = escape(self.html(rendered(self.graph, "svg").decode()))
        return (
            f'<iframe sandbox="allow-scripts" width="100%" height="600" srcdoc="{page}"></iframe>'
        )

    def _fields(self) -> dict[str, str]:
        """The HTML for each gap in the template, except the picture."""
        trace = self._trace
        rows = list(map(self._row, self._board.steps))
        for text in self._remarks:
            text = escape(printable(text))
            rows.append(f'<li class="step check" data-lights="" data-note="{text}">{text}</li>')
        given = [
            f'<span data-lights="{self._picture.ids[v]}">'
            f"{escape(trace.names[v])} = {self._array(value, trace.names[v])}</span>"
            for v, value in trace.values.items()
            if v.owner is None and v in self._picture.ids
        ]
        outputs = ", ".join(trace.names[v] for v in trace.outputs)
        title = f"{'Forward mode' if trace.is_forward else 'Backpropagation'} through {outputs}"
        return {
            "title": escape(title),
            "given": "\n".join(given),
            "rows": "\n".join(rows),
            "arrays": "\n".join(self._arrays),
        }

    def _row(self, step: Step) -> str:
        """The list item for a step, after an item for its heading, if it has one."""
        target = step.target.written(Partial)
        line = f"<span>{escape(f'{target} {step.sign} {step.formula.written(Partial)}')}</span>"
        if step.rule:
            line += f" <small>({escape(printable(step.rule))})</small>"
        total: list[str] = []
        if not step.is_taken:
            line += " <em>not taken</em>"
        elif step.value is not None:
            if step.adds:
                line += f" <span>share {self._array(step.share, f'A share of {target}')}</span>"
            so_far = " so far" * step.is_partial
            value = self._array(step.value, target + so_far)
            line += f" <span>{'total' if step.adds else '='} {value}{so_far}</span>"
            if step.kind == "backward":
                total = texts_of(step.value)
        side = "forward" if step.kind == "forward" or self._trace.is_forward else "backward"
        # `frame` names the step of a loop that this line belongs to, such as "step 2".
        title = step.heading and f'<li class="heading">{side} {step.frame}</li>'
        return (
            f'{title}<li class="step {step.kind}" data-lights="{" ".join(self._lights(step))}" '
            f'data-total="{escape(json.dumps(total))}" data-note="{escape(self._note(step))}" '
            f'data-time="{step.frame}">{line}</li>'
        )

    def _array(self, value: Array, name: str) -> str:
        """A value's short text, on a button that opens a table of its entries."""
        text = escape("\n".join(lines_of(value)))
        dense = value
        if is_sparse(value):
            dense = value[: MOST_STORED // max(value.shape[-1], 1) + 1].toarray()
        style = "{:.6g}" if value.dtype.kind == "f" and value.ndim else "{!s}"
        entries = " ".join(map(style.format, dense.ravel()[:MOST_STORED]))
        element = f'<data value="{list(value.shape)}">{entries}</data>'
        number = self._arrays.setdefault(element, len(self._arrays))
        return f'<button data-array="{number}" data-name="{escape(name)}">{text}</button>'

    def _lights(self, step: Step) -> list[str]:
        """The ids of the parts of the picture that a step is about. The first is its result."""
        ids, board = self._picture.ids, self._board
        if not (box := ids.get(step.variable)):
            return []
        cell = self._cell(step.variable)
        if step.kind == "shortcut":
            return [box]
        if not step.node:
            return [cell]
        if step.kind != "backward":
            arrows = [f"{ids[v]}-{box}" for v in board.operands(step.node) if v in ids]
            return [cell if step.kind == "tangent" else box, *arrows]
        source = board.host(step.node).outputs[0]
        cells = [cell]
        if not step.is_taken:  # the step gives no number, so it lights only cells that have none
            cells = [self._cell(v) for v in (source, step.variable) if v not in self._trace.values]
        return [*cells, f"{ids[source]}-{box}"]

    def _cell(self, variable: Variable) -> str:
        """The id of the cell that holds the derivative of `variable`."""
        return f"a_{self._picture.labels.cells.get(variable)}"  # Graphviz adds the "a_"

    def _note(self, step: Step) -> str:
        """The sentence at the top of the page, which says what a step does."""
        trace = self._trace
        name = trace.names[step.variable]
        if not step.is_taken:
            lost = f"it gives {name} no share" if step.kind == "backward" else "it is not computed"
            return f"Not taken: ifelse rejects the branch that this step is in, so {lost}."
        if step.kind == "forward":
            return f"Forward: compute {name}."
        if step.kind == "shortcut":
            return f"As written, {name} can overflow or lose digits. Differentiate this equal form."
        if step.kind == "tangent":
            if not step.node:
                return f"{trace.mover} is how far the inputs move, and {name} moves at this rate."
            return f"The tangent of {name} follows from its operands', by the rule for {step.rule}."
        if step.node is None:
            if step.rule:
                return f"Backward: {name} got no share."
            if remark := trace.remarks.get(step.variable):
                return f"Backward: the first adjoint is {remark}."
            return "Backward: the derivative of the cost by itself is 1."
        host = self._board.host(step.node)
        source = ", ".join(trace.names[v] for v in host.outputs if v in trace.names)
        note = (
            f"Backward: pass the adjoint of {source} on to {name}, by the rule for {host.op.name}."
        )
        if step.adds or step.is_partial:
            note += f" {name} is used more than once, so its shares add up."
        if step.variable in trace.graph.cut:
            note += " truncate_gradient lets it go no further."
        return note

    def _verdict(self, row: Row) -> str:
        """A row of the check, as a sentence."""
        subject = f"The {'tangent of' if self._trace.is_forward else 'gradient for'} {row.variable}"
        if row.ok:
            return f"{subject} agrees with the slope that small changes of the inputs measure."
        return (
            f"{subject} differs from the slope that small changes of the inputs measure: at "
            f"{row.where} it is {row.analytic:.6g}, and they give {row.numeric:.6g}"
            f"{row.note or '.'}"
        )
