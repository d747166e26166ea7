"""Shortcuts: `grad` differentiates the stable form of a formula in place of the written one.

A *stable form* equals the formula that the user wrote, but rounding cannot make it infinite or NaN.
The rules in `compiler/rewrites/stability.py` find such forms. In this file, "rule" means one of
those, and not a derivative rule.

For p = sigmoid(z), the written form of log(p) gives z the share (g / p) * p * (1 - p), which is NaN
once p rounds to 0. The stable form -softplus(-z) gives g * sigmoid(-z). That share *jumps over* p.
It is right only while p is sigmoid(z), and the user may yet replace p, by
`function(givens={p: q})`. So the gradient holds both forms until `function` has made its
substitutions: see `compiler/rewrites/guards.py`.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from minitheano.compiler.rewrites.match import Matcher, in_place_of
from minitheano.compiler.rewrites.stability import STABILITY_RULES
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Constant, Variable


class Shortcut(NamedTuple):
    """For log(sigmoid(z)): the form -softplus(-z), which ends at z and jumps over the sigmoid."""

    stable: Variable
    ends: set[Variable]  # the variables of the user's graph at which the two forms begin
    jumped: list[Variable]  # the two forms are equal as long as none of these is replaced


def find_shortcut(
    node: Apply, graph: Container[Variable], opaque: Container[Variable]
) -> Shortcut | None:
    """The shortcut for the formula whose last step is `node`, or None if no rule knows one.

    `graph` has the variables that exist already. No rule looks at how an `opaque` one was computed,
    so none of those is jumped over.
    """
    found: list[Matcher] = []  # the matcher of each rule that has fired, which knows what it saw
    forms: dict[Apply, Variable] = {}  # the stable form of each node that has one

    def sources(step: Apply) -> Sequence[Variable]:
        """Where the walk goes on from `step`: to its stable form, or else to its inputs."""
        for rule in STABILITY_RULES.values():
            match = Matcher(opaque)
            if (form := rule(step, match)) is not None:
                found.append(match)
                forms[step] = in_place_of(form, step.output)
                return [forms[step]]
        return step.inputs

    sources(node)
    if node not in forms:
        return None
    # A stable form may hold another unstable formula, so the rules get to see its new nodes too.
    final: dict[Variable, Variable] = {}
    for step in topological_order([forms[node]], graph, sources):
        if step in forms:
            final[step.output] = final.get(forms[step], forms[step])
        else:
            rebuilt = step.rebuilt([final.get(v, v) for v in step.inputs])
            final.update(zip(step.outputs, rebuilt.outputs, strict=True))
    return _with_its_region(node, final.get(forms[node], forms[node]), graph, found)


def _with_its_region(
    node: Apply, stable: Variable, graph: Container[Variable], matches: list[Matcher]
) -> Shortcut:
    """Work out, from what the rules looked at, which part of the graph `stable` stands in for.

    For log(1 + exp(z)), the rule has `seen` the sum, the 1 and the exp, and softplus(z) has `used`
    z. So the first three are jumped over, and z is the end.
    """
    used = {v for v in ancestors([stable], stop=graph) if v in graph}
    seen = {v for match in matches for v in match.seen if v in graph}
    compared = {v for match in matches for v in match.compared}

    def is_relied_on(variable: Variable) -> bool:
        """Whether the stable form would be wrong if `variable` were replaced.

        That is so if a rule has looked at how `variable` is computed, or at a constant's value.
        """
        if variable.owner is None:
            return isinstance(variable, Constant) and variable not in used
        return any(v in seen or v in used for v in variable.owner.inputs) or variable not in used

    def inputs_of(step: Apply) -> list[Variable]:
        return [v for v in step.inputs if v in seen] if len(step.outputs) == 1 else []

    written = topological_order(node.inputs, inputs_of=inputs_of)
    candidates = dict.fromkeys(v for step in [node, *written] for v in inputs_of(step))
    jumped = [v for v in candidates if v in compared or is_relied_on(v)]
    jumped += [v for v in compared - set(jumped) if v in graph]
    # The shortcut's own walk goes back through the variables `inside`, and stops at the ends. It
    # never enters a node with several outputs, such as a loop. Such an output is made an end, so
    # that the main backward pass goes through the loop just once, for all its outputs together.
    inside = {v for v in jumped if v not in used and (not v.owner or len(v.owner.outputs) == 1)}
    read = [*node.inputs, *(x for v in inside if v.owner for x in v.owner.inputs)]
    return Shortcut(stable, used | {v for v in read if v not in inside}, jumped)
