"""What stands inside a box: each value on the left, and its adjoint beside it.

These are Graphviz's HTML-like labels. All text enters them through `escaped`.
"""

import html
from collections import defaultdict
from collections.abc import Container, Sequence

from minitheano.graph.extents import axes_of
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import as_typed
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.plain import Partial
from minitheano.study.maths.writer import Formula
from minitheano.study.names import printable, shortened
from minitheano.study.trace import Step, Trace
from minitheano.study.values import summary

GREY, BLUE, RED, PALE_RED = "#5b6470", "#1d4ed8", "#b91c1c", "#fee2e2"
LONGEST_FORMULA = 72  # characters; `explain` has the whole of a longer one


class Labels:
    def __init__(self, trace: Trace, visible: Container[Variable], brief: bool = False) -> None:
        self.trace = trace
        self.visible = visible  # a formula is shown only if its variables are
        self.brief = brief  # adjoints go without their formulas
        self.forward = {step.variable: step for step in trace.steps if step.kind == "forward"}
        self.backward: dict[Variable, list[Step]] = defaultdict(list)
        for step in trace.steps:
            if step.kind == "backward":
                self.backward[step.variable].append(step)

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
        for number, variable in enumerate(variables):
            row = f"<td>{self._value(variable, with_formula=not heading)}</td>"
            if variable in self.backward:
                number = number if heading else variable.index
                # Graphviz 2.43 keeps a cell's id only beside an href. An empty one makes no link.
                row += (
                    f'<td id="{box_id}-adjoint-{number}" href="" tooltip="adjoint" '
                    f'bgcolor="{PALE_RED}" style="rounded">'
                    f"{self._adjoint(variable)}</td>"
                )
            rows.append(row)
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<<table border="0" cellspacing="1" cellpadding="2">{table}</table>>'

    def _value(self, variable: Variable, with_formula: bool) -> str:
        is_literal = not variable.name and as_typed(variable) is not None
        title = bold(str(as_typed(variable)) if is_literal else self.trace.names[variable])
        # In the SVG of Graphviz 2.43, a plain space after a change of font is lost.
        if with_formula and variable in self.forward:
            title += f"&#160;= {_text(self.forward[variable].formula)}"
        elif variable.name and not self.trace.names[variable].startswith(shortened(variable.name)):
            title += f"&#160;= {bold(shortened(variable.name))}"
        details = small(self._type(variable), GREY)
        if variable in self.trace.values:
            details += small("  " + summary(self.trace.values[variable], with_shape=False), BLUE)
        elif self.backward:  # the adjoint beside it takes one line, and a slide is wide
            return _stacked([f"{title}  {details}"])
        return _stacked([title, details])

    def _adjoint(self, variable: Variable) -> str:
        steps = self.backward[variable]
        lines = [_text(steps[0].target)]
        mentioned = [v for step in steps for v in step.formula.symbols.values()]
        if not self.brief and all(variable in self.visible for variable in mentioned):
            lines[0] += f" = {_text(steps[0].formula)}"
            lines += [f"+= {_text(step.formula)}" for step in steps[1:]]
        if len(lines) > 4:
            lines[3:] = [f"+= {len(lines) - 3} more shares"]
        lines = [f'<font color="{RED}">{line}</font>' for line in lines]
        if totals := [step.value for step in steps if step.value is not None]:
            lines.append(small(summary(totals[-1], with_shape=False), BLUE))
        return _stacked(lines)

    def _type(self, variable: Variable) -> str:
        if variable in self.trace.values:
            shape = self.trace.values[variable].shape
        elif isinstance(variable, SharedVariable):
            shape = variable.storage.shape
        else:
            roots = [self.lengths.plainest(axis) for axis in axes_of(variable)]
            shape = [root if isinstance(root, int) else self.known.get(root, "?") for root in roots]
        return f"{variable.dtype} ({', '.join(map(str, shape))})" if shape else str(variable.type)


def _stacked(lines: list[str]) -> str:
    rows = "".join(f"<tr><td> {line} </td></tr>" for line in lines)
    return f'<table border="0" cellspacing="0" cellpadding="0">{rows}</table>'


def _text(formula: Formula) -> str:
    text = formula.written(Partial)
    line = text.partition("\n")[0][:LONGEST_FORMULA]
    return escaped(line if line == text else line + "…")


def small(text: str, colour: str) -> str:
    return f'<font point-size="13" color="{colour}">{escaped(text)}</font>'


def bold(text: str) -> str:
    return f"<b>{escaped(text) or ' '}</b>"


def escaped(text: str) -> str:
    """`text` for an HTML-like label, in which Graphviz also gives backslashes a meaning."""
    return html.escape(printable(text)).replace("\\", "\\\\")
