"""Sort simulated tumours into three classes, with softmax and Adam.

One plot has a line for each class. On one side of that line, the score of the class is above the
mean of the three scores. These lines are not the borders between the classes, which the other plot
shows: a border lies where the two highest scores are equal.
"""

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

CLASSES = ["class 0", "class 1", "class 2"]


def main() -> None:
    parser = example_parser("tumour_multiclass", __doc__, plots=True, seed=10)
    add_training_flags(parser, rate=0.04, epochs=50, batch_size=32)
    options = parser.parse_args()

    rng = np.random.RandomState(options.seed)
    samples, targets = tumours.generate(
        200, rng.randn(2), np.eye(2), [[3, 0], [3, 3]], num_classes=3, one_hot=True, rng=rng
    )
    labels = targets.argmax(axis=1)

    x = T.matrix("x")
    y = T.matrix("y")  # one-hot
    W = theano.shared(tumours.truncated_normal(rng, 2, 3), name="W")
    b = theano.shared(floats(np.zeros(3)), name="b")

    p = T.nnet.softmax(T.dot(x, W) + b)
    cost = -T.mean(T.sum(y * T.log(p), axis=1))  # the cross-entropy
    squared_error = T.mean((y - p) ** 2)

    train = theano.function([x, y], updates=optim.adam(cost, [W, b], options.learning_rate))
    evaluate = theano.function([x, y], [cost, squared_error])
    predict = theano.function([x], T.argmax(p, axis=1))

    for epoch in range(1, options.epochs + 1):
        for batch in minibatches(samples, targets, options.batch_size, rng):
            train(*batch)
        entropy, error = map(finite, evaluate(samples, targets))
        if epoch == 1 or epoch % 10 == 0:
            print(f"epoch {epoch}, cross-entropy {entropy:.4f}, squared error {error:.4f}")
    accuracy = float(np.mean(predict(samples) == labels))
    print(f"Accuracy on the samples it was trained on: {accuracy:.3f}")
    save_results(options.out, {"accuracy": accuracy, "squared_error": error})

    # Adding the same number to all scores leaves the softmax unchanged, so subtract their mean.
    weights, biases = (W - W.mean(axis=1, keepdims=True)).eval(), (b - b.mean()).eval()
    lines, axes = plots.new_plot("Where each class has the mean score", **tumours.AXES)
    plots.scatter(axes, samples, labels, CLASSES)
    for k, name in enumerate(CLASSES):
        style = {"color": plots.COLOURS[k], "linestyle": plots.DASHES[k]}
        plots.zero_line(axes, weights[:, k], biases[k], label=f"{name} line", **style)
    plots.legend_beside(axes)

    # One call labels all 40,000 points of the grid.
    ages, sizes = np.meshgrid(np.linspace(-1, 8, 200), np.linspace(-1, 8, 200))
    winners = predict(floats(np.column_stack([ages.ravel(), sizes.ravel()]))).reshape(200, 200)
    regions, axes = plots.new_plot("The most probable class", **tumours.AXES)
    axes.set(xlim=(-1, 8), ylim=(-1, 8))
    for k, colour in enumerate(plots.COLOURS[:3]):
        axes.contourf(ages, sizes, winners == k, levels=[0.5, 1.5], colors=colour, alpha=0.15)
    plots.scatter(axes, samples, labels, CLASSES)
    plots.legend_beside(axes)
    plots.save_plots(options, lines=lines, regions=regions)


if __name__ == "__main__":
    run_example(main)
