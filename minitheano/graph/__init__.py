"""The small library: symbolic variables, their gradients, and functions compiled to NumPy.

    x = scalar("x")                     # a variable: it has a type, but no value yet
    y = x ** 2                          # no arithmetic happens. This adds a node to a graph
    slope = grad(y, x)                  # more nodes, which describe dy/dx
    function([x], slope)(3.0)           # the graph becomes NumPy code, and that gives 6.0

To train a model, keep its weights in `shared` variables, and say how each call updates them:

    w = shared(0.0, "w")
    cost = (w * x - 6) ** 2
    step = function([x], cost, updates={w: w - 0.1 * grad(cost, w)})
    step(2.0)                           # gives the cost, and moves w towards 3
    print(step.source)                  # the NumPy code that has just run

This folder needs only NumPy, and the rest of minitheano, the *full library*, runs through it. Error
messages call the library T, as in `import graph as T`. Skip every mention of `seams` until the end.

The first four files tell the whole idea. Read the files in this order:

    the idea            variables, node, arithmetic, gradient
    what that rests on  traverse, op, elementwise, types, extents
    running a graph     values, program, codegen, names, quiet
    drawing a graph     picture
    more ops            shapes, reductions, products, probabilities, indexing, subscripts
    extending it all    seams
"""

# Variables come first, because they and the ops import each other: see the end of variables.py.
from .variables import Constant, SharedVariable, Variable  # isort: skip

from .arithmetic import eq, exp, log, maximum, neq, switch, tanh
from .elementwise import Elementwise, cast
from .extents import axes_of
from .gradient import grad
from .indexing import arange
from .op import Layout, Op
from .picture import to_dot
from .probabilities import softmax
from .products import dot
from .program import function
from .reductions import argmax
from .values import ivector, lscalar, matrix, scalar, shared, vector
