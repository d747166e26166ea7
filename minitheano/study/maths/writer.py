"""Write terms out, defining each large repeated part once, so that diamonds do not explode."""

from collections import Counter
from collections.abc import Sequence

from minitheano.study.maths.latex import Latex
from minitheano.study.maths.plain import Plain, Text
from minitheano.study.maths.terms import Call, Product, Symbol, Term
from minitheano.study.names import Names

MOST_REPEATED = 8  # symbols and operations: a part gets a name if that saves writing more
LARGEST_LINE = 80


class Formula:
    """Mathematics to read. `str()` is plain text, `latex` is LaTeX, and Jupyter typesets it.

    `symbols` maps each name in the text to its variable.
    """

    def __init__(self, terms: Sequence[Term], names: Names) -> None:
        order = _in_order(terms)
        defined = {term: names.fresh("u", numbered=True) for term in _worth_defining(order)}
        self._terms, self._order, self._defined, self._names = terms, order, defined, names
        self.text = self.written(Plain)
        variables = [term.variable for term in order if isinstance(term, Symbol)]
        self.symbols = {names[v]: v for v in variables if v in names}

    def written(self, style: type[Plain]) -> str:
        lines, definitions = self._lines(style(self._names))
        return "\n".join([*lines, *(f"  where {u} = {text}" for u, text in definitions)])

    @property
    def latex(self) -> str:
        lines, definitions = self._lines(Latex(self._names))
        lines += [rf"\quad \text{{where }} {u} = {text}" for u, text in definitions]
        if len(lines) == 1:
            return lines[0]
        return r"\begin{aligned} & " + r" \\ & ".join(lines) + r" \end{aligned}"

    def _lines(self, style: Plain) -> tuple[list[str], list[tuple[str, str]]]:
        texts: dict[Term, Text] = {}
        definitions = []
        for term in self._order:
            texts[term] = _text(term, [texts[part] for part in term.parts], style)
            if term in self._defined:
                name = style.name(self._defined[term])
                definitions.append((name, texts[term].text))
                texts[term] = Text(name)
        return [texts[term].text for term in self._terms], definitions[::-1]

    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


def _text(term: Term, parts: list[Text], style: Plain) -> Text:
    if isinstance(term, Symbol):
        return style.symbol(term)
    if isinstance(term, Call):
        return style.call(term, parts)
    return style.product(term, parts) if isinstance(term, Product) else style.sum(parts)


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
        if repeated > MOST_REPEATED or (uses[term] and sizes[term] > LARGEST_LINE):
            chosen.append(term)
            sizes[term] = 1
    return chosen
