"""Train a `LogisticRegression` by minibatch gradient descent with early stopping, and use it."""

import math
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

Bounds = NDArray[np.int64]  # minibatch i of a data set is its rows bounds[i] to bounds[i + 1]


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
    model_path: str | Path | None = "best_model.pkl"  # None saves nothing
    every_row: bool = False  # spread the rows over the minibatches, and drop no partial one
    judge_by_cost: bool = False  # on few rows, the validation error is too coarse to judge by
    verbose: bool = True

    def train(self, datasets: list[DataSet] | None = None) -> Result:
        """Train a new classifier, and save it whenever it validates better than before.

        `datasets` are what the loader gave, if the caller has needed them already.
        """
        datasets = datasets or self.loader.load_data(self.dataset)
        bounds = self._batch_bounds(datasets)
        self._build(datasets, bounds)
        return self._train_with_early_stopping(*bounds)

    def run(self, data: ArrayLike) -> NDArray[np.int64]:
        """Label the rows of `data` with the saved classifier."""
        classifier = load_model(self.model_path) if self.model_path else self.classifier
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

    def _build(self, datasets: list[DataSet], bounds: list[Bounds]) -> None:
        """Build the graph, and compile a function of the minibatch index for each data set."""
        n_in = datasets[0][0].get_value(borrow=True).shape[1]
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

        def minibatch(data_set: DataSet, bound: Bounds) -> dict[theano.Variable, theano.Variable]:
            rows = slice(index * self.batch_size, (index + 1) * self.batch_size)
            if self.every_row:
                rows = slice(T.constant(bound)[index], T.constant(bound)[index + 1])
            return {x: data_set[0][rows], y: data_set[1][rows]}

        train_batch, valid_batch, test_batch = map(minibatch, datasets, bounds)
        self.train_model = theano.function(
            [index], cost, updates=updates, givens=train_batch, name="train_model"
        )
        self.validate_model = theano.function(
            [index], classifier.errors(y), givens=valid_batch, name="validate_model"
        )
        self.test_model = theano.function(
            [index], classifier.errors(y), givens=test_batch, name="test_model"
        )
        self.judge_model = self.validate_model
        if self.judge_by_cost:
            self.judge_model = theano.function(
                [index], cost, givens=valid_batch, name="judge_model"
            )

    def _train_with_early_stopping(self, train: Bounds, valid: Bounds, test: Bounds) -> Result:
        n_train = len(train) - 1
        patience = PATIENCE
        validation_frequency = min(n_train, patience // 2)
        best_score, params = np.inf, self.classifier.params

        for iter in range(self.n_epochs * n_train):
            epoch, minibatch_index = iter // n_train + 1, iter % n_train
            _check_finite(self.train_model(minibatch_index), epoch)

            if (iter + 1) % validation_frequency == 0:
                score = _check_finite(_mean(self.judge_model, valid), epoch)
                if score < best_score:
                    if score < best_score * IMPROVEMENT_THRESHOLD:
                        patience = max(patience, iter * PATIENCE_INCREASE)
                    best_score, best_values = score, [param.get_value() for param in params]
                    error = _mean(self.validate_model, valid) if self.judge_by_cost else score
                    test_error = _mean(self.test_model, test)
                    if self.model_path:
                        save_model(self.classifier, self.model_path)
                    self._say(
                        f"epoch {epoch}, minibatch {minibatch_index + 1}/{n_train}, "
                        f"validation error {error:%}, test error {test_error:%}"
                    )
            if patience <= iter:
                break

        for param, value in zip(params, best_values, strict=True):
            param.set_value(value)
        self._say(
            f"Stopped after {epoch} epochs. The best model has validation error "
            f"{error:%} and test error {test_error:%}."
        )
        return Result(epoch, error, test_error)

    def _batch_bounds(self, datasets: list[DataSet]) -> list[Bounds]:
        """Whole minibatches only or, with `every_row`, ones that differ by at most one row."""
        if self.batch_size < 1 or self.n_epochs < 1:
            raise InputError("The batch size and the number of epochs must be at least 1.")
        sizes = [len(examples.get_value(borrow=True)) for examples, _ in datasets]
        if self.every_row:
            counts = [math.ceil(size / self.batch_size) for size in sizes]
            return [np.arange(n + 1) * size // n for size, n in zip(sizes, counts, strict=True)]
        if min(sizes) < self.batch_size:
            raise InputError(
                f"The training, validation and test sets have {sizes} rows, so one has no whole "
                f"minibatch of {self.batch_size}. Use a smaller batch size."
            )
        return [np.arange(0, size + 1, self.batch_size) for size in sizes]

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text)


def _mean(model: Callable[[int], float], bounds: Bounds) -> float:
    """The mean over the minibatches, with each row counting equally."""
    sizes = np.diff(bounds)
    scores = [model(index) for index in range(len(sizes))]
    return float(np.average(scores, weights=sizes / sizes.max()))


def _check_finite(cost: float, epoch: int) -> float:
    if not math.isfinite(cost):
        raise InputError(
            f"The cost is not finite in epoch {epoch}. Check the data for NaN and inf, "
            "or lower the learning rate."
        )
    return cost
