"""`explain`: differentiation as a teacher writes it on the board.

`board.py` has the lines. This file adds the check by finite differences and the notes, and prints
it all as plain text or as LaTeX. `page.py` shows the same in HTML.
"""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minitheano.autodiff.check import Report, check_grad
from minitheano.compiler.compound import ops_within
from minitheano.compiler.function import Function
from minitheano.control.loops.loop import Loop
from minitheano.graph.op import Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import listed
from minitheano.ops.elementwise.identities import ZeroGrad
from minitheano.ops.elementwise.probes import GradClip, GradScale
from minitheano.study.board import Board, Step
from minitheano.study.maths.latex_names import escaped
from minitheano.study.names import printable
from minitheano.study.norms import AdjointNorms
from minitheano.study.subject import are_variables, with_targets
from minitheano.study.tangents import check_tangents
from minitheano.study.trace import MOST_OPERATIONS, Trace
from minitheano.study.values import latex_of, lines_of

if TYPE_CHECKING:
    from minitheano.study.page import Page

WIDEST_COLUMN = 48  # characters; a longer entry pushes the rest of its own line along
MOST_INLINE = 200  # steps


class Explanation(Sequence[Step]):
    """The `steps` of a differentiation, some `notes`, and a finite-difference `check` or None."""

    def __init__(self, outputs: Sequence[Variable], trace: Trace, check: Report | None) -> None:
        self.cost = outputs[0]
        self.check = check
        self._trace = trace
        self.steps = Board(trace).steps
        self.notes = list(_notes(outputs, trace, check))
        # The rows of the check, with each variable under the name that it has in the steps.
        self._checks = [
            replace(row, variable=row.variable.type(trace.names[trace.graph.copy_of(row.variable)]))
            for row in ([] if check is None else check.rows)
        ]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, position: Any) -> Any:
        return self.steps[position]

    def adjoint_norms(self) -> AdjointNorms:
        """The norm of each state's adjoint at each step of the loops, however long they are."""
        if self._trace.inputs is None or self._trace.is_forward:
            raise ValueError("The adjoints' norms need values, and a backward pass.")
        return AdjointNorms(self.cost, self._trace.inputs, self._trace.stabilize)

    def page(self, *, plumbing: bool = False) -> "Page":
        """The stepping page before it is rendered, for a caller who runs Graphviz elsewhere."""
        from minitheano.study.page import Page  # only a picture needs the graphviz package

        return Page(Board(self._trace, plumbing), self._checks, self.notes)

    def save(self, path: str | os.PathLike[str], *, plumbing: bool = False) -> None:
        """Write one self-contained HTML page, which steps through the lines and the picture."""
        self.page(plumbing=plumbing).save(path)

    def frames(self, directory: str | os.PathLike[str], format: str = "svg") -> list[Path]:
        """Save a slide for each step, as step_01.svg and so on.

        The slides all have one layout, so they can be shown in turn like the frames of a film.
        """
        from minitheano.study.canvas import save
        from minitheano.study.slides import slides

        return [
            save(slide, Path(directory, f"step_{number:02}.{format}"))
            for number, slide in enumerate(slides(self._trace, False, None, stepwise=True), 1)
        ]

    def __repr__(self) -> str:
        rows = [
            [
                step.heading,
                str(step.target),
                f"{step.sign:>2} {' '.join(str(step.formula).splitlines())}",
                step.rule and f"({printable(step.rule)})",
            ]
            for step in self.steps
        ]
        widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
        lines = []
        for row, step in zip(rows, self.steps, strict=True):
            start = "{}  {} {}  {}  ".format(*map(str.ljust, row, widths))
            first, *others = _numbers(step)
            lines += [(start + first).rstrip(), *(" " * len(start) + line for line in others)]
        for heading, texts in [("check", map(str, self._checks)), ("note", self.notes)]:
            for number, text in enumerate(texts):
                lines.append(f"{'' if number else heading:{widths[0]}}  {printable(text)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str | None:
        """A notebook shows the stepping page or, if that would take long to lay out, the text."""
        return self.page()._repr_html_() if len(self) <= MOST_INLINE else None

    @property
    def latex(self) -> str:
        """The lines as an `align*` block, which needs only amsmath."""
        rows = []
        for step in self.steps:
            sign = r"\mathrel{+}=" if step.adds else "="
            title = step.heading and rf"\text{{{step.heading.strip()}}}"
            row = f"& {title} & {step.target.latex} &{sign} {step.formula.latex}"
            if step.value is not None:
                row += f" &&= {latex_of(step.share)}"
                row += rf", \text{{ total }} {latex_of(step.value)}" if step.adds else ""
            elif not step.is_taken:
                row += r" && \text{not taken}"
            rows.append(row + (f" && ({escaped(step.rule)})" if step.rule else ""))
        return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"


def _numbers(step: Step) -> list[str]:
    """The numbers that end a step, in lines of text. A `+=` has its share, and then the total."""
    if step.value is None:
        return ["" if step.is_taken else "not taken"]
    share = _after("= ", step.share)
    return list(map(add, share, _after(", total ", step.value))) if step.adds else share


def _after(words: str, value: Array) -> list[str]:
    """`words` and then `value`. The further rows of a matrix are indented to match the first."""
    first, *others = lines_of(value)
    return [words + first, *(" " * len(words) + line for line in others)]


def _notes(outputs: Sequence[Variable], trace: Trace, check: Report | None) -> Iterator[str]:
    """The remarks that are printed under the steps."""
    for group in trace.groups[1:]:
        name = trace.names[group[0]]
        yield f"A stable form jumps over {name}, so grad gives {name} a backward pass of its own."
    if check is not None and not check:
        ops = [op for node in topological_order(outputs) for op in ops_within(node.op)]
        if causes := sorted({_tampering(op, trace.is_forward) for op in ops} - {""}):
            yield f"A difference is to be expected with {' and '.join(causes)}."
    if trace.is_forward and trace.mover != trace.names[trace.graph.wrt[0]]:
        yield f"{trace.mover} is how far the inputs move along the direction that the seeds give."
    if trace.inputs is None:
        return
    if trace.is_forward:
        rows, columns = (
            sum(math.prod(trace.values[v].shape) for v in side if v in trace.values)
            for side in (trace.outputs, trace.graph.wrt)
        )
        yield (
            f"The Jacobian is {rows} by {columns}. Forward mode takes a pass for each column "
            f"({columns}), and backpropagation one for each row ({rows})."
        )
    elif any(isinstance(node.op, Loop) for node in trace.nodes):
        yield "A loop is shown whole. unroll=True writes it out, and adjoint_norms() plots it."


def _tampering(op: Op, is_forward: bool) -> str:
    """The name of the feature, such as grad_clip, by which `op` alters its derivative, or ""."""
    if isinstance(op, ZeroGrad if is_forward else ZeroGrad | GradClip | GradScale):
        return op.name
    truncates = isinstance(op, Loop) and op.truncate_gradient >= 0 and not is_forward
    return "truncate_gradient" if truncates else ""


def explain(
    cost: Variable | Sequence[Variable] | Function,
    wrt: Any = None,
    values: Mapping[Variable, Any] | None = None,
    *,
    stabilize: bool = True,
    mode: str = "reverse",
    direction: Mapping[Variable, Any] | None = None,
    unroll: bool | None = None,
    upstream: Any = None,
) -> Explanation | Any:
    """Each step of computing `cost` and its gradient by `wrt`, with the rule that it uses.

    `values`, a dict from input to array, adds the numbers and a check by finite differences.
    With values, a `scan` of a few steps is also written out, step by step. `unroll=True` does that
    for any number of steps, and `unroll=False` for none.

    `upstream`, an array or a variable, is the adjoint that reaches a layer from the layers after
    it. The first argument is then the layer's result, of any shape, and no cost is needed.

    A formula that can overflow, such as log(sigmoid(z)), is differentiated in a *stable form*: an
    equal one that cannot. `stabilize=False` differentiates every formula as it was written.

    `mode="forward"` carries a *tangent* beside each value: how fast that value changes as `wrt`
    moves. `cost` may then be any variables.
    `direction` is a dict with the tangents of `wrt`. By default the first entry of the first
    variable has the tangent 1, and all other entries have 0.

    `explain(f, values)`, for a compiled function, is instead a page that steps through the
    compiler's passes. `values` is then a dict from input to array, or the list of f's arguments.

    >>> x = T.dscalar("x")
    >>> print(theano.explain(T.sin(x), x, mode="forward")[-1])
    dv1/dx = dx/dx * cos(x)
    """
    if isinstance(cost, Function):
        from minitheano.study.compiler_page import CompilerPage  # which needs graphviz

        options = (stabilize, mode, direction, unroll, upstream is None)
        if options != (True, "reverse", None, None, True) or not (wrt is None or values is None):
            raise TypeError("For a compiled function, explain takes only the values of its inputs.")
        return CompilerPage(cost, wrt if values is None else values)
    outputs: Any = listed(cost) if mode == "forward" else [cost]
    if not outputs or not are_variables(outputs) or wrt is None:
        raise TypeError("explain takes a symbolic cost, and the variables to differentiate it by.")
    if (count := len(topological_order(outputs))) > MOST_OPERATIONS:
        raise ValueError(
            f"This cost has {count:,} operations, and explain takes at most {MOST_OPERATIONS:,}. "
            "Explain a smaller model of the same form."
        )
    outputs, wrt, direction = with_targets(outputs, wrt, direction)
    trace = Trace(outputs, wrt, values, stabilize, mode, direction, unroll, upstream=upstream)
    if trace.inputs is None:
        check = None
    elif trace.is_forward:
        moved = {move.variable: move.value for move in trace.moves if move.kind == "tangent"}
        tangents = {v: moved[v] for v in trace.outputs if v in moved}
        check = check_tangents(tangents, trace.seeds, trace.inputs)
    else:
        if upstream is not None:  # a cost that gives the result this very adjoint
            outputs = [(outputs[0] * trace.values[trace.seeds[trace.outputs[0]]]).sum()]
        check = check_grad(outputs[0], wrt, values, stabilize=stabilize)
    return Explanation(outputs, trace, check)
