# Logistic regression
import numpy as np

import minitheano as theano
import minitheano.tensor as T

X, y = T.dmatrix("X"), T.dvector("y")
w = theano.shared(np.array([-1.0, 0.5]), "w")
b = theano.shared(0.0, "b")

p = T.nnet.sigmoid(T.dot(X, w) + b)
cost = T.nnet.binary_crossentropy(p, y).mean()

# Two clouds of points.
rng = np.random.default_rng(0)
labels = np.arange(80) % 2
points = rng.normal(size=(80, 2)) + 2 * labels[:, None]
values = {X: points, y: labels}

# Train applies `updates`, and plots `prediction`.
rate = theano.shared(0.1, "rate")
updates = {v: v - rate * T.grad(cost, v) for v in (w, b)}
prediction = p

print("cost =", cost.eval(values).round(4))
