"""`explain`: differentiation as a teacher writes it on the board."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minitheano.autodiff.check import Report, check_grad
from minitheano.compiler.compound import ops_within
from minitheano.control.loops.loop import Loop
from minitheano.graph.op import Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import ZeroGrad
from minitheano.ops.elementwise.probes import GradClip, GradScale
from minitheano.study.board import Board, Step
from minitheano.study.maths.latex import Latex
from minitheano.study.maths.latex_names import escaped
from minitheano.study.names import printable
from minitheano.study.norms import AdjointNorms
from minitheano.study.subject import with_targets
from minitheano.study.tangents import check_tangents
from minitheano.study.trace import MOST_OPERATIONS, Trace
from minitheano.study.values import entries_of, is_whole, lines_of, summary

if TYPE_CHECKING:
    from minitheano.study.page import Page

WIDEST_COLUMN = 48  # characters; a longer entry pushes the rest of its own line along


class Explanation:
    """The `steps` of each pass, and with values the finite-difference `check`."""

    def __init__(self, outputs: Sequence[Variable], trace: Trace, check: Report | None) -> None:
        self.cost = outputs[0]
        self.check = check
        self._trace, self._board = trace, Board(trace)
        self.steps = self._board.steps
        self.notes = list(_notes(outputs, trace, check))

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, position: int) -> Step:
        return self.steps[position]

    def adjoint_norms(self) -> AdjointNorms:
        """The norm of each state's adjoint at each step of the loops, however long they are."""
        if self._trace.inputs is None or self._trace.is_forward:
            raise ValueError("The adjoints' norms need values, and a backward pass.")
        return AdjointNorms(self.cost, self._trace.inputs, self._trace.stabilize)

    def page(self, *, plumbing: bool = False) -> "Page":
        """The stepping page, for a caller who has its `dot` rendered elsewhere."""
        from minitheano.study.page import Page  # only a picture needs the graphviz package

        return Page(Board(self._trace, plumbing), self.check, self.notes)

    def save(self, path: str | os.PathLike[str], *, plumbing: bool = False) -> None:
        """Write one self-contained HTML page, which steps through the lines and the picture."""
        file = Path(path)
        if file.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"An explanation is saved as .html, not as {file.name!r}.")
        self.page(plumbing=plumbing).save(file)

    def __repr__(self) -> str:
        rows = [
            [
                heading,
                str(step.target),
                f"{step.sign:>2} {' '.join(str(step.formula).splitlines())}",
                step.rule and f"({printable(step.rule)})",
            ]
            for heading, step in self._board.with_headings()
        ]
        widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
        lines = []
        for row, step in zip(rows, self.steps, strict=True):
            start = "{}  {} {}  {}  ".format(*map(str.ljust, row, widths))
            first, *others = _numbers(step)
            lines += [(start + first).rstrip(), *(" " * len(start) + line for line in others)]
        for heading, texts in [("check", self._check_lines()), ("note", self.notes)]:
            for number, text in enumerate(texts):
                lines.append(f"{'' if number else heading:{widths[0]}}  {printable(text)}")
        return "\n".join(lines)

    def _check_lines(self) -> Iterator[str]:
        for row in self.check.rows if self.check is not None else []:
            if self._trace.is_forward:  # its rows are about outputs, which we may have numbered
                row = replace(row, variable=row.variable.type(self._trace.name_of(row.variable)))
            yield str(row)

    @property
    def latex(self) -> str:
        """The lines as an `align*` block, which needs only amsmath."""
        return "\\begin{align*}\n" + " \\\\\n".join(self._latex_rows()) + "\n\\end{align*}"

    def _repr_latex_(self) -> str:
        rows, style = self._latex_rows(), Latex(self._trace.names)
        for number, row in enumerate(self.check.rows if self.check is not None else []):
            verdict = "agrees with" if row.ok else "DIFFERS from"
            name = style.name(self._trace.name_of(row.variable))
            rows.append(
                rf"& {'' if number else escaped('check')} & {name} & \text{{ {verdict} finite "
                rf"differences}} && {escaped(f'error {row.error:.1e}')}"
            )
        blocks = [r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"]
        blocks += map(escaped, self.notes)
        return r"$$\begin{array}{l} " + r" \\ ".join(blocks) + r" \end{array}$$"

    def _latex_rows(self) -> list[str]:
        rows = []
        for heading, step in self._board.with_headings():
            sign = r"\mathrel{+}=" if step.adds else "="
            title = heading and rf"\text{{{heading.strip()}}}"
            row = f"& {title} & {step.target.latex} &{sign} {step.formula.latex}"
            if step.value is not None:
                row += f" &&= {_typeset(step.share)}"
                row += rf", \text{{ total }} {_typeset(step.value)}" if step.adds else ""
            elif not step.is_taken:
                row += r" && \text{not taken}"
            rows.append(row + (f" && ({escaped(step.rule)})" if step.rule else ""))
        return rows


def _numbers(step: Step) -> list[str]:
    """What stands at the end of a line. A `+=` has its own share, and the total so far."""
    if step.value is None:
        return ["" if step.is_taken else "not taken"]
    parts = [("= ", step.share), (", total ", step.value)] if step.adds else [("= ", step.value)]
    columns = []
    for words, value in parts:
        first, *others = lines_of(value)
        columns.append([words + first, *(" " * len(words) + line for line in others)])
    return ["".join(pieces) for pieces in zip(*columns, strict=True)]


def _typeset(value: Array) -> str:
    if rows := entries_of(value):
        body = r" \\ ".join(map(" & ".join, rows))
        text = rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
    elif is_whole(value):
        text = summary(value)
    else:
        return rf"\text{{{summary(value)}}}"
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)
    return re.sub("nan|True|False", r"\\text{\g<0>}", text.replace("inf", r"\infty"))


