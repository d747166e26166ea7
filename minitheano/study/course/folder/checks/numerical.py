"""Judge a gradient by the definition of a derivative: move an input a little each way."""

import numpy as np


def numbers(*shape):
    """Always the same numbers for a shape, between 0.5 and 2."""
    return np.array(np.random.default_rng(shape).uniform(0.5, 2, shape))


def slopes(f, arrays, k):
    """The derivative of the scalar `f(*arrays)` by each entry of `arrays[k]`."""
    found = np.zeros(np.shape(arrays[k]))
    for entry in np.ndindex(found.shape):
        nudge = np.zeros(found.shape)
        nudge[entry] = 1e-6
        up, down = (f(*arrays[:k], arrays[k] + h, *arrays[k + 1 :]) for h in (nudge, -nudge))
        found[entry] = (up - down) / 2e-6
    return found


def close(found, wanted):
    return np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, rtol=1e-6, atol=1e-7)
