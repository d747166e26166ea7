"""Tell benign from malignant in simulated tumours, with one sigmoid unit and Adam."""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import optim
from models.support import plots, tumours
from models.support.command_line import (
    add_training_flags,
    example_parser,
    finite,
    run_example,
    save_results,
)
from models.support.training import floats, minibatches


def main() -> None:
    parser = example_parser("tumour_binary", __doc__, plots=True, seed=10)
    add_training_flags(parser, rate=0.04, epochs=50, batch_size=32)
    options = parser.parse_args()

    rng = np.random.RandomState(options.seed)
    samples, labels = tumours.generate(100, rng.randn(2), np.eye(2), [3.0], rng=rng)

    x = T.matrix("x")
    y = T.lvector("y")
    w = theano.shared(tumours.truncated_normal(rng, 2), name="w")
    b = theano.shared(floats(0), name="b")

    p = T.nnet.sigmoid(T.dot(x, w) + b)  # the probability of malignant
    cost = -T.mean(y * T.log(p) + (1 - y) * T.log(1 - p))  # the cross-entropy
    squared_error = T.mean((y - p) ** 2)
    accuracy = T.mean(T.eq(p > 0.5, y))

    train = theano.function([x, y], updates=optim.adam(cost, [w, b], options.learning_rate))
    evaluate = theano.function([x, y], [cost, squared_error, accuracy])

    for epoch in range(1, options.epochs + 1):
        for batch in minibatches(samples, labels, options.batch_size, rng):
            train(*batch)
        entropy, error, correct = map(finite, evaluate(samples, labels))
        if epoch == 1 or epoch % 10 == 0:
            print(f"epoch {epoch}, cross-entropy {entropy:.4f}, squared error {error:.4f}")
    print(f"Accuracy on the samples it was trained on: {correct:.3f}")
    save_results(options.out, {"accuracy": correct, "squared_error": error})

    figure, axes = plots.new_plot("Simulated tumours", **tumours.AXES)
    plots.scatter(axes, samples, labels, ["benign", "malignant"])
    plots.zero_line(axes, w.get_value(), b.get_value(), color="black", label="p = 0.5")
    plots.legend_beside(axes)
    plots.save_plots(options, samples=figure)


if __name__ == "__main__":
    run_example(main)
