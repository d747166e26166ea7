"""The forward and backward passes of a graph as a list of steps, for `explain` and `draw`.

The backward steps are those that `BackwardPass` recorded. Here they only get names, formulas and
numbers: there is no derivative rule in this package.
"""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from minitheano.autodiff.backward import BackwardPass
from minitheano.autodiff.grad import grad
from minitheano.graph.gradient import first_adjoint
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.study.maths.algebra import Algebra
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import Term
from minitheano.study.maths.translate import Translation
from minitheano.study.maths.writer import Formula
from minitheano.study.names import Names
from minitheano.study.values import checked_inputs, not_computed, values_of


@dataclass(frozen=True)
class Step:
    """One line on the board: `target = formula`, or `target += formula` if it `adds`.

    A forward step computes `variable`. A shortcut gives the stable form that is differentiated
    in its place. A backward step gives `variable` a share of its adjoint, by the rule of `node`.
    """

    kind: Literal["forward", "shortcut", "backward"]
    variable: Variable
    target: Formula
    formula: Formula
    expression: Variable  # the part of the real graph that `formula` writes
    node: Apply | None = None
    rule: str = ""
    adds: bool = False
    value: Array | None = None  # of the target after this step, if that has been computed

    @property
    def sign(self) -> str:
        return "+=" if self.adds else "="

    def __str__(self) -> str:
        return f"{self.target} {self.sign} {self.formula}"


class Trace:
    """The steps that compute `outputs` and, with `wrt`, differentiate the first of them.

    For a graph inside an op, `outer` has the names of the graph around it.
    """

    @building_for(Purpose.OWN)
    def __init__(
        self,
        outputs: Sequence[Variable],
        wrt: Any = None,
        values: Mapping[Variable, Any] | None = None,
        stabilize: bool = True,
        outer: Names | None = None,
        for_picture: bool = False,
    ) -> None:
        if wrt is not None:
            wrt = [wrt] if isinstance(wrt, Variable | str) else list(wrt)
            grad(outputs[0] if outputs else None, wrt)  # for its objections to a bad cost or wrt
        self.nodes = topological_order(outputs)
        self.variables = ancestors(outputs)
        self.names = Names(self.variables, outer)
        if for_picture:  # where each input has a box of its own to show its name in
            self.names.number_namesakes(self.variables)
        self.shortcuts: dict[Apply, Variable] = {}  # the stable form of each node that has one
        self.values: dict[Variable, Array] = {}
        self._algebra = Algebra()
        self._meanings: dict[Variable, Term] = {}
        self._symbols = {v: self._algebra.symbol(v) for v in self.variables if v.owner}

        if wrt is not None and outputs[0].owner and not outputs[0].name:
            self.names[outputs[0]] = self.names.fresh("cost")
        self.steps = list(self._forward())
        if wrt is not None:
            self.steps += self._backward(outputs[0], wrt, stabilize)
        if values is not None:
            self._add_values(outputs, checked_inputs(outputs, values), stabilize)

    def _forward(self) -> Iterator[Step]:
        translation = Translation(self._algebra, self._symbols)
        for node in self.nodes:
            for output, term in zip(node.outputs, translation.visit(node), strict=True):
                if output in self._symbols:  # an op may have outputs that nothing uses
                    self._meanings[output] = term
                    written = Formula([term], self.names)
                    yield Step("forward", output, self._target(output), written, output, node)

    def _backward(self, cost: Variable, wrt: list[Variable], stabilize: bool) -> Iterator[Step]:
        seed = first_adjoint(cost)
        backward = BackwardPass({cost: seed}, wrt, stabilize=stabilize)
        stable_forms = {node: shortcut.stable for node, shortcut in backward.shortcuts.items()}
        received = {step.node: step.adjoints for step in backward.steps}
        shares = [step.share for step in backward.steps]
        lengths = Lengths(topological_order([cost, *shares, *stable_forms.values()]))
        # Counting and indexing read better written out, and a value found again goes by its name.
        known = {
            v: symbol for v, symbol in self._symbols.items() if v.name or not v.type.is_integer
        }
        self._algebra.names |= {self._meanings[v]: symbol for v, symbol in known.items()}

        def written(expression: Variable, node: Apply | None) -> Formula:
            """In terms of the forward variables, and of the adjoints of the outputs of `node`."""
            pairs = zip(node.outputs, received[node], strict=True) if node else ()
            adjoints = {
                adjoint.value: self._algebra.symbol(output, cost)
                for output, adjoint in pairs
                if adjoint and output is not cost
            }
            symbols = ChainMap(adjoints, known)
            term = Simplification(self._algebra, symbols, lengths).translate(expression)
            return Formula([term], self.names)

        yield Step("backward", cost, self._target(cost, cost), written(seed, None), seed)
        started = set()
        for (node, _, operand, _), share in zip(backward.steps, shares, strict=True):
            rule = node.op.name
            if node in backward.shortcuts:
                rule += ", stable"
                if node not in self.shortcuts:
                    self.shortcuts[node] = stable = stable_forms[node]
                    target = self._target(node.output)
                    yield Step(
                        "shortcut",
                        node.output,
                        target,
                        written(stable, None),
                        stable,
                        node,
                        "stable form",
                    )
            target, adds = self._target(operand, cost), operand in started
            yield Step("backward", operand, target, written(share, node), share, node, rule, adds)
            started.add(operand)

    def _target(self, variable: Variable, cost: Variable | None = None) -> Formula:
        return Formula([self._algebra.symbol(variable, cost)], self.names)

    def _add_values(
        self, outputs: Sequence[Variable], inputs: Mapping[Variable, Array], stabilize: bool
    ) -> None:
        skipped = not_computed(outputs, inputs)
        taken = {
            position: step
            for position, step in enumerate(self.steps)
            if skipped.isdisjoint([step.variable, *(step.node.outputs if step.node else ())])
        }
        wanted = [v for v in self.variables if v not in skipped]
        wanted += [step.expression for step in taken.values()]
        self.values = values_of(list(dict.fromkeys(wanted)), inputs, stabilize)
        totals: dict[Variable, Array] = {}
        for position, step in taken.items():
            value = self.values[step.expression]
            if step.kind == "backward":
                totals[step.variable] = value = value + totals.get(step.variable, 0)
            self.steps[position] = replace(step, value=value)
