"""`formula`: an expression as simplified, readable mathematics."""

from typing import Any

from minitheano.graph.traverse import ancestors, topological_order
from minitheano.study.maths.algebra import Algebra
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import Call
from minitheano.study.maths.writer import Formula
from minitheano.study.names import Names
from minitheano.study.subject import as_program

MOST_OPERATIONS = 3_000


def formula(expression: Any, *, expand: bool = False) -> Formula:
    """A variable as mathematics, or a line for each variable of a list or a compiled function.

    A named subexpression appears by its name, unless `expand` writes it out. Broadcasting is left
    implicit, so a vector of ones reads `1`.
    """
    outputs = as_program(expression, rewritten=False).results
    variables = ancestors(outputs)
    named = [] if expand else [v for v in variables if v.name and v.owner]
    if (count := len(topological_order(outputs, stop={*named} - {*outputs}))) > MOST_OPERATIONS:
        raise ValueError(
            f"This expression has {count:,} operations, and formula takes at most "
            f"{MOST_OPERATIONS:,}. Name some of its variables: those are written by name."
        )
    nodes = topological_order([*named, *outputs])

    algebra = Algebra()
    symbols = {variable: algebra.symbol(variable) for variable in named}
    simplification = Simplification(algebra, symbols, Lengths(nodes))
    meanings = {}
    for node in nodes:
        for output, term in zip(node.outputs, simplification.visit(node), strict=True):
            meanings[output] = term
            # A gradient often computes a named value afresh. It should go by that name too.
            if output in symbols and output not in outputs and isinstance(term, Call):
                algebra.names.setdefault(term, symbols[output])
    terms = [meanings.get(output) or simplification.term(output) for output in outputs]
    return Formula(terms, Names(variables))
