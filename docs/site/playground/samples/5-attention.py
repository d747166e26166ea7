# One head of attention
import numpy as np

import minitheano as theano
import minitheano.tensor as T

rng = np.random.default_rng(0)
X, Y = T.dmatrices("X", "Y")  # a row per token
W_q = theano.shared(rng.normal(size=(3, 2)), "W_q")
W_k = theano.shared(rng.normal(size=(3, 2)), "W_k")
W_v = theano.shared(np.eye(3), "W_v")

Q, K, V = T.dot(X, W_q), T.dot(X, W_k), T.dot(X, W_v)
# Row i of A says how much token i reads each token.
A = T.nnet.softmax(T.dot(Q, K.T) / T.sqrt(2.0))
cost = ((T.dot(A, V) - Y) ** 2).mean()

# Each of three tokens should copy the next.
# Train, and then look at A in the picture.
values = {X: np.eye(3), Y: np.eye(3)[[1, 2, 0]]}
rate = theano.shared(2.0, "rate")
trained = W_q, W_k  # W_v stays fixed, so A must do it
updates = {W: W - rate * T.grad(cost, W) for W in trained}

print("cost =", cost.eval(values).round(4))
