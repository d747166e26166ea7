"""`formula`: an expression as simplified, readable mathematics.

This file chooses what is written by name and what stands on the left-hand side. The algebra and the
writing are in maths/, whose `__init__.py` has a map and a worked example.
"""

from itertools import chain, islice
from typing import Any

from minitheano.compiler.compound import inner_graphs
from minitheano.control.loops.loop import Loop
from minitheano.graph.traverse import ancestors, topological_order, walk
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.arguments import listed
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.rules import RULES
from minitheano.study.maths.rules.loops import loop
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import Algebra
from minitheano.study.maths.writer import Formula
from minitheano.study.names import Names
from minitheano.study.subject import as_program
from minitheano.study.values import latex_of

MOST_OPERATIONS = 3_000
MOST_DISPLAYED = 300  # operations: a larger variable shows in a notebook by its repr
LONGEST_DISPLAYED = 3_000  # characters of LaTeX


@building_for(Purpose.OWN)
def formula(expression: Any, *, expand: bool = False) -> Formula:
    """A variable as mathematics, or a line for each variable of a list or a compiled function.

    A named subexpression appears by its name, unless `expand` writes it out. Broadcasting is left
    implicit, so a vector of ones reads `1`.
    """
    # A gradient holds some parts twice: as written, and in a form that cannot overflow (see
    # autodiff/shortcuts.py). `as_program` keeps the form that `function` would run, so the formula
    # never shows the ifelse that chooses between the two.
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
    translation = Simplification(algebra, symbols, Lengths(nodes), RULES | {Loop: loop})
    translation.shows_unit_axes = any(v.broadcastable[:1] == (True,) for v in outputs)
    for node in nodes:
        for output, term in zip(node.outputs, translation.visit(node), strict=True):
            if output in symbols and output not in outputs:
                with algebra.in_use():
                    algebra.define(symbols[output], term)
    terms = [translation.terms.get(v) or translation.translate(v) for v in outputs]
    heads = [_head(v) if isinstance(v, Variable) else [] for v in listed(expression)]
    return Formula(terms, Names(chain(variables, *heads)), heads)


def _head(variable: Variable) -> list[Variable]:
    """The left-hand side of the formula for `variable`. For the gradient dcost/dw, [cost, w].

    Otherwise it is the variable itself, if that is a result with a name, or else nothing.
    """
    by: list[Variable] = []
    while variable.derivative_of and not (by and variable.name):
        variable, target = variable.derivative_of
        by.insert(0, target)
    return [variable, *by] if by or (variable.name and variable.owner) else []


def displayed(variable: Variable) -> str | None:
    """LaTeX for a notebook, or None if the variable is an input, a constant or too large."""
    if isinstance(variable, SharedVariable):
        return rf"$\displaystyle {formula(variable).latex} = {latex_of(variable.storage)}$"
    # Count the operations, with those inside loops, but stop as soon as there are too many.
    graphs, room = [[variable]], MOST_DISPLAYED
    while graphs and room > 0:
        nodes = list(islice(walk(graphs.pop(), (), lambda node: node.inputs), room))
        room -= len(nodes)
        graphs += [[*g] for n in nodes for g in inner_graphs(n.op)]
    if variable.owner is None or room == 0:
        return None
    latex = formula(variable)._repr_latex_()
    return latex if len(latex) <= LONGEST_DISPLAYED else None
