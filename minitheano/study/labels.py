"""What stands inside a box: each value on the left, and its adjoint or tangent beside it.

These are Graphviz's HTML-like labels. All text enters them through `escaped`.
"""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from minitheano.control.loops.loop import Loop
from minitheano.graph.extents import axes_of
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import as_typed
from minitheano.study.board import Board, Step
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.plain import Partial
from minitheano.study.maths.writer import Formula
from minitheano.study.names import printable, shortened
from minitheano.study.values import entries_of, is_whole, summary

GREY, BLUE, RED, PALE_RED = "#5b6470", "#1d4ed8", "#b91c1c", "#fee2e2"
TEAL, PALE_TEAL = "#0f766e", "#ccfbf1"
LONGEST_FORMULA = 72  # characters; `explain` has the whole of a longer one
FOLDED_WIDTH = 32  # characters to a line, for the longer formulas of a folded picture
MOST_SHARES = 4


class Labels:
    def __init__(self, board: Board, unseen: Collection[Variable], brief: bool = False) -> None:
        self.board, self.trace = board, (trace := board.trace)
        self.unseen = unseen  # a formula is shown only if it mentions none of these
        self.brief = brief  # derivatives go without their formulas
        self.ink, self.paper = (TEAL, PALE_TEAL) if trace.is_forward else (RED, PALE_RED)
        self.cells: dict[Variable, str] = {}  # the id of each derivative's cell
        self.forward = {step.variable: step for step in board.steps if step.kind == "forward"}

        # Of several backward passes, a cell shows its variable's own, or else the first.
        sweeps = {v: sweep for sweep, group in enumerate(trace.groups) for v in group}
        self.derivatives: dict[Variable, list[Step]] = defaultdict(list)
        for step in board.steps:
            is_derivative = step.kind in ("backward", "tangent")
            if is_derivative and sweeps.setdefault(step.variable, step.sweep) == step.sweep:
                self.derivatives[step.variable].append(step)

        # The present shapes of the shared variables settle many other lengths.
        self.lengths = Lengths(trace.nodes)
        self.known = {
            self.lengths.plainest(axis): variable.storage.shape[axis.number]
            for variable in trace.variables
            if isinstance(variable, SharedVariable)
            for axis in axes_of(variable)
        }

    def box(self, box_id: str, variables: Sequence[Variable], heading: str = "") -> str:
        """A row for each variable. Under a `heading`, their formulas are left out."""
        rows = [f'<td colspan="2">{heading}</td>'] if heading else []
        is_tall = any(map(self._is_tall, variables))
        for number, variable in enumerate(variables):
            cells = [f"<td>{self._value(variable, with_formula=not heading)}</td>"]
            if variable in self.derivatives:
                self.cells[variable] = f"{box_id}-adjoint-{number}"
                # Graphviz 2.43 keeps a cell's id only beside an href. An empty one makes no link.
                cells.append(
                    f'<td id="{self.cells[variable]}" href="" tooltip="derivative" '
                    f'bgcolor="{self.paper}" style="rounded">{self._derivative(variable)}</td>'
                )
            rows += cells if is_tall else ["".join(cells)]
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<<table border="0" cellspacing="1" cellpadding="2">{table}</table>>'

    def _is_tall(self, variable: Variable) -> bool:
        """Whether a derivative goes under its value, so that several boxes fit side by side."""
        if not self._shows_numbers(variable):
            return self.board.fold
        value = self.trace.values[variable]
        is_wide = is_whole(value) and value.shape[-1] > 2
        return is_wide and not self._is_summed_over_steps(variable)

    def _is_summed_over_steps(self, variable: Variable) -> bool:
        steps = self.derivatives.get(variable, [])
        frames = {self.board.frame(step) for step in steps} - {""}
        is_known = all(step.share is not None for step in steps)
        return not variable.owner and is_known and len(frames) > 1 and len(steps) <= MOST_SHARES

    def _value(self, variable: Variable, with_formula: bool) -> str:
        is_literal = not variable.name and as_typed(variable) is not None
        name = str(as_typed(variable)) if is_literal else self.trace.names[variable]
        lines = [bold(name)]
        # In the SVG of Graphviz 2.43, a plain space after a change of font is lost.
        if with_formula and variable in self.forward:
            first, *others = self._lines(self.forward[variable].formula)
            lines = [f"{lines[0]}&#160;= {first}", *others]
        elif variable.name and not name.startswith(shortened(variable.name)):
            lines[0] += f"&#160;= {bold(shortened(variable.name))}"
        kind = small(text, GREY) if (text := self._type(variable)) else ""
        if (value := self.trace.values.get(variable)) is not None:
            if entries_of(value):
                return _stacked([*lines, kind, _array(value)])
            return _stacked([*lines, kind + _array(value, "  " if kind else "")])
        if kind and self.derivatives:  # the adjoint beside it takes one line, and a slide is wide
            return _stacked([*lines[:-1], f"{lines[-1]}  {kind}"])
        return _stacked([*lines, kind])

    def _shows_numbers(self, variable: Variable) -> bool:
        """In a folded picture, an array's derivative has room for its numbers but no formula."""
        return self.board.fold and variable.ndim > 0 and variable in self.trace.values

    def _derivative(self, variable: Variable) -> str:
        steps = self.derivatives[variable]
        target = escaped(_text(steps[0].target))
        totals = [step.value for step in steps if step.value is not None]
        numbers = [_array(totals[-1])] if totals else []
        mentioned = {v for step in steps for v in step.formula.symbols.values()}
        if self._shows_numbers(variable):
            lines = [self._inked(target)]
            if self._is_summed_over_steps(variable):
                return self._sum_over_steps(target, steps)
        elif self.brief or not mentioned.isdisjoint(self.unseen):
            lines = [self._inked(target)]
        else:
            shown = steps if len(steps) <= MOST_SHARES else steps[: MOST_SHARES - 1]
            lines = [line for step in shown for line in self._share(step, target, len(steps) > 1)]
            if totals and len(steps) > 1 and self.board.fold:
                numbers = [_array(totals[-1], "total ")]
            if len(shown) < len(steps):
                lines.append(self._inked(f"+= {len(steps) - len(shown)} more shares"))
        cut = [bold("cut off here")] if variable in self.trace.graph.cut else []
        return _stacked([*lines, *numbers, *cut])

    def _share(self, step: Step, target: str, is_one_of_several: bool) -> list[str]:
        is_loop = step.node and isinstance(step.node.op, Loop)
        first, *others = ["another scan"] if is_loop else self._lines(step.formula)
        lines = [f"+= {first}" if step.adds else f"{target} = {first}", *others]
        lines = [self._inked(line) for line in lines]
        if is_one_of_several and self.board.fold and step.share is not None:
            lines[-1] += "&#160;" + small(f" = {summary(step.share, with_shape=False)}", BLUE)
        return lines

    def _sum_over_steps(self, target: str, steps: list[Step]) -> str:
        """A weight's gradient: the share of each step of the loop, and then their total."""
        titles = [f"{'+= ' * step.adds}{self.board.frame(step) or 'outside'}" for step in steps]
        arrays = [*(step.share for step in steps), steps[-1].value]
        columns = [
            _stacked([self._inked(title), _array(array, wraps=True)])
            for title, array in zip([*map(escaped, titles), f"= {target}"], arrays, strict=True)
        ]
        cells = "".join(f"<td>{column}</td>" for column in columns)
        return f'<table border="0" cellspacing="0" cellpadding="1"><tr>{cells}</tr></table>'

    def _inked(self, text: str) -> str:
        return f'<font color="{self.ink}">{text}</font>'

    def _lines(self, formula: Formula) -> list[str]:
        text = _text(formula)
        return list(map(escaped, _wrapped(text, FOLDED_WIDTH) if self.board.fold else [text]))

    def _type(self, variable: Variable) -> str:
        """The shape, unless the entries show it. With plumbing, always, and the dtype too."""
        if (value := self.trace.values.get(variable)) is not None:
            shape = () if is_whole(value) and not self.board.plumbing else value.shape
        elif isinstance(variable, SharedVariable):
            shape = variable.storage.shape
        else:
            roots = [self.lengths.plainest(axis) for axis in axes_of(variable)]
            shape = [root if isinstance(root, int) else self.known.get(root, "?") for root in roots]
        lengths = f"({', '.join(map(str, shape))}{',' * (len(shape) == 1)})" if shape else ""
        if self.board.plumbing:
            return f"{variable.dtype} {lengths}" if shape else str(variable.type)
        return lengths


