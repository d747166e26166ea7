"""The sequel to the small library: functions that take a graph, and give another graph.

A graph never changes, so each *transform* is one walk that builds new nodes beside the old ones.
`grad` was the first. This folder needs only `graph/`, and the full library runs through it.

    rewriting.py         swap parts of a graph for equal ones that are quicker or more stable
    forward.py           forward mode, from two backward passes
    batching.py          `vmap`, which turns the graph for one example into that for a batch
    batching_rules.py    what `vmap` does with each op
    checkpointing.py     `checkpoint`, which saves memory by computing some values twice
    helpers.py           small tools that `vmap` and `checkpoint` share
"""

from .batching import vmap
from .checkpointing import checkpoint, in_turn, recomputed
from .forward import Lop, Rop
from .rewriting import Matcher, Rewriter
