"""The small library: symbolic variables, their gradients, and functions compiled to NumPy.

    x = scalar("x")                     # a variable: it has a type, but no value yet
    y = x ** 2                          # no arithmetic happens. This adds a node to a graph
    slope = grad(y, x)                  # more nodes, which describe dy/dx
    function([x], slope)(3.0)           # the graph becomes NumPy code, and that gives 6.0

This folder needs only NumPy, and the rest of minitheano runs through it. Read it in this order:

    the graph       types, variables, node, traverse
    operations      op, extents, elementwise, arithmetic
    derivatives     gradient
    running it      values, program, codegen, names
    more ops        shapes, reductions, products, probabilities, indexing, subscripts
    extending it    seams
"""

# Variables come first, because they and the ops import each other: see the end of variables.py.
from .variables import Constant, SharedVariable, Variable  # isort: skip

from .arithmetic import eq, exp, log, neq, switch, tanh
from .elementwise import Elementwise, cast
from .gradient import grad
from .indexing import arange
from .op import Layout, Op
from .probabilities import softmax
from .products import dot
from .program import function
from .reductions import argmax
from .values import ivector, lscalar, matrix, scalar, shared, vector
