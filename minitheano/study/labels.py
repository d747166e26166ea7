"""What stands inside a box of a picture: each value, and its adjoint or tangent beside it.

    v1 = log(u)     ∂cost/∂v1 = 1        a name with its formula, and the derivative's formula
       1.792              1              their numbers, if the user gave values

A *tangent* is the derivative that forward mode carries. A picture is *folded* if it puts several
operations into one box. With `plumbing`, it also shows the dtypes, casts and lengths. The `frame`
of a line names the step of a loop that the line belongs to, such as "step 2".

A label is a table in Graphviz's HTML-like language. All text enters it through `escaped`, so a
user's names cannot be taken for markup.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from minitheano.control.loops.loop import Loop
from minitheano.graph.extents import axes_of
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import as_typed
from minitheano.study.board import Board, Step
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.plain import Partial
from minitheano.study.maths.writer import Formula
from minitheano.study.names import MATHEMATICAL, printable, shortened
from minitheano.study.values import entries_of, is_whole, summary, texts_of

GREY, BLUE, RED, PALE_RED = "#5b6470", "#1d4ed8", "#b91c1c", "#fee2e2"
TEAL, PALE_TEAL = "#0f766e", "#ccfbf1"
LONGEST_FORMULA = 120  # characters; `explain` has the whole of a longer one
FOLDED_WIDTH, UNFOLDED_WIDTH = 32, 72  # characters to a line. A folded picture has narrow boxes
CHARACTER = 9  # points: the width of a digit in a number
MOST_SHARES = 4  # of one adjoint, that are shown one by one
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}  # each goes over the letter before
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Labels:
    """Writes the label of each box.

    Only the variables in `shown` appear, and a derivative's formula that mentions any other
    variable is left out. With `brief`, no derivative has its formula.

    `stacks` says whether a derivative goes under its value or beside it, and None leaves that to
    each box. A folded picture has `width` characters to a line.

    A `Step` is one line of the explanation: see board.py. If there is a slide for each step, then
    `pending` has this slide's step and then the later steps, whose results are invisible.
    """

    def __init__(
        self,
        board: Board,
        shown: Set[Variable],
        brief: bool = False,
        stacks: bool | None = None,
        width: int = FOLDED_WIDTH,
        pending: Sequence[Step] = (),
    ) -> None:
        self.board = board
        self.trace = trace = board.trace
        self.shown = shown
        self.brief = brief
        self.stacks = stacks
        self.width = width
        self.pending = pending
        self.ink, self.paper = (TEAL, PALE_TEAL) if trace.is_forward else (RED, PALE_RED)
        self.cells: dict[Variable, str] = {}  # the id of each derivative's cell
        self.computing: dict[Variable, Step] = {}  # the step that computes each value
        self.derivatives: dict[Variable, list[Step]] = defaultdict(list)

        # `grad` may divide the variables of `wrt` into groups, with one backward pass (a *sweep*)
        # for each: see `target_groups` in autodiff/grad.py. Such a variable shows the adjoint from
        # its own group's pass. Any other shows that from the first pass that reaches it.
        sweeps = {v: sweep for sweep, group in enumerate(trace.groups) for v in group}
        for step in board.steps:
            v = step.variable
            if step.kind == "forward":
                self.computing[v] = step
            elif step.kind != "shortcut" and sweeps.setdefault(v, step.sweep) == step.sweep:
                self.derivatives[v].append(step)

        # Shared variables have known shapes. If w has 3 rows, the x of dot(x, w) has 3 columns.
        self.lengths = Lengths(trace.nodes)
        self.known = self.lengths.present()

    def box(self, box_id: str, variables: Sequence[Variable], heading: str) -> str:
        """A row for each variable. Under a `heading`, their formulas are left out."""
        variables = [v for v in variables if v in self.shown]
        rows = [f'<td colspan="2">{heading}</td>'] if heading else []
        is_tall = any(map(self._is_tall, variables)) if self.stacks is None else self.stacks
        for number, variable in enumerate(variables):
            value = self._value(variable, with_formula=not heading)
            cells = [f"<td>{self._after(self.computing.get(variable), value)}</td>"]
            if variable in self.derivatives:
                self.cells[variable] = cell_id = f"{box_id}-adjoint-{number}"
                # Graphviz 2.43 keeps a cell's id only beside an href. An empty href makes no link.
                cells.append(
                    f'<td id="{cell_id}" href="" tooltip="derivative" '
                    f'bgcolor="{self.paper}" style="rounded">{self._derivative(variable)}</td>'
                )
            rows += cells if is_tall else ["".join(cells)]
        return f"<{_table(rows, spacing=1, padding=2)}>"

    def _after(self, step: Step | None, markup: str) -> str:
        """`markup`. Until `step` is reached, its coloured text is invisible but keeps its room."""
        if id(step) in map(id, self.pending[1:]):
            return re.sub(f'"({BLUE}|{self.ink})"', '"#fffffe00"', markup)
        return markup

    def _is_tall(self, variable: Variable) -> bool:
        """Whether a derivative goes under its value, so that several boxes fit side by side."""
        if not self._shows_only_numbers(variable):
            return self.board.fold
        value = self.trace.values[variable]
        return is_whole(value) and value.shape[-1] > 2 and not self._is_summed_over_steps(variable)

    def _shows_only_numbers(self, variable: Variable) -> bool:
        """In a folded picture, an array's derivative has room for its numbers but no formula."""
        return self.board.fold and variable.ndim > 0 and variable in self.trace.values

    def _is_summed_over_steps(self, variable: Variable) -> bool:
        """Whether `variable` is a weight that gets a share from each of a few steps of a loop."""
        steps = self.derivatives.get(variable, [])
        frames = {step.frame for step in steps if step.frame}
        are_known = all(step.is_taken for step in steps)
        return not variable.owner and are_known and len(frames) > 1 and len(steps) <= MOST_SHARES

    def _value(self, variable: Variable, with_formula: bool) -> str:
        """The left cell: a variable's name, formula, shape and numbers."""
        name = literal(variable) or self.trace.names[variable]
        lines = [bold(name)]
        # &#160; is a space that survives a change of font in the SVG of Graphviz 2.43.
        if with_formula and variable in self.computing:
            lines = self._lines(f"{bold(name)}&#160;= ", self.computing[variable].formula)
        elif variable.name and not name.startswith(own_name := shortened(variable.name)):
            lines[0] += f"&#160;= {bold(own_name)}"  # input1 = x, where two inputs are called x
        shape = small(text, GREY) if (text := self._shape(variable)) else ""
        if (value := self.trace.values.get(variable)) is not None:
            if entries_of(value):
                return _stacked(*lines, shape, _array(value))
            return _stacked(*lines, shape + _array(value, shape and "  "))
        if shape and self.derivatives:  # on one line, like the adjoint beside it: a slide is wide
            return _stacked(*lines[:-1], f"{lines[-1]}  {shape}")
        return _stacked(*lines, shape)

    def _derivative(self, variable: Variable) -> str:
        """The right cell: the formula of each share of a derivative, and the numbers of the sum."""
        steps = self.derivatives[variable]
        target = typeset(steps[0].target.written(Partial))
        only_numbers = self._shows_only_numbers(variable)
        if only_numbers and self._is_summed_over_steps(variable):
            return self._after(steps[-1], self._sum_over_steps(target, steps))
        mentioned = {
            v
            for step in steps
            for name, v in step.formula.symbols.items()
            if name != self.trace.mover
        }
        lines, total = [self._inked(target)], ""
        if not (only_numbers or self.brief or mentioned - self.shown):
            itemised = self.board.fold and len(steps) > 1  # then each share has its numbers too
            total = "total " * itemised
            shown = steps if len(steps) <= MOST_SHARES else steps[: MOST_SHARES - 1]
            lines = []
            for step in shown:
                start = "+= " if step.adds else f"{target}&#160;= "
                if step.node and isinstance(step.node.op, Loop):
                    share = [start + "another scan"]
                else:
                    share = self._lines(start, step.formula)
                if itemised and step.share is not None:
                    share[-1] += "&#160;" + small(f" = {summary(step.share, with_shape=False)}")
                lines += [self._after(step, self._inked(line)) for line in share]
            if others := len(steps) - len(shown):
                lines.append(self._inked(f"+= {others} more shares"))
        if totals := [step.value for step in steps if step.value is not None]:
            numbers = _array(totals[-1], total)
            if self.brief and len(totals) > 1:  # the stepping page writes each running total here
                room = CHARACTER * max(len(text) for value in totals for text in texts_of(value))
                numbers = _table([f"<td>{numbers}</td>"])
                numbers = numbers.replace("<td><font", f'<td width="{room}"><font')
            lines.append(self._after(steps[-1], numbers))
        if remark := self.trace.remarks.get(variable):
            lines.append(small(remark, self.ink))
        if variable in self.trace.graph.cut:
            lines.append(bold("cut off here"))
        return self._after(steps[0], _stacked(*lines))

    def _sum_over_steps(self, target: str, steps: list[Step]) -> str:
        """A weight's gradient: the share of each step of the loop, and then their total."""

        def column(title: str, array: Array) -> str:
            return f"<td>{_stacked(self._inked(title), _array(array, wraps=True))}</td>"

        shares = "".join(
            column("+= " * step.adds + escaped(step.frame or "outside"), step.share)
            for step in steps
        )
        return _table([shares + column(f"= {target}", steps[-1].value)], padding=1)

    def _inked(self, text: str) -> str:
        return f'<font color="{self.ink}">{text}</font>'

    def _lines(self, start: str, formula: Formula) -> list[str]:
        """The markup `start` and then `formula`, broken into lines.

        The formula's `where` lines follow, because they define names that it uses.
        """
        lines = []
        for line in formula.written(Partial).splitlines():
            if len(line) > LONGEST_FORMULA:
                line = line[:LONGEST_FORMULA].rpartition(" ")[0] + " …"  # no name is cut in two
            lines += _wrapped(line, self.width if self.board.fold else UNFOLDED_WIDTH)
        first, *others = map(typeset, lines)
        return [start + first, *others]

    def _shape(self, variable: Variable) -> str:
        """The shape, unless the entries show it. With plumbing: always, and with the dtype."""
        if (value := self.trace.values.get(variable)) is not None:
            shape = () if is_whole(value) and not self.board.plumbing else value.shape
        elif isinstance(variable, SharedVariable):
            shape = variable.storage.shape
        else:
            roots = map(self.lengths.plainest, axes_of(variable))
            shape = tuple(n if isinstance(n, int) else self.known.get(n, "?") for n in roots)
        lengths = str(shape or "").replace("'", "")  # as in (?, 3)
        if self.board.plumbing:
            return f"{variable.dtype} {lengths}" if shape else str(variable.type)
        return lengths


