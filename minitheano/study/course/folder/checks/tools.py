"""What the checks share: a few inputs with known values, and ways to judge a result."""

from contextlib import contextmanager

import numpy as np
from graph import Variable, matrix, scalar, vector
from graph.program import Program
from graph.traverse import topological_order
from interpreter import evaluate


def numbers(*shape):
    """Always the same numbers for a shape, between 0.5 and 2."""
    return np.random.default_rng(shape).uniform(0.5, 2, shape)


# The inputs u, v and m have the values U, V and M. The scalars x, y, g and z are 2, 3, 4 and 5.
U, V, M = numbers(3), 1 / numbers(3), numbers(3, 3)
INPUTS = x, y, g, z, u, v, m = [*map(scalar, "xygz"), *map(vector, "uv"), matrix("m")]


def value(outputs):
    """What your interpreter gives for a variable, or for a list of them."""
    if isinstance(outputs, Variable):
        return value([outputs])[0]
    given = dict(zip(INPUTS, [*np.arange(2.0, 6), U, V, M], strict=True))
    return evaluate(outputs, given | {w: w.storage for w in Program([], outputs, {}).shared})


def close(found, wanted):
    return np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, 1e-6, 1e-7)


def gives(outputs, wanted):
    return close(value(outputs), wanted)


def ops(*outputs):
    """The names of the ops behind `outputs`, in topological order and with spaces between."""
    return " ".join(node.op.name for node in topological_order(outputs))


def deep(x):
    """x again, at the end of a chain that is deeper than Python's stack."""
    for _ in range(1500):
        x = -x
    return x


@contextmanager
def blame(kind, hint):
    """An error of this `kind` fails the check with this `hint`."""
    try:
        yield
    except kind as error:
        raise AssertionError(f"{hint}\n  The error was {error!r}") from error
