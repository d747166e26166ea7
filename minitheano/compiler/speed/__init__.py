"""The "speed" pass: what someone tuning NumPy by hand would do, as rules for any graph.

These run last, just before code is written, so no picture or formula shows their ops, and those
need no gradients. Each rule can also ask who else reads a variable.
"""

from minitheano.compiler.mode import Mode
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewriter, Rule
from minitheano.compiler.speed import crossentropy, indexing, masks, products, signs, slices
from minitheano.compiler.speed.questions import SpeedRule, Usage

_RULES: list[SpeedRule] = [  # tried in this order
    indexing.cast_after_indexing,
    indexing.widen_indices,
    indexing.write_a_scalar,
    indexing.scatter_into_the_sum,
    slices.write_over_zeros,
    slices.gates_together,
    crossentropy.softmax_with_labels,
    crossentropy.softmax_with_targets,
    masks.mask_by_bits,
    signs.cancel_signs,
    signs.minus_outwards,
    signs.factor_outwards,
    products.squares_by_dot,
    products.rows_by_dot,
    products.scale_inside,
    products.decay_by_a_factor,
]
SPEED_RULES = {rule.__name__: rule for rule in _RULES}


def sped_up(program: Program, mode: Mode) -> Program:
    def bound(rule: SpeedRule) -> Rule:
        return lambda node: rule(node, usage)

    rules = {
        name: bound(rule) for name, rule in SPEED_RULES.items() if mode.includes("speed", name)
    }
    rewriter = Rewriter(rules, merge=mode.includes("merge"))
    usage = Usage(program.results, rewriter.originals)
    return program.through(rewriter) if rules else program