def caption(step: Step) -> str:
    """The label under a slide: the line of `step`, and its pass. Every caption is equally tall."""
    line = f"{step.target.written(Partial)} {step.sign} {step.formula.written(Partial)}"
    about = f"{step.kind} {step.frame}".strip()
    if step.share is not None and (step.adds or step.is_partial):
        about += f": this share is {summary(step.share)}"
    rows = [typeset(" ".join(line.splitlines())), small(about, GREY)]
    return "<" + _table(f'<td height="30">{row}</td>' for row in rows) + ">"


def literal(variable: Variable) -> str | None:
    """The text of a small constant that has no name, such as 2. None for any other variable."""
    return None if variable.name else as_typed(variable)


def _array(value: Array, prefix: str = "", wraps: bool = False) -> str:
    """A small matrix between brackets, with a row to a line. Any other array as its summary."""
    if not (rows := entries_of(value)):
        text = prefix + summary(value, with_shape=False)
        if wraps and len(lines := _wrapped(text)) > 1:
            return _stacked(*map(small, lines))
        return small(text)
    lines = ['<td width="6"></td>'.join(f"<td>{small(entry)}</td>" for entry in r) for r in rows]
    # A bracket is an empty cell, as tall as the matrix, with a border on three of its sides.
    bracket = (
        f'<td rowspan="{len(rows)}" fixedsize="true" width="5" height="{18 * len(rows)}" '
        f'border="1" color="{BLUE}" sides='
    )
    lines[0] = f'{bracket}"TLB"></td>{lines[0]}{bracket}"TRB"></td>'
    # The empty cells take up spare room, which would otherwise pull the brackets apart.
    return _table([f"<td></td><td>{_table(lines, padding=1)}</td><td></td>"], spacing=2)


