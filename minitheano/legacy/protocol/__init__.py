"""Ops written for Theano, which describe themselves in another way than ours do.

op.py          the classes that such an op is written with: `Op` and `Apply`
adapter.py     the op of ours that stands for it in a graph
ready_made.py  `as_op` and `ViewOp`
from_graph.py  `OpFromGraph`
stored.py      how a pickle names these
"""
