"""The "speed" pass: what someone tuning NumPy by hand would do, as rules for any graph.

These run last, just before code is written, so no picture or formula shows their ops, and those
need no gradients. Each rule is also told which variables have a single use.
"""

from collections import Counter

from minitheano.compiler.mode import Mode
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewriter, Rule
from minitheano.compiler.speed import indexing, masks, products, signs
from minitheano.compiler.speed.questions import SpeedRule
from minitheano.graph.variables import Variable
from minitheano.ops.traits import value_inputs

_RULES: list[SpeedRule] = [  # tried in this order
    indexing.cast_after_indexing,
    indexing.widen_indices,
    indexing.write_a_scalar,
    indexing.scatter_into_the_sum,
    indexing.softmax_with_labels,
    masks.mask_by_bits,
    signs.cancel_signs,
    signs.minus_outwards,
    signs.factor_outwards,
    products.squares_by_dot,
    products.rows_by_dot,
    products.scale_inside,
]
SPEED_RULES = {rule.__name__: rule for rule in _RULES}


def sped_up(program: Program, mode: Mode) -> Program:
    reads = Counter(v for node in program.toposort() for v in value_inputs(node))
    reads.update(program.results)

    def single_use(variable: Variable) -> bool:
        return sum(reads[original] for original in rewriter.originals[variable]) <= 1

    def bound(rule: SpeedRule) -> Rule:
        return lambda node: rule(node, single_use)

    rules = {
        name: bound(rule) for name, rule in SPEED_RULES.items() if mode.includes("speed", name)
    }
    rewriter = Rewriter(rules, merge=mode.includes("merge"))
    return program.through(rewriter) if rules else program