def _stacked(*lines: str) -> str:
    """Texts and tables, one above the other. Empty texts are left out."""
    return _table(
        f"<td>{line}</td>" if line.startswith("<table") else f"<td> {line} </td>"
        for line in lines
        if line
    )


def _table(rows: Iterable[str], spacing: int = 0, padding: int = 0) -> str:
    body = "</tr><tr>".join(rows)
    return (
        f'<table border="0" cellspacing="{spacing}" cellpadding="{padding}"><tr>{body}</tr></table>'
    )


def _wrapped(text: str, width: int = FOLDED_WIDTH) -> list[str]:
    """`text` in lines of about `width` characters at most.

    A good break is near the middle, before an operator or after a comma, and inside few brackets.
    """

    def awkwardness(at: int) -> float:
        return abs(at - len(text) / 2) + 8 * (text.count("(", 0, at) - text.count(")", 0, at))

    breaks = [match.start() for match in re.finditer(r" (?=[-+*/] )|(?<=,) ", text)]
    if len(text) <= width or not breaks:
        return [text]
    at = min(breaks, key=awkwardness)
    return _wrapped(text[:at], width) + _wrapped(text[at + 1 :], width)


def small(text: str, colour: str = BLUE) -> str:
    return f'<font point-size="14" color="{colour}">{escaped(text)}</font>'


def bold(text: str) -> str:
    return f"<b>{typeset(text) or ' '}</b>"


def typeset(text: str) -> str:
    """`escaped(text)`, but with each name that is mathematics set as such: W₁, ŷ and α.

    A word before a bracket, as in gamma(x), is a function and stays as it is.
    """
    pieces = re.split(r"([\w\\]+\(?)", printable(text))
    markup = "".join(_letter(piece) or escaped(piece) for piece in pieces)
    return markup.replace("</font> ", "</font>&#160;")  # a plain space would be lost


def _letter(word: str) -> str | None:
    if not (match := MATHEMATICAL.fullmatch(word)):
        return None
    letter, accent, index = match.groups()
    if len(letter) > 1:
        letter = html.unescape(f"&{letter};")  # HTML knows the Greek letters by name
    letter += ACCENTS.get(accent, "")
    if index.strip("0123456789"):  # Unicode has a subscript for each digit, but not for each letter
        return f'{letter}<font point-size="14"><sub>{index}&#8201;</sub></font>'
    return letter + index.translate(SUBSCRIPTS)


def escaped(text: str) -> str:
    """`text` for an HTML-like label, in which Graphviz also gives backslashes a meaning."""
    return html.escape(printable(text)).replace("\\", "\\\\")
