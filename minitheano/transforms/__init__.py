"""The sequel to the small library: functions that take a graph, and give another graph.

A graph never changes, so each *transform* is one walk that builds new nodes beside the old ones.
`grad` was the first. This folder needs only `graph/`, and the full library runs through it.

    rewriting.py    swap parts of a graph for equal ones that are quicker or more stable
    forward.py      forward mode, from two backward passes
"""

from .forward import Lop, Rop
from .rewriting import Matcher, Rewriter
