"""Layers for the networks: each holds its `params`, and has an `output` built from its input."""

import math

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import SharedVariable
from minitheano.tensor.signal.pool import pool_2d


def random_weights(rng: np.random.RandomState, shape: tuple[int, ...], name: str) -> SharedVariable:
    """Random initial weights, after Glorot and Bengio.

    Their size is chosen so that signals neither grow nor fade from layer to layer. Zeros would not
    work, because units that start equal get equal gradients, and so stay equal.
    """
    connections = (shape[0] + shape[1]) * math.prod(shape[2:])  # into a unit, and out of one
    limit = math.sqrt(6 / connections)
    return theano.shared(rng.uniform(-limit, limit, shape).astype(theano.config.floatX), name)


def zeros(length: int, name: str) -> SharedVariable:
    """A shared vector of zeros, which is how a bias starts."""
    return theano.shared(np.zeros(length, theano.config.floatX), name)


class HiddenLayer:
    """tanh(input W + b), for a matrix with one example in each row."""

    def __init__(
        self, rng: np.random.RandomState, input: theano.Variable, n_in: int, n_out: int
    ) -> None:
        self.W, self.b = random_weights(rng, (n_in, n_out), "W"), zeros(n_out, "b")
        self.params = [self.W, self.b]
        self.output = T.tanh(T.dot(input, self.W) + self.b)


class ConvPoolLayer:
    """Slide `n_out` filters of 5 by 5 over the images, and keep the maximum of each 2 by 2 block.

    The axes of the input and the output are example, channel, row and column.
    """

    def __init__(
        self, rng: np.random.RandomState, input: theano.Variable, n_in: int, n_out: int
    ) -> None:
        self.W, self.b = random_weights(rng, (n_out, n_in, 5, 5), "W"), zeros(n_out, "b")
        self.params = [self.W, self.b]
        pooled = pool_2d(T.nnet.conv2d(input, self.W), (2, 2), ignore_border=True)
        self.output = T.tanh(pooled + self.b.dimshuffle("x", 0, "x", "x"))
