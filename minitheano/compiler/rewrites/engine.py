"""The rewriter of `transforms/rewriting.py`, with what a compiler needs besides.

It records each rewrite, and the record has two uses. `f.rewrites` shows it to the user. And
`compiler/schedule.py` still checks the shapes and indices of whatever was replaced, so a rule may
drop an operand and an error in computing that operand is still raised.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from minitheano.compiler.names import pass_on_suggestion
from minitheano.compiler.rewrites.match import Matcher, in_place_of
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.shapes.broadcasting import are_alike
from minitheano.transforms import rewriting
from minitheano.transforms.rewriting import Rule

UsersRule: TypeAlias = Callable[[Apply], Variable | None]  # `Mode.with_rules` passes no matcher
LONGEST_CHAIN = 100  # of rewrites by a user's rules, each on the result of the one before


class RuleTable(dict[str, Rule]):
    """Rules by name, in the order in which they are tried. As a decorator, a table adds a rule."""

    def __call__(self, rule: Rule) -> Rule:
        self[rule.__name__] = rule
        return rule


class Rewrite(NamedTuple):
    """The record of a rule that has fired."""

    rule: str
    before: Variable
    after: Variable

    def dropped(self) -> list[Variable]:
        """The variables that no longer need computing, but could have raised an error."""
        old, new = self.before.owner, self.after.owner
        assert old is not None
        if all(isinstance(operand, Constant) for operand in old.inputs):
            return [] if isinstance(self.after, Constant) else [self.before]
        if new and new.op == old.op and not old.equal_lengths:  # the op itself still runs
            return [operand for operand in old.inputs if operand not in new.inputs]
        # A rule may swap an op for a subclass that runs faster. Both raise the same errors.
        is_quicker = new and type(old.op) in type(new.op).__bases__ and new.inputs == old.inputs
        return [] if is_quicker else [self.before]


class Rewriter(rewriting.Rewriter):
    """Gives each replacement the type, name and source line of the variable that it replaces."""

    match: Matcher

    def __init__(self, rules: Mapping[str, Rule], merge: bool = True) -> None:
        super().__init__(rules, merge, Matcher(values_only=True))
        self.fired: list[Rewrite] = []

    def run(self, results: Sequence[Variable]) -> list[Variable]:
        """`rewrite` the `results` of a whole program. Rules can then ask what reads a variable."""
        self.match.results, self.match.originals = results, self.originals
        return self.rewrite(results)

    def apply_rules(self, node: Apply) -> Sequence[Variable]:
        with inheriting(node.origin):
            return super().apply_rules(node)

    def replace(self, old: Variable, new: Variable, rule: str) -> Sequence[Variable]:
        new = in_place_of(new, old)
        self.fired.append(Rewrite(rule, old, new))
        if new not in self.final:  # the rule has just made `new`, so naming it harms nobody
            new.name = old.name
            pass_on_suggestion(old, new)
        return super().replace(old, new, rule)


class CheckedRewriter(Rewriter):
    """Runs a user's own rules. These may be wrong, and an error must say which rule is at fault."""

    def __init__(self, rules: Mapping[str, UsersRule], merge: bool = True) -> None:
        super().__init__({name: partial(self._ask, name, rules[name]) for name in rules}, merge)
        self.chain: list[str] = []

    def _ask(self, name: str, rule: UsersRule, node: Apply, match: Matcher) -> Variable | None:
        old, new = node.output, rule(node)
        if new is None:
            return None
        if not isinstance(new, Variable):
            raise TypeError(f"The rule {name} must return a variable or None, not {new!r}.")
        if not are_alike(new, old):
            raise TypeError(
                f"The rule {name} replaces a {old.ndim}-d {old.type} by a {new.ndim}-d {new.type}. "
                "It must keep the dtype, the number of axes, and which of them broadcast."
            )
        for variable in ancestors([new], stop=self.final):
            if not (variable.owner or variable in self.final or isinstance(variable, Constant)):
                raise ValueError(f"The rule {name} uses {variable}, which {old} does not need.")
        return new

    def replace(self, old: Variable, new: Variable, rule: str) -> Sequence[Variable]:
        self.chain.append(rule)
        if len(self.chain) > LONGEST_CHAIN:
            looping = " and ".join(sorted(set(self.chain[LONGEST_CHAIN // 2 :])))
            raise RuntimeError(
                f"Rewriting loops: after {LONGEST_CHAIN} steps, {looping} would still change the "
                "result. A rule is tried again on what it returns, so it must give None in the end."
            )
        replaced = super().replace(old, new, rule)
        self.chain.pop()
        return replaced
