"""The "speed" pass: what someone tuning NumPy by hand would do, as rules for any graph.

These run last, just before code is written, so their ops need no gradients.
"""

from dataclasses import replace
from typing import Any

from minitheano.compiler.compound import Compound
from minitheano.compiler.mode import Mode
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewriter
from minitheano.compiler.speed import crossentropy, indexing, masks, products, signs, slices
from minitheano.graph.variables import Variable
from minitheano.messages.origin import node_from

_RULES = [  # tried in this order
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
    """`program`, rewritten by the speed rules that `mode` includes."""
    rules = {name: rule for name, rule in SPEED_RULES.items() if mode.includes("speed", name)}
    return program.through(Rewriter(rules, merge=mode.includes("merge"))) if rules else program


def with_quick_insides(program: Program, mode: Mode) -> Program:
    """The same program, with the rules also applied inside each loop and branch.

    Only pictures need this. The compiler rewrites an inner graph when it writes that graph's code,
    and only then moves work out of a loop, so a picture shows such work still inside the loop.
    """
    new: dict[Variable, Variable] = {}
    for node in program.toposort():
        copy = node.rebuilt([new.get(v, v) for v in node.inputs], [v.type for v in node.outputs])
        if isinstance(node.op, Compound):
            op = _with_quick_graph(node.op, getattr(node.op, "mode", None) or mode)
            copy = node_from(node.origin, op, copy.inputs, [v.type for v in node.outputs])
        for old, output in zip(node.outputs, copy.outputs, strict=True):
            new[old], output.name = output, old.name
    outputs, updates = program.split([new.get(v, v) for v in program.results])
    return replace(program, outputs=outputs, updates=updates)


def _with_quick_graph(op: Compound, mode: Mode) -> Compound:
    def change(inputs: Any, outputs: Any) -> tuple[Any, list[Variable]]:
        quick = sped_up(Program(inputs, outputs, {}).rewritten(mode), mode)
        return inputs, with_quick_insides(quick, mode).results

    return op.with_inner_graph(change)
