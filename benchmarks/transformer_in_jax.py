"""The transformer example, written again in JAX, to check that the two train alike.

Both start from the same weights and see the same batches. This prints their first losses side by
side. It needs `jax` and the `examples` extra, and fails if the losses differ beyond rounding.
"""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

sys.path.insert(1, str(Path(__file__).parents[1] / "examples"))
import transformer as example  # noqa: E402

import minitheano as theano  # noqa: E402
from models.support.characters import encode, read_text, windows  # noqa: E402

STEPS, RATE = 20, 0.005
TOLERANCE = {"float32": 1e-4, "float64": 1e-11}


def layer_norm(x):
    return jax.nn.standardize(x, axis=-1, epsilon=1e-5)


def loss(w, x, y):
    h = w["embedding"][x] + w["position"]
    for n in range(1, example.BLOCKS + 1):
        z = layer_norm(h)
        query, key, value = (jnp.einsum("btw,hwd->bhtd", z, w[f"{role}{n}"]) for role in "QKV")
        scores = jnp.einsum("bhtd,bhsd->bhts", query, key) / example.DEPTH**0.5
        attention = jax.nn.softmax(scores, where=jnp.tri(example.CONTEXT, dtype=bool))
        h += jnp.einsum("bhts,bhsd,hwd->btw", attention, value, w[f"O{n}"])
        h += jax.nn.gelu(layer_norm(h) @ w[f"up{n}"]) @ w[f"down{n}"]
    logs = jax.nn.log_softmax(layer_norm(h) @ w["readout"])
    return -jnp.take_along_axis(logs, y[..., None], axis=-1).mean()


@jax.jit
def step(w, mean, square, t, x, y):
    """Step number t of Adam, on gradients that are clipped to a norm of 1."""
    cost, g = jax.value_and_grad(loss)(w, x, y)
    excess = jnp.maximum(1, jnp.sqrt(sum((part**2).sum() for part in g.values())))
    mean = {k: 0.9 * mean[k] + 0.1 * g[k] / excess for k in w}
    square = {k: 0.999 * square[k] + 0.001 * (g[k] / excess) ** 2 for k in w}
    scale = {k: jnp.sqrt(square[k] / (1 - 0.999**t)) + 1e-8 for k in w}
    return cost, {k: w[k] - RATE * mean[k] / (1 - 0.9**t) / scale[k] for k in w}, mean, square


def compare(dtype):
    theano.config.floatX = dtype
    jax.config.update("jax_enable_x64", dtype == "float64")
    alphabet, text, _ = encode(read_text(None), example.CONTEXT)
    rng = np.random.RandomState(0)
    weights = example.initial_weights(rng, len(alphabet))
    train, _ = example.trainer_and_tester(weights)
    w = {name: jnp.array(weight.get_value()) for name, weight in weights.items()}
    mean = square = jax.tree.map(jnp.zeros_like, w)

    print(f"{dtype}\nstep  minitheano        JAX")
    worst = 0.0
    for t in range(1, STEPS + 1):
        x, y = windows(text, rng.randint(len(text) - example.CONTEXT, size=16), example.CONTEXT)
        ours = float(train(x, y, RATE))
        theirs, w, mean, square = step(w, mean, square, t, x, y)
        worst = max(worst, abs(ours - float(theirs)))
        if t <= 3 or t == STEPS:
            print(f"{t:4} {ours:11.7f} {float(theirs):10.7f}")
    print(f"The largest difference in {STEPS} steps is {worst:.1e}.\n")
    return worst < TOLERANCE[dtype]


if __name__ == "__main__":
    agreed = [compare(dtype) for dtype in TOLERANCE]
    sys.exit(None if all(agreed) else "The losses differ by more than rounding.")
