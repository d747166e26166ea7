"""Multi-class logistic regression: P(y | x) = softmax(x W + b)."""

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import Variable


class LogisticRegression:
    """A linear classifier for `input`, a symbolic matrix with one example in each row."""

    columns: list[str] | None = None  # the column names, if it was trained on a pandas frame

    def __init__(self, input: Variable, n_in: int, n_out: int) -> None:
        floatX = theano.config.floatX
        self.W = theano.shared(np.zeros((n_in, n_out), dtype=floatX), name="W", borrow=True)
        self.b = theano.shared(np.zeros(n_out, dtype=floatX), name="b", borrow=True)
        self.params = [self.W, self.b]
        self.input = input

        self.p_y_given_x = T.nnet.softmax(T.dot(input, self.W) + self.b)
        self.y_pred = T.argmax(self.p_y_given_x, axis=1)
        self.p_y_given_x.name, self.y_pred.name = "p_y_given_x", "y_pred"

    def negative_log_likelihood(self, y: Variable) -> Variable:
        """The mean of -log P(right label). The index picks column y[i] from each row i."""
        return -T.mean(T.log(self.p_y_given_x)[T.arange(y.shape[0]), y])

    def errors(self, y: Variable) -> Variable:
        """The fraction of the examples that get the wrong label."""
        if y.ndim != self.y_pred.ndim:
            raise TypeError(f"y must hold one label per example, but it is {y.type}.")
        if "int" not in y.dtype:
            raise NotImplementedError(f"The labels y must be integers, but they are {y.dtype}.")
        return T.mean(T.neq(self.y_pred, y))
