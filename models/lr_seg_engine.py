"""Train a `LogisticRegression` by minibatch gradient descent with early stopping, and use it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import minitheano as theano
import minitheano.tensor as T
from models.files import InputError, load_model, save_model
from models.logistic_regression import LogisticRegression
from models.seg_loader import DataSet, SegLoader

PATIENCE = 5000  # look at this many minibatches, whatever happens
PATIENCE_INCREASE = 2  # after a real improvement, go on for this many times as long
IMPROVEMENT_THRESHOLD = 0.995  # an error below this fraction of the best is a real improvement


class Result(NamedTuple):
    """How long training ran, and the errors of the saved model, as fractions."""

    epochs: int
    validation_error: float
    test_error: float


@dataclass
class LrSegEngine:
    learning_rate: float = 0.13
    n_epochs: int = 1000
    batch_size: int = 1
    dataset: Any = None  # passed to the loader
    loader: SegLoader = field(default_factory=SegLoader)
    model_path: str | Path = "best_model.pkl"

    def train(self) -> Result:
        """Train a new classifier, and save it whenever its validation error is the best so far."""
        datasets = self.loader.load_data(self.dataset)
        batch_counts = self._count_batches(datasets)
        self._build(datasets)
        return self._train_with_early_stopping(*batch_counts)

    def run(self, data: ArrayLike) -> NDArray[np.int64]:
        """Label the rows of `data` with the saved classifier."""
        classifier = load_model(self.model_path)
        if not hasattr(classifier, "y_pred"):
            raise InputError(f"{self.model_path} holds no classifier. Train one to get it.")
        self.predict_model = theano.function(
            [classifier.input], classifier.y_pred, name="predict_model", allow_input_downcast=True
        )
        n_in = len(classifier.W.get_value(borrow=True))
        if np.ndim(data) != 2 or np.shape(data)[1] != n_in:
            raise InputError(f"The model takes rows of {n_in} numbers, not shape {np.shape(data)}.")
        if not np.isfinite(data).all():
            raise InputError("The rows to label must be finite numbers, with no NaN or inf.")
        labels: NDArray[np.int64] = self.predict_model(data)
        print(labels)
        return labels

    def _build(self, datasets: list[DataSet]) -> None:
        """Build the graph, and compile a function of the minibatch index for each data set."""
        train_set, valid_set, test_set = datasets
        n_in = train_set[0].get_value(borrow=True).shape[1]
        n_out = 1 + max(int(labels.max().eval()) for _, labels in datasets)

        index = T.lscalar("index")
        x = T.matrix("x")  # one example in each row
        y = T.ivector("y")  # the label of each
        self.classifier = classifier = LogisticRegression(x, n_in, n_out)
        self.cost = cost = classifier.negative_log_likelihood(y)
        cost.name = "cost"

        g_W, g_b = T.grad(cost, [classifier.W, classifier.b])
        updates = [
            (classifier.W, classifier.W - self.learning_rate * g_W),
            (classifier.b, classifier.b - self.learning_rate * g_b),
        ]

        def minibatch(data_set: DataSet) -> dict[theano.Variable, theano.Variable]:
            rows = slice(index * self.batch_size, (index + 1) * self.batch_size)
            return {x: data_set[0][rows], y: data_set[1][rows]}

        self.train_model = theano.function(
            [index], cost, updates=updates, givens=minibatch(train_set), name="train_model"
        )
        self.validate_model = theano.function(
            [index], classifier.errors(y), givens=minibatch(valid_set), name="validate_model"
        )
        self.test_model = theano.function(
            [index], classifier.errors(y), givens=minibatch(test_set), name="test_model"
        )

    def _train_with_early_stopping(self, n_train: int, n_valid: int, n_test: int) -> Result:
        patience = PATIENCE
        validation_frequency = min(n_train, patience // 2)
        best_error = test_error = np.inf

        for iter in range(self.n_epochs * n_train):
            epoch, minibatch_index = iter // n_train + 1, iter % n_train
            if not np.isfinite(self.train_model(minibatch_index)):
                raise InputError(
                    f"The cost is not finite in epoch {epoch}. Check the data for NaN and inf, "
                    "or lower the learning rate."
                )

            if (iter + 1) % validation_frequency == 0:
                error = _mean_error(self.validate_model, n_valid)
                if error < best_error:
                    if error < best_error * IMPROVEMENT_THRESHOLD:
                        patience = max(patience, iter * PATIENCE_INCREASE)
                    best_error, test_error = error, _mean_error(self.test_model, n_test)
                    save_model(self.classifier, self.model_path)
                    print(
                        f"epoch {epoch}, minibatch {minibatch_index + 1}/{n_train}, "
                        f"validation error {error:%}, test error {test_error:%}"
                    )
            if patience <= iter:
                break

        print(
            f"Stopped after {epoch} epochs. The best model has validation error "
            f"{best_error:%} and test error {test_error:%}."
        )
        return Result(epoch, best_error, test_error)

    def _count_batches(self, datasets: list[DataSet]) -> list[int]:
        """The number of whole minibatches in each set. A last partial one is dropped."""
        if self.batch_size < 1 or self.n_epochs < 1:
            raise InputError("The batch size and the number of epochs must be at least 1.")
        sizes = [len(examples.get_value(borrow=True)) for examples, _ in datasets]
        if min(sizes) < self.batch_size:
            raise InputError(
                f"The training, validation and test sets have {sizes} rows, so one has no whole "
                f"minibatch of {self.batch_size}. Use a smaller batch size."
            )
        return [size // self.batch_size for size in sizes]


def _mean_error(model: Callable[[int], float], n_batches: int) -> float:
    return float(np.mean([model(index) for index in range(n_batches)]))
