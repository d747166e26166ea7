"""Train a `LogisticRegression` by minibatch gradient descent with early stopping, and use it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import SharedVariable

from .files import InputError, load_model, save_model
from .logistic_regression import LogisticRegression
from .seg_loader import DataSet, SegLoader
from .support.data_checks import (
    check_same_columns,
    checked_examples,
    checked_pair,
    column_names,
    three_pairs,
)

PATIENCE = 5000  # early stopping waits for at least this many minibatches
PATIENCE_INCREASE = 2  # after a real improvement at step n, go on until step 2 * n at least
IMPROVEMENT_THRESHOLD = 0.995  # an error below this fraction of the best is a real improvement

Bounds = NDArray[np.int64]  # minibatch i of a data set is its rows bounds[i] to bounds[i + 1]


class Result(NamedTuple):
    """How long training ran, and the errors of the saved model, as fractions."""

    epochs: int
    validation_error: float
    test_error: float


@dataclass
class LrSegEngine:
    """Trains a classifier on the three data sets that `loader.load_data(dataset)` returns."""

    learning_rate: float = 0.13
    n_epochs: int = 1000
    batch_size: int = 1
    dataset: Any = None  # passed to the loader
    loader: SegLoader = field(default_factory=SegLoader)
    model_path: str | Path | None = "best_model.pkl"  # None saves nothing
    every_row: bool = False  # use all rows, even those that do not fill a minibatch
    judge_by_cost: bool = False  # compare models by validation cost, which suits small data
    verbose: bool = True

    def train(self, datasets: Any = None) -> Result:
        """Train a new classifier, and save it whenever it validates better than before.

        A caller that has already run the loader can pass its result as `datasets`.
        """
        self._check_settings()
        if datasets is None:
            datasets = self.loader.load_data(self.dataset)
        datasets = _shared_sets(datasets)
        bounds = self._batch_bounds(datasets)
        self._build(datasets, bounds)
        return self._train_with_early_stopping(*bounds)

    def run(self, data: ArrayLike) -> NDArray[np.int64]:
        """Label the rows of `data`, with the classifier in `model_path` or the one last trained."""
        if not self.model_path and not hasattr(self, "classifier"):
            raise InputError("There is no classifier yet. Call train(), or give a model_path.")
        classifier = load_model(self.model_path) if self.model_path else self.classifier
        if not hasattr(classifier, "y_pred"):
            raise InputError(f"{self.model_path} holds no classifier. Train one to get it.")
        self.predict_model = theano.function(
            [classifier.input], classifier.y_pred, name="predict_model", allow_input_downcast=True
        )
        check_same_columns(column_names(data), getattr(classifier, "columns", None))
        rows, n_in = checked_examples(data, classifier.input.dtype), len(classifier.W.get_value())
        if rows.shape[1] != n_in:
            raise InputError(f"The model takes rows of {n_in} numbers, not shape {rows.shape}.")
        labels: NDArray[np.int64] = self.predict_model(rows)
        self._say(str(labels))
        return labels

    def _check_settings(self) -> None:
        if not all(isinstance(n, Integral) and n >= 1 for n in (self.batch_size, self.n_epochs)):
            raise InputError(
                "The batch size and the number of epochs must be integers of at least 1, "
                f"not {self.batch_size!r} and {self.n_epochs!r}."
            )
        if isinstance(self.learning_rate, Real) and not 0 <= self.learning_rate < math.inf:
            raise InputError(f"The learning rate is {self.learning_rate}. Use a positive number.")

    def _build(self, datasets: list[DataSet], bounds: list[Bounds]) -> None:
        """Build the graph, and compile a function of the minibatch index for each data set."""
        n_in = datasets[0][0].get_value(borrow=True).shape[1]
        n_out = 1 + max(int(labels.max().eval()) for _, labels in datasets)

        index = T.lscalar("index")
        x = T.matrix("x")  # one example in each row
        y = T.ivector("y")  # the label of each
        self.classifier = classifier = LogisticRegression(x, n_in, n_out)
        classifier.columns = _columns(datasets[0])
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
        """The row at which each minibatch starts, followed by the row at which the last one ends.

        The rows after the last full minibatch are dropped. With `every_row`, all rows are used, and
        the sizes of the minibatches differ by at most one.
        """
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


def _shared_sets(datasets: Any) -> list[DataSet]:
    """Check what a loader gave, and put it in shared variables if the loader has not."""
    sets = []
    for x, y in three_pairs(datasets):
        is_shared = isinstance(x, SharedVariable) and isinstance(y, theano.Variable)
        if is_shared and (x.dtype, y.dtype, y.ndim) == (theano.config.floatX, "int32", 1):
            checked_pair(_value(x), _value(y))
            sets.append((x, y))
        else:
            sets.append(SegLoader().shared_dataset((_value(x), _value(y))))
        check_same_columns(_columns(sets[-1]), _columns(sets[0]))
    widths = [_value(x).shape[1] for x, _ in sets]
    if len(set(widths)) > 1:
        raise InputError(
            f"The training, validation and test sets have {widths} columns. They need the same."
        )
    return sets


def _value(data: Any) -> Any:
    if isinstance(data, SharedVariable):
        return data.get_value(borrow=True)
    return data.eval() if isinstance(data, theano.Variable) else data


def _columns(data_set: DataSet) -> list[str] | None:
    return getattr(data_set[0].tag, "columns", None)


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
