"""Train softmax regression on MNIST, and log it for TensorBoard.

The log holds the cost and the accuracy by epoch, ten input images, and the graph, grouped by the
name scopes below. Each run gets its own folder, so that TensorBoard can compare them.
"""

import itertools
from pathlib import Path

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import name_scope, optim
from models.support import plots
from models.support.command_line import (
    add_data_flag,
    add_training_flags,
    example_parser,
    finite,
    run_example,
    save_results,
)
from models.support.event_log import event_log
from models.support.training import digit_sets, floats, mean_over, minibatches, one_hot, progress


def new_run(logs: Path) -> Path:
    return next(run for n in itertools.count(1) if not (run := logs / f"run_{n}").exists())


def main() -> None:
    parser = example_parser("mnist_softmax", __doc__, plots=True, seed=0)
    add_data_flag(parser, "folder with MNIST's four IDX files")
    add_training_flags(parser, rate=0.01, epochs=25, batch_size=128)
    options = parser.parse_args()

    rng = np.random.RandomState(options.seed)
    train_set, valid_set, test_set = ((x, one_hot(y, 10)) for x, y in digit_sets(options.data))

    with name_scope("input"):
        x = T.matrix("x")
        y = T.matrix("y")  # one-hot
    with name_scope("weight"):
        W = theano.shared(floats(rng.normal(0, 0.01, (784, 10))), name="W")
    with name_scope("bias"):
        b = theano.shared(floats(np.zeros(10)), name="b")
    with name_scope("logits"):
        logits = T.dot(x, W) + b
    with name_scope("entropy"):
        entropy = -T.sum(y * T.log(T.nnet.softmax(logits)), axis=1)
    with name_scope("loss"):
        loss = T.mean(entropy)
    with name_scope("predict"):
        accuracy = T.mean(T.eq(T.argmax(logits, axis=1), T.argmax(y, axis=1)))
    with name_scope("train"):
        updates = optim.sgd(loss, [W, b], options.learning_rate)

    train = theano.function([x, y], loss, updates=updates)
    evaluate = theano.function([x, y], [loss, accuracy])  # no updates: scoring never trains

    costs: dict[str, list[float]] = {"training": [], "validation": []}
    accuracies: dict[str, list[float]] = {"validation": []}
    logs = options.out / "logs"
    with event_log(new_run(logs)) as writer:  # tensorboardX's SummaryWriter
        theano.log_graph(theano.function([x, y], [loss, accuracy], updates=updates), writer)
        for n, image in enumerate(train_set[0][:10]):
            writer.add_image(f"input/{n}", image.reshape(1, 28, 28), 0)

        for epoch in progress(options.epochs):
            cost = finite(mean_over(minibatches(*train_set, options.batch_size, rng), train))
            valid_cost, valid_accuracy = map(finite, evaluate(*valid_set))
            writer.add_scalar("cost/training", cost, epoch)
            writer.add_scalar("cost/validation", valid_cost, epoch)
            writer.add_scalar("accuracy/validation", valid_accuracy, epoch)
            costs["training"].append(cost)
            costs["validation"].append(valid_cost)
            accuracies["validation"].append(valid_accuracy)

    test_accuracy = float(evaluate(*test_set)[1])
    print(f"epoch {epoch}, training cost {cost:.4f}, validation accuracy {valid_accuracy:.4f}")
    print(f"Test accuracy: {test_accuracy:.4f}")
    print(f"To see the log: pip install tensorboard, and then tensorboard --logdir {logs}")
    save_results(options.out, {"test_accuracy": test_accuracy})

    names = [f"label {digit}" for digit in train_set[1][:10].argmax(axis=1)]
    plots.save_plots(
        options,
        digits=plots.gallery("The first training images", train_set[0][:10], names),
        weights=plots.gallery(
            "What speaks for each digit", W.get_value().T, "0123456789", "weight"
        ),
        cost=plots.curves("Softmax on MNIST", "epoch", "mean cross-entropy", costs),
        accuracy=plots.curves("Softmax on MNIST", "epoch", "accuracy", accuracies),
    )


if __name__ == "__main__":
    run_example(main)
