"""`formula`: an expression as simplified, readable mathematics."""

from itertools import islice
from typing import Any

from minitheano.compiler.compound import Compound
from minitheano.graph.traverse import ancestors, topological_order, walk
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.study.maths.algebra import Algebra
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.loops import LoopSimplification
from minitheano.study.maths.terms import Call
from minitheano.study.maths.writer import Derivative, Formula
from minitheano.study.names import Names
from minitheano.study.subject import as_program

MOST_OPERATIONS = 3_000
MOST_DISPLAYED = 300  # operations: a larger variable shows in a notebook by its repr
LONGEST_DISPLAYED = 3_000  # characters of LaTeX


@building_for(Purpose.OWN)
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
    simplification = LoopSimplification(algebra, symbols, Lengths(nodes))
    simplification.shows_unit_axes = any(v.broadcastable[:1] == (True,) for v in outputs)
    meanings = {}
    for node in nodes:
        for output, term in zip(node.outputs, simplification.visit(node), strict=True):
            meanings[output] = term
            # A gradient often computes a named value afresh. It should go by that name too.
            if output in symbols and output not in outputs and isinstance(term, Call):
                algebra.names.setdefault(term, symbols[output])
    terms = [meanings.get(output) or simplification.term(output) for output in outputs]
    given = expression if isinstance(expression, list | tuple) else [expression]
    heads = [_head(v) if isinstance(v, Variable) else None for v in given]
    heads = heads if len(heads) == len(terms) else [None] * len(terms)
    mentioned = [v for head in heads if head for v in (head.of, *head.by)]
    return Formula(terms, Names([*variables, *mentioned]), heads)


def _head(variable: Variable) -> Derivative | None:
    """What `variable` is the derivative of, as `grad` or `jacobian` noted, or else its name."""
    by: list[Variable] = []
    while variable.derivative_of and not (by and variable.name):
        variable, target = variable.derivative_of
        by.insert(0, target)
    return Derivative(variable, tuple(by)) if by or (variable.name and variable.owner) else None


def displayed(variable: Variable) -> str | None:
    """LaTeX for a notebook, or None if the variable is a leaf or too large to take in."""
    graphs, room = [[variable]], MOST_DISPLAYED
    while graphs and room > 0:
        nodes = list(islice(walk(graphs.pop(), (), lambda node: node.inputs), room))
        room -= len(nodes)
        graphs += [[*g] for n in nodes if isinstance(n.op, Compound) for g in n.op.inner_graphs]
    if variable.owner is None or room == 0:
        return None
    latex = formula(variable)._repr_latex_()
    return latex if len(latex) <= LONGEST_DISPLAYED else None
