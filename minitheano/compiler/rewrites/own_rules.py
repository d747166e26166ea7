"""Run a user's own rules. Ours are tested, but these may be wrong, and an error must say which."""

from collections.abc import Mapping, Sequence
from functools import partial

from minitheano.compiler.rewrites.engine import Rewriter, Rule
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Constant, Variable

LONGEST_CHAIN = 100  # of rewrites, each of which works on the result of the one before


class CheckedRewriter(Rewriter):
    def __init__(self, rules: Mapping[str, Rule], merge: bool = True) -> None:
        super().__init__({name: partial(self._ask, name, rules[name]) for name in rules}, merge)
        self.chain: list[str] = []

    def _ask(self, name: str, rule: Rule, node: Apply) -> Variable | None:
        old, new = node.output, rule(node)
        if new is None:
            return None
        if not isinstance(new, Variable):
            raise TypeError(f"The rule {name} must return a variable or None, not {new!r}.")
        if (new.dtype, new.broadcastable) != (old.dtype, old.broadcastable):
            raise TypeError(
                f"The rule {name} replaces a {old.ndim}-d {old.type} by a {new.ndim}-d {new.type}. "
                "It must keep the dtype, the number of axes, and which of them broadcast."
            )
        for variable in ancestors([new], stop=self.final):
            if not (variable.owner or variable in self.final or isinstance(variable, Constant)):
                raise ValueError(f"The rule {name} uses {variable}, which {old} does not need.")
        return new

    def _replace(self, old: Variable, new: Variable, rule: str) -> Sequence[Variable]:
        self.chain.append(rule)
        if len(self.chain) > LONGEST_CHAIN:
            looping = " and ".join(sorted(set(self.chain[LONGEST_CHAIN // 2 :])))
            raise RuntimeError(
                f"Rewriting loops: after {LONGEST_CHAIN} steps, {looping} would still change the "
                "result. A rule is tried again on what it returns, so it must give None in the end."
            )
        replaced = super()._replace(old, new, rule)
        self.chain.pop()
        return replaced
