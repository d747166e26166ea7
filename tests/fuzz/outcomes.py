"""Run a recipe on Theano or on minitheano. As a script, it serves recipes on standard input.

This file runs on Python 3.8 too. Arrays travel as lists, because the two NumPys differ.
"""

import json
import sys
import warnings
from importlib import import_module

import numpy as np

from tests.fuzz.recipe import Recipe, cost_of, theano_names


def packed(array):
    return {"dtype": array.dtype.name, "shape": array.shape, "entries": array.ravel().tolist()}


def unpacked(fields):
    return np.array(fields["entries"], fields["dtype"]).reshape(fields["shape"])


def outcome(recipe, package):
    """The value of each line and the gradient by each float leaf, or the error that stopped it."""
    top, names = import_module(package), theano_names(package)
    T = names["T"]
    leaves = {
        leaf["name"]: T.TensorType(leaf["value"].dtype.name, leaf["broadcastable"])(leaf["name"])
        for leaf in recipe.leaves
    }

    def computed(variables):
        mode = top.Mode(linker="py", optimizer=None) if package == "theano" else None
        outputs = [T.as_tensor_variable(variable) for variable in variables.values()]
        options = {"mode": mode, "on_unused_input": "ignore", "no_default_updates": True}
        f = top.function(list(leaves.values()), outputs, **options)
        values = f(*(leaf["value"] for leaf in recipe.leaves))
        return {name: packed(np.asarray(values[k])) for k, name in enumerate(variables)}

    result = {}
    try:
        variables = recipe.run(names, leaves)
        result["broadcastable"] = {name: list(v.broadcastable) for name, v in variables.items()}
        result["values"] = computed({name: variables[name] for name, _ in recipe.lines})
        cost = cost_of(T, [variables[name] for name in recipe.outputs])
        floats = [name for name, leaf in leaves.items() if "float" in leaf.dtype]
        gradients = {n: T.grad(cost, leaves[n], disconnected_inputs="ignore") for n in floats}
        result["gradients"] = computed(gradients)
    except Exception as error:
        result["error"] = f"{type(error).__name__}: {str(error).strip()[:60]}".splitlines()[0]
    return result


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        recipe = Recipe(**json.loads(line))
        for leaf in recipe.leaves:
            leaf["value"] = unpacked(leaf["value"])
        print(json.dumps(outcome(recipe, "theano")), flush=True)
