"""Write terms out, defining each large repeated part once, so that diamonds do not explode."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from minitheano.graph.variables import Variable
from minitheano.study.maths.latex import Latex
from minitheano.study.maths.plain import LOOSE, Plain, Text
from minitheano.study.maths.terms import Bound, Repetition, Symbol, Term
from minitheano.study.names import Names

MOST_REPEATED = 8  # symbols and operations: a part gets a name if that saves writing more
LARGEST_LINE = 80


class Derivative(NamedTuple):
    """A left-hand side: `of`, differentiated by each of `by`. With no `by`, it is just a name."""

    of: Variable
    by: tuple[Variable, ...] = ()


class Formula:
    """Mathematics to read. `str()` is plain text, `latex` is LaTeX, and Jupyter typesets it.

    `symbols` maps each name in the text to its variable. With `heads`, which has a left-hand side
    or None for each term, the LaTeX stands on its own: it also says what its lengths N and M are.
    """

    def __init__(
        self, terms: Sequence[Term], names: Names, heads: Sequence[Derivative | None] | None = None
    ) -> None:
        order = _in_order(terms)
        self._bound = [term for term in order if isinstance(term, Bound)]
        names.update({b.variable: names.fresh(b.stem) for b in self._bound})
        defined = {term: names.fresh("u", numbered=True) for term in _worth_defining(order)}
        self._terms, self._order, self._defined, self._names = terms, order, defined, names
        self._heads = heads
        self.text = self.written(Plain)
        variables = [term.variable for term in order if isinstance(term, Symbol) and not term.free]
        self.symbols = {names[v]: v for v in variables if v in names}

    def written(self, style: type[Plain]) -> str:
        lines, definitions = self._lines(style(self._names))
        return "\n".join(
            [
                *(line.text for line in lines),
                *(f"  where {u} = {text.text}" for u, text in definitions),
            ]
        )

    @cached_property
    def latex(self) -> str:
        style = Latex(self._names)
        texts, definitions = self._lines(style)
        heads = self._heads or [None] * len(texts)
        lines = [
            (f"{self._head(head, style)} = " if head else "") + style.at(LOOSE, text)
            for head, text in zip(heads, texts, strict=True)
        ]
        lines += [
            rf"\quad \text{{where }} {u} = {style.at(LOOSE, text)}" for u, text in definitions
        ]
        if self._heads is not None:
            lines = self._with_letters(lines, style)
        if len(lines) == 1:
            return lines[0]
        return r"\begin{aligned} & " + r" \\ & ".join(lines) + r" \end{aligned}"

    def _head(self, head: Derivative, style: Latex) -> str:
        if not head.of.name and head.of not in self._names:
            self._names[head.of] = self._names.fresh("f" if head.of.ndim else "cost")
        of, *by = (style.name(self._names[v]) for v in (head.of, *head.by))
        if len(by) < 2:
            return style.derivative(of, *by).text if by else of
        if len(set(by)) == 1 and not head.by[0].ndim:
            by = [f"{{{by[0]}}}^{{{len(by)}}}"]
        elif [v.ndim for v in (head.of, *head.by)] == [0, 1, 1]:  # a Hessian
            by[1] = rf"{{{by[1]}}}^{{\top}}"
        below = r"\,".join(rf"\partial {name}" for name in by)
        return rf"\frac{{\partial^{{{len(head.by)}}} {of}}}{{{below}}}"

    def _with_letters(self, lines: list[str], style: Latex) -> list[str]:
        """A letter for each length that is on show, and a line to say what they are."""
        whole = " ".join(lines)
        shown = sorted((length for length in style.lengths if length in whole), key=whole.index)
        letters = [letter for letter in "NMKDL" if letter not in self._names.values()]
        meanings = []
        for length, letter in zip(shown, letters, strict=False):
            lines = [
                line.replace(f"{{{length}}}", f"{{{letter}}}").replace(length, f"{{{letter}}}")
                for line in lines
            ]
            meanings.append(letter + style.lengths[length])
        return lines + [r"\quad \text{where } " + r",\ ".join(meanings)] * bool(meanings)

    def _lines(self, style: Plain) -> tuple[list[Text], list[tuple[str, Text]]]:
        texts, definitions = style.texts, []
        style.abbreviated.update(self._defined)
        for term in self._order:
            texts[term] = style.write(term, [texts[part] for part in term.parts])
            if term in self._defined:
                name = style.defined(
                    self._defined[term], [b for b in self._bound if b in term.free]
                )
                definitions.append((name.text, texts[term]))
                texts[term] = name
        return [texts[term] for term in self._terms], definitions[::-1]

    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


def _in_order(terms: Sequence[Term]) -> list[Term]:
    """Each term once, after its parts."""
    done: dict[Term, None] = {}
    pending = [(term, False) for term in reversed(terms)]
    while pending:
        term, is_ready = pending.pop()
        if is_ready:
            done[term] = None
        elif term not in done:
            pending += [(term, True), *((part, False) for part in reversed(term.parts))]
    return list(done)


def _worth_defining(order: list[Term]) -> list[Term]:
    uses = Counter(part for term in order for part in term.parts)
    sizes: dict[Term, int] = {}
    chosen = []
    for term in order:
        sizes[term] = 1 + sum(sizes[part] for part in term.parts)
        repeated = sizes[term] * (uses[term] - 1) if sizes[term] > 3 else 0
        is_long = sizes[term] > LARGEST_LINE or (isinstance(term, Repetition) and term.states)
        if repeated > MOST_REPEATED or (uses[term] and is_long):
            chosen.append(term)
            sizes[term] = 1
    return chosen
