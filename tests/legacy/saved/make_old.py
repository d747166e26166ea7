"""Write `version_0.7.zip`. Run it as `make.py` is run, but with Theano 0.7 in Python 2.7.

That version kept a pool's size in the op, an axis among the inputs, and a function as keywords.
"""

import pickle
import zipfile

import numpy as np
import theano
import theano.tensor as T
from theano.tensor.shared_randomstreams import RandomStreams
from theano.tensor.signal.downsample import max_pool_2d

theano.config.optimizer = "None"
rng = np.random.RandomState(0)
x, K, value = T.tensor4("x"), theano.shared(rng.randn(2, 1, 2, 2), "K"), rng.rand(1, 1, 5, 5)
maps = max_pool_2d(T.nnet.conv2d(x + RandomStreams(0).normal(x.shape), K), (2, 2), True)
cost = T.tanh(maps).max(1).sum()
f = theano.function([x], cost, updates=[(K, K - 0.1 * T.grad(cost, K))])
stored = pickle.dumps([f, value], 2)
with zipfile.ZipFile("version_0.7.zip", "w", zipfile.ZIP_DEFLATED) as out:
    out.writestr("function", stored + pickle.dumps([f(value), f(value)], 2))
