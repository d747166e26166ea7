"""`f.rewrites`: what the compiler changed in a function, with a formula before and after.

A line reads like `log(1 + x)  ->  log1p(x)`. The two sides are translated word for word, because
simplifying them would hide the very change that the line is there to show.
"""

from typing import Any

from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Variable
from minitheano.ops.traits import value_inputs
from minitheano.study.maths.latex_names import escaped
from minitheano.study.maths.terms import Algebra
from minitheano.study.maths.translate import Translation
from minitheano.study.maths.writer import Formula
from minitheano.study.names import Names

MOST_SHOWN = 200
SMALLEST_HIDDEN = 6  # variables: a part this large is written as a letter, if it did not change
DEEPEST = 6  # levels of the graph that are shown


class Rewrites(list[Rewrite]):
    """The rules that fired, in order. Each has its `rule`, and variables `before` and `after`."""

    def formulas(self) -> list[tuple[Any, ...]]:
        """For each rewrite that is shown: its rule's name, and the formulas before and after."""
        return [(rewrite.rule, *sides(rewrite)) for rewrite in self[:MOST_SHOWN]]

    def __repr__(self) -> str:
        shown = self.formulas()
        width = max((len(rule) for rule, _, _ in shown), default=0)
        lines = [f"{rule:{width}}  {old}  ->  {new}".replace("\n ", "") for rule, old, new in shown]
        return "\n".join(lines + self._remark())

    def _repr_latex_(self) -> str:
        rows = [
            rf"{escaped(rule)} & \displaystyle {before.latex} & \to & \displaystyle {after.latex}"
            for rule, before, after in self.formulas()
        ]
        rows += map(escaped, self._remark())
        return r"$$\begin{array}{lrcl} " + r" \\[1ex] ".join(rows) + r" \end{array}$$"

    def _remark(self) -> list[str]:
        if len(self) > MOST_SHOWN:
            return [f"and {len(self) - MOST_SHOWN:,} more"]
        return [] if self else ["No rewrite fired."]


def sides(rewrite: Rewrite) -> list[Formula]:
    """The formulas before and after, with the detail only where they differ."""
    hidden = hidden_parts(rewrite)
    algebra, names = Algebra(), Names(ancestors(rewrite[1:], stop=hidden))
    translation = Translation(algebra, {v: algebra.symbol(v) for v in hidden})
    return [Formula([translation.translate(v)], names) for v in rewrite[1:]]


def hidden_parts(rewrite: Rewrite) -> list[Variable]:
    """The variables that stand for their whole expressions, when `rewrite` is shown.

    A part that the rewrite left alone is written by its name if it has one, or else as a letter,
    such as v1, if it is large. Whatever lies deeper than `DEEPEST` is a letter too.
    """
    before, after = map(_nearby, rewrite[1:])
    nearby = before | after
    nodes = [v.owner for v in nearby if v.owner]
    shapes = {v for node in nodes for v in node.inputs if v not in value_inputs(node)}
    untouched = (before.keys() & after.keys()) | shapes

    def is_hidden(variable: Variable) -> bool:
        if variable.owner is None or variable is rewrite.before:
            return False
        if variable in untouched and (variable.name or len(_nearby(variable)) >= SMALLEST_HIDDEN):
            return True
        return not nearby.keys() >= set(variable.owner.inputs)

    return list(filter(is_hidden, nearby))


def _nearby(variable: Variable) -> dict[Variable, None]:
    """`variable`, and its ancestors down to a fixed depth."""
    found = level = {variable: None}
    for _ in range(DEEPEST):
        level = {v: None for user in level if user.owner for v in user.owner.inputs}
        found |= level
    return found