def _array(value: Array, prefix: str = "", wraps: bool = False) -> str:
    """A small matrix between brackets, with a row to a line. Anything else in a line of text."""
    if (rows := entries_of(value)) is None:
        text = prefix + summary(value, with_shape=False)
        if wraps and len(lines := _wrapped(text, FOLDED_WIDTH)) > 1:
            return _stacked([small(line, BLUE) for line in lines])
        return small(text, BLUE)
    cells = [[f"<td>{small(entry, BLUE)}</td>" for entry in row] for row in rows]
    size = f'rowspan="{len(rows)}" fixedsize="true" width="5" height="{18 * len(rows)}"'
    bracket = f'<td {size} border="1" color="{BLUE}" sides="{{}}"></td>'
    lines = ['<td width="6"></td>'.join(row) for row in cells]
    lines[0] = bracket.format("TLB") + lines[0] + bracket.format("TRB")
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    matrix = f'<table border="0" cellspacing="0" cellpadding="1">{table}</table>'
    return f'<table border="0" cellspacing="4" cellpadding="0"><tr><td>{matrix}</td></tr></table>'


def _stacked(lines: list[str]) -> str:
    cells = [line if line.startswith("<table") else f" {line} " for line in lines if line]
    rows = "".join(f"<tr><td>{cell}</td></tr>" for cell in cells)
    return f'<table border="0" cellspacing="0" cellpadding="0">{rows}</table>'


def _text(formula: Formula) -> str:
    text = formula.written(Partial)
    line = text.partition("\n")[0][:LONGEST_FORMULA]
    return line if line == text else line + "…"


def _wrapped(text: str, width: int) -> list[str]:
    """`text` in lines. A good break is near the middle, before an operator, and in few brackets."""

    def awkwardness(at: int) -> float:
        return abs(at - len(text) / 2) + 8 * (text.count("(", 0, at) - text.count(")", 0, at))

    breaks = [match.start() for match in re.finditer(r" (?=[-+*/] )|(?<=,) ", text)]
    if len(text) <= width or not breaks:
        return [text]
    at = min(breaks, key=awkwardness)
    return _wrapped(text[:at], width) + _wrapped(text[at + 1 :], width)


def small(text: str, colour: str) -> str:
    return f'<font point-size="14" color="{colour}">{escaped(text)}</font>'


def bold(text: str) -> str:
    return f"<b>{escaped(text) or ' '}</b>"


def escaped(text: str) -> str:
    """`text` for an HTML-like label, in which Graphviz also gives backslashes a meaning."""
    return html.escape(printable(text)).replace("\\", "\\\\")
