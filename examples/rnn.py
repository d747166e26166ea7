"""Teach a recurrent network to add two binary numbers, one pair of digits at a time.

Each digit of a sum depends on the carry, which the input does not show: the network has to keep
it in its state. `scan` runs the loop, and `grad` runs it backwards. The loop has no fixed length,
so a network that was trained on 8 digits can be tested on 100.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import Variable, optim
from models.layers import random_weights, zeros
from models.support import plots
from models.support.command_line import (
    count,
    example_parser,
    finite,
    positive,
    run_example,
    save_results,
)
from models.support.training import Array, floats, progress


def sums(rng: np.random.RandomState, n_digits: int, n_sums: int) -> tuple[Array, Array]:
    """Random additions: the input digits and the digits of each sum, lowest first on axis 0."""
    pairs = rng.randint(2, size=(n_digits, n_sums, 2))
    digits, carry = np.zeros((n_digits, n_sums)), 0
    for t, pair in enumerate(pairs):
        carry, digits[t] = np.divmod(pair.sum(axis=1) + carry, 2)
    return floats(pairs), floats(digits)


def main() -> None:
    parser = example_parser("rnn", __doc__, plots=True, seed=0)
    add = parser.add_argument
    add("--learning-rate", type=positive, default=0.02, help="size of a step")
    add("--steps", type=count, default=1000, help="steps, each on new sums")
    add("--batch-size", type=count, default=64, help="sums per step")
    add("--hidden", type=count, default=16, help="length of the state")
    add("--digits", type=count, default=8, help="length of the numbers in training")
    add("--test-digits", type=count, default=100, help="length of the numbers in the test")
    options = parser.parse_args()

    rng, n = np.random.RandomState(options.seed), options.hidden
    W_in, W_state = random_weights(rng, (2, n), "W_in"), random_weights(rng, (n, n), "W_state")
    b, w_out, b_out = zeros(n, "b"), zeros(n, "w_out"), theano.shared(floats(0), "b_out")

    def step(pair: Variable, state: Variable) -> Variable:
        return T.tanh(T.dot(pair, W_in) + T.dot(state, W_state) + b)

    x = T.tensor3("x")  # axes: the digit, the example, and which of the two numbers
    y = T.matrix("y")  # axes: the digit, and the example
    states, _ = theano.scan(step, sequences=x, outputs_info=T.zeros((x.shape[1], n)))
    p = T.nnet.sigmoid(T.dot(states, w_out) + b_out)  # the probability that the digit is 1
    cost = T.nnet.binary_crossentropy(p, y).mean()

    updates = optim.adam(cost, [W_in, W_state, b, w_out, b_out], options.learning_rate)
    train = theano.function([x, y], cost, updates=updates)
    predict = theano.function([x], p > 0.5)

    costs = []
    for _ in progress(options.steps, "step"):
        costs.append(finite(train(*sums(rng, options.digits, options.batch_size))))
    print(f"The cross-entropy went from {costs[0]:.4f} to {costs[-1]:.4f}.")

    pairs, digits = sums(rng, options.test_digits, 1000)
    answers = predict(pairs)
    for sign, row in zip(" +=", [*pairs[:, 0].T, answers[:, 0]], strict=True):
        print(sign, "..." + "".join(str(int(digit)) for digit in row[:40][::-1]))
    accuracy = float((answers == digits).all(axis=0).mean())
    print(f"Of 1,000 new sums of {options.test_digits} digits, {accuracy:.1%} are wholly right.")

    save_results(options.out, {"cost": costs[-1], "test_accuracy": accuracy})
    series = {"training": costs, "guessing": [float(np.log(2))] * len(costs)}
    curve = plots.curves("Learning to add", "step", "cross-entropy per digit", series, yscale="log")
    plots.save_plots(options, curve=curve)


if __name__ == "__main__":
    run_example(main)
