# A multilayer perceptron
import numpy as np

import minitheano as theano
import minitheano.tensor as T

rng = np.random.default_rng(1)
X, y = T.dmatrix("X"), T.dvector("y")
W = theano.shared(rng.normal(size=(2, 4)), "W")
b = theano.shared(np.zeros(4), "b")
v = theano.shared(rng.normal(size=4), "v")
c = theano.shared(0.0, "c")

H = T.tanh(T.dot(X, W) + b)
p = T.nnet.sigmoid(T.dot(H, v) + c)
cost = T.nnet.binary_crossentropy(p, y).mean()

# No straight line parts a disc from its surroundings.
points = rng.uniform(-2, 2, size=(120, 2))
values = {X: points, y: (points**2).sum(axis=1) < 2}

rate = theano.shared(1.0, "rate")
weights = W, b, v, c
updates = {u: u - rate * T.grad(cost, u) for u in weights}
prediction = p

print("cost =", cost.eval(values).round(4))
