"""A function's rewrites, with the formulas before and after each."""

from collections.abc import Sequence

from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Variable
from minitheano.ops.traits import traits
from minitheano.study.maths.algebra import Algebra
from minitheano.study.maths.latex import escaped
from minitheano.study.maths.translate import Translation
from minitheano.study.maths.writer import Formula
from minitheano.study.names import Names

MOST_SHOWN = 200
SMALLEST_HIDDEN = 6  # symbols and operations: a part this large, if untouched, is just a letter
DEEPEST = 6


class Rewrites(list[Rewrite]):
    """The rules that fired, in order. Each has its `rule`, and variables `before` and `after`."""

    def formulas(self) -> list[tuple[str, Formula, Formula]]:
        """Each rule's name, with both sides word for word."""
        return [(rewrite.rule, *_sides(rewrite)) for rewrite in self]

    def __repr__(self) -> str:
        shown = Rewrites(self[:MOST_SHOWN]).formulas()
        width = max((len(rule) for rule, _, _ in shown), default=0)
        lines = [f"{rule:{width}}  {before}  ->  {after}" for rule, before, after in shown]
        return "\n".join([*(line.replace("\n ", "") for line in lines), *self._remark()])

    def _repr_latex_(self) -> str:
        rows = [
            rf"{escaped(rule)} & \displaystyle {before.latex} & \to & \displaystyle {after.latex}"
            for rule, before, after in Rewrites(self[:MOST_SHOWN]).formulas()
        ]
        rows += map(escaped, self._remark())
        return r"$$\begin{array}{lrcl} " + r" \\[1ex] ".join(rows) + r" \end{array}$$"

    def _remark(self) -> list[str]:
        if len(self) > MOST_SHOWN:
            return [f"and {len(self) - MOST_SHOWN:,} more"]
        return [] if self else ["No rewrite fired."]


def _sides(rewrite: Rewrite) -> tuple[Formula, Formula]:
    """Write what changed. A part that both sides share goes by its name or, if large, a letter."""
    before, after = _nearby(rewrite.before), _nearby(rewrite.after)
    nearby = before | after
    shapes = {
        node.inputs[k] for v in nearby if (node := v.owner) for k in traits(node.op).shape_only
    }
    untouched = (before.keys() & after.keys()) | shapes

    def is_hidden(variable: Variable) -> bool:
        if variable.owner is None or variable is rewrite.before:
            return False
        if variable in untouched and (variable.name or len(_nearby(variable)) >= SMALLEST_HIDDEN):
            return True
        return not nearby.keys() >= set(variable.owner.inputs)

    hidden = list(filter(is_hidden, nearby))
    algebra, names = Algebra(), Names(ancestors([rewrite.before, rewrite.after], stop=set(hidden)))
    translation = Translation(algebra, {v: algebra.symbol(v) for v in hidden})
    first, second = (Formula([translation.translate(v)], names) for v in rewrite[1:])
    return first, second


def _nearby(variable: Variable) -> dict[Variable, None]:
    """`variable`, and its ancestors down to a fixed depth."""
    found = {variable: None}
    level: Sequence[Variable] = [variable]
    for _ in range(DEEPEST):
        level = list({v: None for user in level if user.owner for v in user.owner.inputs})
        found.update(dict.fromkeys(level))
    return found
