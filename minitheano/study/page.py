"""The HTML page of an explanation: its lines beside its picture, in `page.html`."""

import json
import warnings
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from minitheano.autodiff.check import Report
from minitheano.autodiff.probing import Row
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.sparse.types import is_sparse
from minitheano.study.board import Board, Step
from minitheano.study.canvas import NO_GRAPHVIZ, blank_canvas, rendered, write_whole
from minitheano.study.maths.plain import Partial
from minitheano.study.names import printable
from minitheano.study.picture import Picture
from minitheano.study.values import entries_of, lines_of, summary

MOST_STORED = 500_000  # entries of one array


class Page:
    """`dot` is the source of the picture, and `html` makes the page from its rendering."""

    def __init__(self, board: Board, check: Report | None, notes: Sequence[str]) -> None:
        self._board, self._trace, self._check, self._notes = board, board.trace, check, notes
        self._graph = blank_canvas(len(board.trace.nodes))
        self._picture = Picture(self._graph, board, brief=True)
        self._arrays: dict[str, int] = {}  # the number of each stored array, by its element
        # The step that completes each adjoint. Until then, the adjoint is a sum of some shares.
        self._last_share = {
            (step.sweep, step.variable): step
            for step in board.steps
            if step.kind == "backward" and step.is_taken
        }
        self.dot: str = self._graph.source

    def save(self, path: Path) -> None:
        if (svg := rendered(self._graph, "svg")) is None:
            warnings.warn(f"The page has the steps, but no picture. {NO_GRAPHVIZ}", stacklevel=3)
        write_whole(path, self.html(svg.decode() if svg else None).encode())

    def html(self, svg: str | None) -> str:
        """The whole page, around the SVG that Graphviz has made of `dot`."""
        trace = self._trace
        rows = [self._row(heading, step) for heading, step in self._board.with_headings()]
        checks = [] if self._check is None else self._check.rows
        for text in [*map(self._verdict, checks), *self._notes]:
            text = escape(printable(text))
            rows.append(f'<li class="step check" data-lights="" data-note="{text}">{text}</li>')
        given = [
            f"<span>{escape(trace.names[v])} = {self._array(value, trace.names[v])}</span>"
            for v, value in trace.values.items()
            if v.owner is None and v in self._picture.ids
        ]
        outputs = ", ".join(trace.names[v] for v in trace.outputs)
        title = f"{'Forward mode' if trace.is_forward else 'Backpropagation'} through {outputs}"
        template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
        return template.substitute(
            title=escape(title),
            given="\n".join(given),
            rows="\n".join(rows),
            picture=svg[svg.index("<svg") :] if svg else f"<p>{escape(NO_GRAPHVIZ)}</p>",
            arrays="\n".join(self._arrays),
        )

    def _row(self, heading: str, step: Step) -> str:
        target = step.target.written(Partial)
        line = f"<span>{escape(f'{target} {step.sign} {step.formula.written(Partial)}')}</span>"
        line += f" <small>({escape(printable(step.rule))})</small>" if step.rule else ""
        total: list[str] = []
        if not step.is_taken:
            line += " <em>not taken</em>"
        elif step.value is not None:
            if step.adds:
                line += f" <span>share {self._array(step.share, f'A share of {target}')}</span>"
            so_far = " so far" if self._awaits_shares(step) else ""
            value = self._array(step.value, target + so_far)
            line += f" <span>{'total' if step.adds else '='} {value}{so_far}</span>"
            if step.kind == "backward":
                rows = entries_of(step.value) or [[summary(step.value, with_shape=False)]]
                total = [entry for row in rows for entry in row]
        title = f'<li class="heading">{escape(heading.strip())}</li>' if heading else ""
        return (
            f'{title}<li class="step {step.kind}" data-lights="{" ".join(self._lights(step))}" '
            f'data-total="{escape(json.dumps(total))}" data-note="{escape(self._note(step))}">'
            f"{line}</li>"
        )

    def _awaits_shares(self, step: Step) -> bool:
        """Whether a later step adds to the adjoint that `step` gives a share to."""
        return step.kind == "backward" and self._last_share[step.sweep, step.variable] is not step

    def _array(self, value: Array, name: str) -> str:
        """A value's short text. For an array, that is a button which opens its entries."""
        text = escape("\n".join(lines_of(value)))
        if value.ndim == 0:
            return f"<output>{text}</output>"
        rows = MOST_STORED // max(value.shape[-1], 1) + 1
        dense = value[:rows].toarray() if is_sparse(value) else value
        style = "{:.6g}" if value.dtype.kind == "f" else "{}"
        entries = " ".join(map(style.format, dense.ravel()[:MOST_STORED].tolist()))
        element = f'<data value="{list(value.shape)}">{entries}</data>'
        number = self._arrays.setdefault(element, len(self._arrays))
        return f'<button data-array="{number}" data-name="{escape(name)}">{text}</button>'

    def _lights(self, step: Step) -> list[str]:
        """The ids of the parts of the picture that a step is about. The first is its result."""
        ids, board = self._picture.ids, self._board
        if step.variable not in ids:
            return []
        box, cell = ids[step.variable], self._cell(step.variable)
        if step.kind == "backward" and step.node:
            source = board.host(step.node).outputs[0]
            ends = [step.variable]
            if not step.is_taken:  # it gives no number, so it lights no cell that has a number
                ends = [v for v in (source, *ends) if (step.sweep, v) not in self._last_share]
            return [*map(self._cell, ends), f"{ids[source]}-{box}"]
        if step.kind == "backward":
            return [cell]
        operands = board.operands(step.node) if step.node and step.kind != "shortcut" else ()
        arrows = [f"{ids[operand]}-{box}" for operand in operands if operand in ids]
        return [cell if step.kind == "tangent" else box, *arrows]

    def _cell(self, variable: Variable) -> str:
        """The id of the cell that holds the derivative of `variable`."""
        return f"a_{self._picture.labels.cells.get(variable)}"  # Graphviz adds the "a_"

    def _note(self, step: Step) -> str:
        trace = self._trace
        name = trace.names[step.variable]
        if not step.is_taken:
            lost = f"it gives {name} no share" if step.kind == "backward" else "it is not computed"
            return f"Not taken: ifelse rejects the branch that this step is in, so {lost}."
        if step.kind == "forward":
            return f"Forward: compute {name}."
        if step.kind == "shortcut":
            return f"As written, {name} can overflow or lose digits. Differentiate this equal form."
        if step.kind == "tangent" and step.node:
            return f"The tangent of {name} follows from its operands', by the rule for {step.rule}."
        if step.kind == "tangent":
            return f"The direction of this pass says how fast {name} moves."
        if step.node is None:
            is_cost = step.variable is trace.outputs[0]
            return "Backward: " + (
                "the derivative of the cost by itself is 1." if is_cost else f"{name} got no share."
            )
        outputs = self._board.host(step.node).outputs
        source = ", ".join(trace.names[v] for v in outputs if v in trace.names)
        note = (
            f"Backward: pass the adjoint of {source} on to {name}, "
            f"by the rule for {step.node.op.name}."
        )
        if step.adds or self._awaits_shares(step):
            note += f" {name} is used more than once, so its shares add up."
        if step.variable in trace.graph.cut:
            note += " truncate_gradient lets it go no further."
        return note

    def _verdict(self, row: Row) -> str:
        name = self._trace.name_of(row.variable)
        subject = f"The {'tangent of' if self._trace.is_forward else 'gradient for'} {name}"
        if row.ok:
            return f"{subject} agrees with the slope that small changes of the inputs measure."
        return (
            f"{subject} differs from the slope that small changes of the inputs measure: at "
            f"{row.where} it is {row.analytic:.6g}, and they give {row.numeric:.6g}"
            f"{row.note or '.'}"
        )
