"""What many tests do: declare a variable for an array, and evaluate an expression at arrays."""

import re

import numpy as np

import minitheano
import minitheano.tensor as T
from minitheano.graph.traverse import topological_order


def variable_for(array, name=None):
    array = np.asarray(array)
    return T.TensorType(array.dtype, [length == 1 for length in array.shape])(name)


def compiled(inputs, outputs, **options):
    return minitheano.function(inputs, outputs, on_unused_input="ignore", **options)


def run(build, *arrays, **options):
    """The value of `build(*variables)` at `arrays`."""
    inputs = [variable_for(array) for array in arrays]
    return compiled(inputs, build(*inputs), **options)(*arrays)


def gradient(build, *arrays, order=1):
    """The derivative of `build(*variables).sum()` by the first variable, `order` times over."""

    def derivative(*inputs):
        result = build(*inputs)
        for _ in range(order):
            result = T.grad(result.sum(), inputs[0])
        return result

    return run(derivative, *arrays)


def op_names(outputs):
    return [node.op.name for node in topological_order(outputs)]


def finite_differences(cost, arrays, position, step=1e-6):
    """The gradient of `cost(*arrays)` by one of the arrays, in float64 and NumPy alone."""
    arrays = [np.array(array, "float64") for array in arrays]
    result = np.zeros(arrays[position].shape)
    for index in np.ndindex(result.shape):
        for sign in (1, -1):
            moved = [array.copy() for array in arrays]
            moved[position][index] += sign * step
            result[index] += sign * cost(*moved) / (2 * step)
    return result


def run_source(f, *arrays):
    """Run `f.source` by itself, with nothing but its constants and the shared values."""
    assert all(isinstance(value, np.ndarray | np.generic) for value in f.constants.values())
    namespace = dict(f.constants)
    exec(f.source, namespace)
    main = namespace[re.findall(r"^def (\w+)", f.source, re.MULTILINE)[-1]]
    with np.errstate(all="ignore"):
        return main(*arrays, *(shared.get_value() for shared in f.get_shared()))


def written(xp, x, where, y):
    """A copy of x with x[where] set to y. `xp` is either `T` or `np`."""
    if xp is T:
        return T.set_subtensor(x[where], y)
    x = x.copy()
    x[where] = y
    return x
