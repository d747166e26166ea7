"""Fit 400 random points with 784 features, with the sigmoid and the cost written by hand.

The inputs of the sigmoid reach 80 and more, so p_1 rounds to 1 and log(1 - p_1) would be -inf. We
can still write the formulas as a textbook does, because grad and function replace them by equal
formulas that stay finite.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from models.support.command_line import count, example_parser, positive, run_example, save_results


def main() -> None:
    parser = example_parser("random_data", __doc__, seed=0)
    parser.add_argument("--steps", type=count, default=10_000, help="steps of gradient descent")
    parser.add_argument("--learning-rate", type=positive, default=0.1, help="size of a step")
    options = parser.parse_args()

    floatX = theano.config.floatX
    rng = np.random.RandomState(options.seed)
    n_examples, n_features = 400, 784
    inputs = rng.randn(n_examples, n_features).astype(floatX)
    labels = rng.randint(size=n_examples, low=0, high=2).astype(floatX)

    # Symbolic inputs, and parameters that keep their values between calls.
    x = T.matrix("x")
    y = T.vector("y")
    w = theano.shared(rng.randn(n_features), name="w")
    b = theano.shared(0.0, name="b")

    # The graph. Nothing is computed yet.
    p_1 = 1 / (1 + T.exp(-T.dot(x, w) - b))  # the probability of label 1
    prediction = p_1 > 0.5
    xent = -y * T.log(p_1) - (1 - y) * T.log(1 - p_1)  # the cross-entropy of each example
    cost = xent.mean() + 0.01 * (w**2).sum()
    p_1.name, xent.name, cost.name = "p_1", "xent", "cost"
    gw, gb = T.grad(cost, [w, b])

    rate = options.learning_rate
    train = theano.function(
        inputs=[x, y], outputs=[prediction, xent], updates=[(w, w - rate * gw), (b, b - rate * gb)]
    )
    predict = theano.function(inputs=[x], outputs=prediction)

    for step in range(1, options.steps + 1):
        _, errors = train(inputs, labels)
        if step in (1, 10, 100, 1000, options.steps):
            print(f"step {step}, mean cross-entropy {errors.mean():.8f}")

    metrics = {
        "b": float(b.get_value()),
        "w_norm": float(np.linalg.norm(w.get_value())),
        "xent": float(errors.mean()),
        "accuracy": float(np.mean(predict(inputs) == labels)),
    }
    print("b {b:.8f}, norm of w {w_norm:.8f}, training accuracy {accuracy}".format(**metrics))
    print("Labels for 30 new rows:", predict(rng.randn(30, n_features).astype(floatX)).astype(int))
    save_results(options.out, metrics, cost=cost)


if __name__ == "__main__":
    run_example(main)
