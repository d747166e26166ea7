"""`Formula`: lay out terms as lines of text or of LaTeX.

A graph can use one value many times. Written out in full, ten steps of y = y * sin(y) would mention
the first y over a thousand times. So a large part that is repeated gets a name, such as u1, and a
line of its own: `where u1 = ...`.

terms.py defines the kinds of *term*. A loop is a `Repetition`, and its counter and states are
`Bound` names. A term's `free` names are those that it uses from a loop around it, as x[t] uses t.
If such a term gets a name, that name must mention them too.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.study.maths.latex import Latex
from minitheano.study.maths.plain import LOOSE, Plain
from minitheano.study.maths.terms import Bound, Repetition, Symbol, Term
from minitheano.study.names import Names

MOST_REPEATED = 8  # symbols and operations: a part gets a name if that saves writing more than this
LARGEST_LINE = 80  # symbols and operations: a larger part gets a line of its own
NEW_LINE = r" \\ & "


class Formula:
    """Mathematics to read. `str()` is plain text, `latex` is LaTeX, and Jupyter typesets it.

    `symbols` maps each name in the text to its variable.

    `heads` says which left-hand side the LaTeX gives each term: [] for none, [h] for "h =", and
    [cost, w] for the derivative of the cost by w. A formula with `heads` is meant to stand on its
    own. So if it writes a length such as len(x) as the letter N, a last line says what N is.
    """

    def __init__(self, terms: Any, names: Names, heads: Sequence[Sequence[Variable]] = ()) -> None:
        self._terms, self._names, self._heads = terms, names, heads
        order: Any = topological_order(terms, inputs_of=attrgetter("parts"))
        self._order: list[Term] = order
        self._bound = [term for term in self._order if isinstance(term, Bound)]
        names.update({b.variable: names.fresh(b.stem) for b in self._bound})
        self._defined = {u: names.fresh("u", numbered=True) for u in _worth_defining(self._order)}
        self.text = self.written(Plain)
        variables = [t.variable for t in self._order if isinstance(t, Symbol) and not t.free]
        self.symbols = {names[v]: v for v in variables if v in names}

    def written(self, style: type[Plain]) -> str:
        """The lines in a `style`, which is the class `Plain` or a subclass of it."""
        return "\n".join(self._lines(style(self._names)))

    @cached_property
    def latex(self) -> str:
        style = Latex(self._names)
        lines = self._lines(style)
        for k, head in enumerate(self._heads):
            lines[k] = f"{style.head(*head)} = {lines[k]}" if head else lines[k]
        text = NEW_LINE.join(lines)
        if self._heads:
            text = NEW_LINE.join(style.with_letters(text))
        return rf"\begin{{aligned}} & {text} \end{{aligned}}" if NEW_LINE in text else text

    def _lines(self, style: Plain) -> list[str]:
        """A line for each term, and then the definitions, with the outermost first."""
        texts, definitions = style.texts, []
        style.abbreviated.update(self._defined)
        for term in self._order:
            text = style.write(term, [texts[part] for part in term.parts])
            if term in self._defined:
                meaning = style.at(LOOSE, text)
                text = style.defined(
                    self._defined[term], [b for b in self._bound if b in term.free]
                )
                definitions.append(f"{style.WHERE}{text.text} = {meaning}")
            texts[term] = text._replace(ndim=term.ndim)
        return [style.at(LOOSE, texts[term]) for term in self._terms] + definitions[::-1]

    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


def _worth_defining(order: list[Term]) -> list[Term]:
    """The parts that get a name. In `order`, each term comes after its parts."""
    uses = Counter(part for term in order for part in term.parts)
    sizes: dict[Term, int] = {}  # as written, where a part with a name counts as 1
    chosen = []
    for term in order:
        # "axis=1, keepdims=True" takes as much room as three symbols.
        own = 1 + 3 * getattr(term.op, "keepdims", 0)
        sizes[term] = size = own + sum(sizes[part] for part in term.parts)
        is_repeated = size > 3 and size * (uses[term] - 1) > MOST_REPEATED
        is_long = size > LARGEST_LINE or (isinstance(term, Repetition) and term.states)
        if is_repeated or (uses[term] and is_long):
            chosen.append(term)
            sizes[term] = 1
    return chosen
