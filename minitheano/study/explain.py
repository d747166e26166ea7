"""`explain`: backpropagation as a teacher writes it on the board."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from minitheano.autodiff.check import Report, check_grad
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.study.draw import MOST_BOXES
from minitheano.study.maths.latex import Latex, escaped
from minitheano.study.names import printable
from minitheano.study.subject import with_targets
from minitheano.study.trace import Step, Trace
from minitheano.study.values import summary

WIDEST_COLUMN = 48  # characters; a longer entry pushes the rest of its own line along


class Explanation:
    """The forward and backward `steps`, and with values the finite-difference `check`."""

    def __init__(self, cost: Variable, trace: Trace, check: Report | None) -> None:
        self.cost = cost
        self.steps = trace.steps
        self.check = check
        self._trace = trace

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, position: int) -> Step:
        return self.steps[position]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML page, whose arrow keys step through the picture."""
        from minitheano.study.canvas import write_whole
        from minitheano.study.page import page

        file = Path(path)
        if file.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"An explanation is saved as .html, not as {file.name!r}.")
        write_whole(file, page(self.cost, self._trace, self._check_lines()).encode())

    def __repr__(self) -> str:
        rows = [
            [
                heading,
                str(step.target),
                f"{step.sign:>2} {' '.join(str(step.formula).splitlines())}",
                step.rule and f"({printable(step.rule)})",
                "" if step.value is None else f"= {summary(step.value)}",
            ]
            for heading, step in self._with_headings()
        ]
        widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
        lines = ["{}  {} {}  {}  {}".format(*map(str.ljust, row, widths)).rstrip() for row in rows]
        for number, line in enumerate(self._check_lines()):
            lines.append(f"{'' if number else 'check':{widths[0]}}  {line}")
        return "\n".join(lines)

    def _repr_latex_(self) -> str:
        style = Latex(self._trace.names)
        rows = [
            rf"{escaped(heading)} & \displaystyle {step.target.latex} & \displaystyle "
            rf"\mathrel{{{{{step.sign[:-1]}}}{{=}}}} {step.formula.latex} & {escaped(step.rule)} & "
            + ("" if step.value is None else "= " + escaped(summary(step.value)))
            for heading, step in self._with_headings()
        ]
        for number, row in enumerate(self.check.rows if self.check is not None else []):
            verdict = "agrees with" if row.ok else "DIFFERS from"
            name = style.name(self._trace.names[row.variable])
            note = escaped(f"error {row.error:.1e}")
            rows.append(
                rf"{'' if number else escaped('check')} & {name} & "
                rf"\text{{{verdict} finite differences}} & & {note}"
            )
        return r"$$\begin{array}{lrlll} " + r" \\[1.5ex] ".join(rows) + r" \end{array}$$"

    def _with_headings(self) -> Iterator[tuple[str, Step]]:
        """Each step, with the name of its pass if it is the first of that pass."""
        last = ""
        for step in self.steps:
            current = "forward" if step.kind == "forward" else "backward"
            yield "" if current == last else current, step
            last = current

    def _check_lines(self) -> list[str]:
        return [] if self.check is None else [printable(str(row)) for row in self.check.rows]


def explain(
    cost: Variable,
    wrt: Any,
    values: Mapping[Variable, Any] | None = None,
    *,
    stabilize: bool = True,
) -> Explanation:
    """Each step of computing `cost` and its gradient by `wrt`, with the rule that it uses.

    `values`, a dict from input to array, adds the numbers and a check by finite differences.
    """
    if not isinstance(cost, Variable) or wrt is None:
        raise TypeError("explain takes a symbolic cost, and the variables to differentiate it by.")
    if (count := len(topological_order([cost]))) > MOST_BOXES:
        raise ValueError(
            f"This cost has {count:,} operations, and explain takes at most {MOST_BOXES:,}. "
            "Explain a smaller model of the same form."
        )
    shown, wrt = with_targets(cost, wrt)
    cost = shown[0] if isinstance(shown, list) else shown
    trace = Trace([cost], wrt, values, stabilize)
    check = None if values is None else check_grad(cost, wrt, values, stabilize=stabilize)
    return Explanation(cost, trace, check)
