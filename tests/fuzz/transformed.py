"""A random graph gives the same values and gradients under `checkpoint` and under `vmap`."""

from random import Random

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from tests.fuzz.checks import attempt, close, is_delicate, judged, rounding
from tests.fuzz.recipe import cost_of, theano_names


def check_transforms(recipe):
    return judged(_check, recipe)


def _check(recipe):
    random, names = Random(str(recipe)), [leaf["name"] for leaf in recipe.leaves]
    values = [leaf["value"] for leaf in recipe.leaves]
    types = [T.TensorType(leaf["value"].dtype, leaf["broadcastable"]) for leaf in recipe.leaves]
    floats = [k for k, type in enumerate(types) if type.is_float]

    def outputs(*leaves):
        variables = recipe.run(theano_names("minitheano"), dict(zip(names, leaves, strict=True)))
        return [variables[name] for name in recipe.outputs]

    def slopes(results, wrt):
        return T.grad(cost_of(T, results), wrt, disconnected_inputs="ignore")

    def with_slopes(fn):
        def extended(*leaves):
            results = fn(*leaves)
            return [*results, *slopes(results, [leaves[k] for k in floats])]

        return extended

    def computed(fn, types, values):
        inputs = [type() for type in types]
        return theano.function(inputs, fn(*inputs), on_unused_input="ignore")(*values)

    want = computed(with_slopes(outputs), types, values)
    pairs = [
        *zip(computed(with_slopes(theano.checkpoint(outputs)), types, values), want, strict=True)
    ]

    # One example has the recipe's own values. It is the first if it must get the first draws.
    axes = [random.choice([0, 0, None]) for _ in values]
    axes[random.randrange(len(axes))] = 0
    own = 0 if "noise" in str(recipe) else 1
    mapped = [k for k in floats if axes[k] == 0]

    def under_vmap(*leaves):
        """Gradients are taken inside `vmap`, and again around it."""
        results = [batch[own] for batch in theano.vmap(with_slopes(outputs), axes)(*leaves)]
        around = slopes(results[: len(recipe.outputs)], [leaves[k] for k in mapped])
        return [*results, *(batch[own] for batch in around)]

    def on_batches(scale):
        batches, batch_types = list(values), list(types)
        for k in (k for k, axis in enumerate(axes) if axis == 0):
            other = values[k] * scale if k in floats else values[k]
            batches[k] = np.array([other, values[k]] if own else [values[k], other], types[k].dtype)
            batch_types[k] = T.TensorType(types[k].dtype, (False, *types[k].broadcastable))
        return computed(under_vmap, batch_types, batches)

    # The other example may fail, or give a result of another shape. Then it is made an exact copy.
    got = attempt(lambda: on_batches(0.9)) or on_batches(1)
    again = [want[len(recipe.outputs) + floats.index(k)] for k in mapped]
    pairs += zip(got, [*want, *again], strict=True)

    tolerance = 1e-3 if rounding(recipe) > 1e-10 else 1e-8
    differing = [k for k, (ours, plain) in enumerate(pairs) if not close(ours, plain, tolerance)]
    if not differing:
        return "whole"
    leaves = dict(zip(names, values, strict=True))
    assert is_delicate(recipe, leaves, tolerance), f"of {len(want)} results, {differing} differ"
    return "delicate"
