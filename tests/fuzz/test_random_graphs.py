from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from minitheano.compiler import buffers, schedule, tables
from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.rewrites import guards
from minitheano.compiler.rewrites.simplify import SIMPLIFICATION_RULES
from minitheano.compiler.speed import SPEED_RULES, masks
from minitheano.graph import arithmetic, indexing
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.traverse import topological_order
from minitheano.ops.nnet import activations as nnet
from minitheano.ops.traits import add_at
from tests.fuzz.builder import random_recipe, recipes
from tests.fuzz.checks import Graph, check
from tests.fuzz.transformed import check_transforms

# Their gradients are not their slopes, or they have no value in NumPy. Each has tests of its own.
NOT_DRAWN = {"zero_grad", "disconnected_grad", "grad_clip", "print", "draw"}
NOT_DRAWN |= {"mrg_uniform", "pick_distinct", "unchanged", "partly_read", "checked_labels"}
NOT_DRAWN |= {"provided"}  # it only checks lengths
NOT_DRAWN |= {"vmap", "checkpoint", "recompute"}  # `check_transforms` puts them around each graph
# These need well-conditioned operands, or ones in a narrow range. No rule rewrites them.
NOT_DRAWN |= {"eig", "eigh", "svd", "qr", "pinv", "expm", "cholesky_or_nan", "fourier"}
NOT_DRAWN |= {"erfinv", "erfcinv", "erfcx", "chi2sf", "occurrences", "patch_places"}
NOT_DRAWN |= {name for name in CATALOG if name.startswith("sparse_")}  # the graphs are dense


@pytest.mark.slow
@settings(max_examples=300)
@given(recipes)
def test_a_random_graph_agrees_with_every_judge(recipe):
    check(recipe)


@pytest.mark.slow
@settings(max_examples=150)
@given(recipes)
def test_a_random_graph_is_the_same_under_vmap_and_checkpoint(recipe):
    check_transforms(recipe)


@pytest.mark.slow
def test_the_graphs_draw_on_every_op_and_every_speed_rule(monkeypatch):
    monkeypatch.setattr(tables, "LARGE", 2)
    unseen = {*CATALOG, "scan", *SPEED_RULES, "sparse_updates"} - NOT_DRAWN
    for seed in range(5000):
        program = Graph(random_recipe(Random(seed))).function
        for outputs in (program.program.results, program.rewritten.results):
            unseen -= {node.op.name for node in topological_order(outputs)}
        unseen -= {rewrite.rule for rewrite in program.writer.rewrites}
        if not unseen:
            return
    assert unseen == set()


def drop_any_addend(node, match):
    is_constant_sum = node.op is arithmetic.plus and hasattr(node.inputs[1], "data")
    return node.inputs[0] if is_constant_sum and node.inputs[1].ndim == 0 else None


SABOTAGE = {
    "a product rule off by 1%": lambda patch: patch.setitem(
        vars(arithmetic.times), "grad", lambda g, out, x, y: (g * y * 1.01, g * x)
    ),
    "a sigmoid rule without 1 - p": lambda patch: patch.setitem(
        vars(nnet.sigmoid), "grad", lambda g, out, x: g * out
    ),
    "a mean that is not divided": lambda patch: patch.setattr(Mean, "grad", Sum.grad),
    "repeated indices counted once": lambda patch: patch.setattr(indexing, "add_at_each", add_at),
    "x + c -> x": lambda patch: patch.setitem(SIMPLIFICATION_RULES, "signs", drop_any_addend),
    "a speed rule that forgets its mask": lambda patch: patch.setitem(
        vars(masks._keep_where), "function", lambda mask, x: x + np.zeros_like(mask, x.dtype)
    ),
    "views taken for copies": lambda patch: patch.setattr(
        buffers.BufferPlan, "_storage", lambda self, *variables: set(variables)
    ),
    "guards that always hold": lambda patch: patch.setattr(
        guards, "_is_unchanged", lambda variable, twin: True
    ),
    "shape checks left out": lambda patch: patch.setattr(
        schedule._Lengths, "equate", lambda self, one, other: None
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", SABOTAGE)
def test_a_planted_fault_is_caught(fault, monkeypatch):
    SABOTAGE[fault](monkeypatch)
    with pytest.raises(AssertionError):
        for seed in range(1000):
            check(random_recipe(Random(seed)))