def _notes(outputs: Sequence[Variable], trace: Trace, check: Report | None) -> Iterator[str]:
    """What the lines alone do not say."""
    for group in trace.groups[1:]:
        name = trace.names[group[0]]
        yield f"A stable form jumps over {name}, so grad gives {name} a backward pass of its own."
    if check is not None and not check:
        ops = [op for node in topological_order(outputs) for op in ops_within(node.op)]
        if causes := sorted({cause for op in ops if (cause := _tampering(op, trace.is_forward))}):
            yield f"A difference is to be expected with {' and '.join(causes)}."
    if trace.inputs is None:
        return
    if trace.is_forward:
        rows, columns = (
            sum(math.prod(trace.values[v].shape) for v in side if v in trace.values)
            for side in (trace.outputs, trace.wrt)
        )
        yield (
            f"The Jacobian is {rows} by {columns}. Forward mode takes a pass for each column "
            f"({columns}), and backpropagation one for each row ({rows})."
        )
    elif any(isinstance(node.op, Loop) for node in trace.nodes):
        yield "A loop is shown whole. unroll=True writes it out, and adjoint_norms() plots it."


def _tampering(op: Op, is_forward: bool) -> str:
    """The name of what makes `op` pass on something other than its true derivative, if anything."""
    if isinstance(op, ZeroGrad) or (isinstance(op, GradClip | GradScale) and not is_forward):
        return op.name
    truncates = isinstance(op, Loop) and op.truncate_gradient >= 0 and not is_forward
    return "truncate_gradient" if truncates else ""


def explain(
    cost: Variable | Sequence[Variable],
    wrt: Any,
    values: Mapping[Variable, Any] | None = None,
    *,
    stabilize: bool = True,
    mode: str = "reverse",
    direction: Mapping[Variable, Any] | None = None,
    unroll: bool | None = None,
) -> Explanation:
    """Each step of computing `cost` and its gradient by `wrt`, with the rule that it uses.

    `values`, a dict from input to array, adds the numbers and a check by finite differences.
    They also let a `scan` of a few steps be written out. `unroll` asks for that, or forbids it.

    `mode="forward"` carries a tangent beside each value, and `cost` may then be any variables.
    `direction` has the tangents of `wrt`. By default the first entry has 1, and all others 0.

    >>> x = T.dscalar("x")
    >>> print(theano.explain(T.sin(x), x, mode="forward")[-1])
    dv1/dx = dx/dx * cos(x)
    """
    is_many = mode == "forward" and isinstance(cost, list | tuple) and len(cost) > 0
    outputs: Any = cost if is_many else [cost]
    if not all(isinstance(output, Variable) for output in outputs) or wrt is None:
        raise TypeError("explain takes a symbolic cost, and the variables to differentiate it by.")
    if (count := len(topological_order(outputs))) > MOST_OPERATIONS:
        raise ValueError(
            f"This cost has {count:,} operations, and explain takes at most {MOST_OPERATIONS:,}. "
            "Explain a smaller model of the same form."
        )
    outputs, wrt, direction = with_targets(outputs, wrt, direction)
    trace = Trace(outputs, wrt, values, stabilize, mode, direction, unroll)
    check = None
    if trace.inputs is not None and trace.is_forward:
        moved = {move.variable: move.value for move in trace.moves if move.kind == "tangent"}
        tangents = {v: moved[v] for v in trace.outputs if v in moved}
        check = check_tangents(tangents, trace.seeds, trace.inputs)
    elif values is not None:
        check = check_grad(outputs[0], wrt, values, stabilize=stabilize)
    return Explanation(outputs, trace, check)
