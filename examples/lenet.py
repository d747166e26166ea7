"""Read MNIST's digits with a small convolutional network, after LeCun's LeNet.

A filter applies the same few weights at every place in the image. So a stroke that the network
learns in one corner is recognised everywhere. The network therefore needs far fewer weights than
the mlp example, and fewer passes over the data.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import name_scope, optim
from models import LogisticRegression
from models.layers import ConvPoolLayer, HiddenLayer
from models.support import plots
from models.support.command_line import (
    add_data_flag,
    add_training_flags,
    example_parser,
    finite,
    run_example,
    save_results,
)
from models.support.training import digit_sets, mean_over, minibatches


def main() -> None:
    parser = example_parser("lenet", __doc__, plots=True, seed=0)
    add_data_flag(parser, "folder with MNIST's four IDX files")
    add_training_flags(parser, rate=0.003, epochs=1, batch_size=50)
    options = parser.parse_args()

    rng = np.random.RandomState(options.seed)
    train_set, valid_set, test_set = digit_sets(options.data)

    x = T.matrix("x")
    y = T.ivector("y")
    with name_scope("first"):  # 28x28 pixels become 24x24 by filtering, 12x12 by pooling
        first = ConvPoolLayer(rng, x.reshape((-1, 1, 28, 28)), n_in=1, n_out=5)
    with name_scope("second"):  # 12x12 become 8x8, and then 4x4
        second = ConvPoolLayer(rng, first.output, n_in=5, n_out=16)
    with name_scope("hidden"):
        hidden = HiddenLayer(rng, second.output.flatten(2), n_in=16 * 4 * 4, n_out=64)
    with name_scope("output"):
        output = LogisticRegression(hidden.output, n_in=64, n_out=10)
    cost = output.negative_log_likelihood(y)

    params = first.params + second.params + hidden.params + output.params
    train = theano.function([x, y], cost, updates=optim.adam(cost, params, options.learning_rate))
    errors = theano.function([x, y], output.errors(y))

    costs = []
    for epoch in range(1, options.epochs + 1):
        for batch in minibatches(*train_set, options.batch_size, rng, bar=f"epoch {epoch}"):
            costs.append(finite(train(*batch)))
        error = mean_over(minibatches(*valid_set, 250), errors)
        print(f"epoch {epoch}, validation error {error:.2%}")

    test_error = mean_over(minibatches(*test_set, 250), errors)
    print(f"Test error: {test_error:.2%}")
    save_results(options.out, {"validation_error": error, "test_error": test_error}, cost=cost)
    series = {"training, mean of the last 50 steps": plots.running_mean(costs, 50)}
    names = [f"filter {k}" for k in range(5)]
    plots.save_plots(
        options,
        curve=plots.curves("LeNet on MNIST", "step", "cross-entropy", series, yscale="log"),
        filters=plots.gallery("The first layer's filters", first.W.get_value(), names, "weight"),
    )


if __name__ == "__main__":
    run_example(main)
