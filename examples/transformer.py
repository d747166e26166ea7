"""Train a transformer of two blocks to guess the next character of a text, and let it write.

Each position holds a vector. In a block, attention first lets every position gather from those
before it, and then a small network works on each position alone. The model to beat is a bigram
model, which sees only the last character.
"""

from collections.abc import Callable
from typing import Any

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import Variable, optim
from minitheano.tensor import SharedVariable
from models.support import command_line as cli
from models.support import plots
from models.support.characters import bigram_loss, encode, read_text, windows
from models.support.training import floats, mean_over, minibatches, progress

BLOCKS, HEADS, WIDTH = 2, 4, 64  # the width is the length of the vector at each position
DEPTH = WIDTH // HEADS  # the length of the vectors that one head of attention works with
CONTEXT = 32  # the most characters that the model sees at once

Weights = dict[str, SharedVariable]


def initial_weights(rng: np.random.RandomState, n_characters: int) -> Weights:
    shapes: dict[str, tuple[int, ...]] = {"embedding": (n_characters, WIDTH)}
    shapes |= {"position": (CONTEXT, WIDTH), "readout": (WIDTH, n_characters)}
    for n in range(1, BLOCKS + 1):
        shapes |= {f"{role}{n}": (HEADS, WIDTH, DEPTH) for role in "QKVO"}
        shapes |= {f"up{n}": (WIDTH, 4 * WIDTH), f"down{n}": (4 * WIDTH, WIDTH)}
    return {k: theano.shared(floats(rng.normal(0, 0.05, shape)), k) for k, shape in shapes.items()}


def named(name: str, variable: Variable) -> Variable:
    """The picture of the block shows a variable under its name."""
    variable.name = name
    return variable


def layer_norm(x: Variable) -> Variable:
    """Give each vector mean 0 and variance 1. The matrix that comes next can rescale it."""
    centred = named("centred", x - x.mean(axis=-1, keepdims=True))
    spread = named("spread", T.sqrt((centred**2).mean(axis=-1, keepdims=True) + 1e-5))
    return named("normed", centred / spread)


def block(x: Variable, w: Weights, n: int) -> tuple[Variable, Variable]:
    """Block number n: its output, and its attention weights.

    The letters of the axes are b for batch, t for time, w for width, h for head and d for depth.
    """
    with theano.name_scope("attention"):
        z = layer_norm(x)
        query = named("query", T.einsum("btw,hwd->bhtd", z, w[f"Q{n}"]))  # what a position seeks
        key = named("key", T.einsum("btw,hwd->bhtd", z, w[f"K{n}"]))  # what it is found by
        value = named("value", T.einsum("btw,hwd->bhtd", z, w[f"V{n}"]))  # what it hands over
        scores = named("scores", query @ key.mT / DEPTH**0.5)
        is_past = named("is_past", T.tri(z.shape[1], dtype="bool"))  # no looking ahead
        attention = named("attention", T.nnet.softmax(T.where(is_past, scores, -np.inf), axis=-1))
        gathered = named("gathered", attention @ value)
        x = named("mixed", x + T.einsum("bhtd,hwd->btw", gathered, w[f"O{n}"]))
    with theano.name_scope("feed-forward"):
        hidden = named("hidden", layer_norm(x) @ w[f"up{n}"])
        active = named("gelu", T.nnet.gelu(hidden, approximate=True))
        return named("output", x + active @ w[f"down{n}"]), attention


def model(x: Variable, w: Weights) -> tuple[Variable, list[Variable]]:
    """At each position of `x`, the probabilities of the next character. Also all the attention."""
    h, attentions = w["embedding"][x] + w["position"][: x.shape[1]], []
    for n in range(1, BLOCKS + 1):
        h, attention = block(h, w, n)
        attentions.append(attention)
    return T.nnet.softmax(layer_norm(h) @ w["readout"], axis=-1), attentions


def trainer_and_tester(w: Weights) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Two functions that give the cost of a batch. The first also takes one step of Adam."""
    x, y, rate = T.imatrix("x"), T.imatrix("y"), T.scalar("rate")  # y is x, one character later
    cost = T.nnet.categorical_crossentropy(model(x, w)[0], y).mean()
    gradients = optim.clip_by_global_norm(T.grad(cost, list(w.values())), 1.0)
    updates = optim.adam(gradients, w, rate)
    return theano.function([x, y, rate], cost, updates=updates), theano.function([x, y], cost)


def main() -> None:
    parser = cli.example_parser("transformer", __doc__, plots=True, seed=0)
    add = parser.add_argument
    add("--data", metavar="PATH", help="a UTF-8 text file; without it, Python's own help pages")
    add("--learning-rate", type=cli.positive, default=0.005, help="size of the first step")
    add("--steps", type=cli.count, default=3000, help="steps, each on new windows of the text")
    add("--batch-size", type=cli.count, default=16, help="windows per step")
    options = parser.parse_args()

    theano.config.floatX = "float32"
    alphabet, train_text, test_text = encode(read_text(options.data), CONTEXT)
    rng = np.random.RandomState(options.seed)
    w = initial_weights(rng, len(alphabet))
    train, test = trainer_and_tester(w)

    costs = []
    for step in progress(options.steps, "step"):
        starts = rng.randint(len(train_text) - CONTEXT, size=options.batch_size)
        falling_rate = options.learning_rate * (1 - (step - 1) / options.steps)
        costs.append(cli.finite(train(*windows(train_text, starts, CONTEXT), falling_rate)))

    held_out = windows(test_text, np.arange(0, len(test_text) - CONTEXT, CONTEXT), CONTEXT)
    ours = cli.finite(mean_over(minibatches(*held_out, 64), test))
    bigram = bigram_loss(train_text, *held_out, len(alphabet))
    print(f"Cross-entropy on held-out text: transformer {ours:.3f}, bigram model {bigram:.3f}")

    x, prompt = T.imatrix("x"), test_text[:CONTEXT].tolist()
    p, attentions = model(x, w)
    written, predict = list(prompt), theano.function([x], p[0, -1])
    for _ in range(400):  # draw one character, and feed it back in
        written.append(rng.choice(len(alphabet), p=predict([written[-CONTEXT:]])))
    print("\n" + "".join(alphabet[k] for k in written) + "\n")

    one_block = block(T.tensor3("input"), w, 1)[0]
    metrics = {"first_costs": costs[:5], "test_cost": ours, "bigram_cost": bigram}
    cli.save_results(options.out, metrics, block=one_block)
    series = {"training": plots.running_mean(costs, 50), "bigram model": [bigram] * len(costs)}
    curve = plots.curves("Guessing the next character", "step", "cross-entropy", series)
    looks = T.concatenate(attentions).eval({x: [prompt]})  # block, head, time, time
    heads = plots.attention_plot(looks, [alphabet[k] for k in prompt])
    plots.save_plots(options, curve=curve, attention=heads)


if __name__ == "__main__":
    cli.run_example(main)
