"""Run beside a copy of `graph/` and `transforms/` alone. Expected values come from mathematics."""

import sys

import numpy as np
from numpy.testing import assert_allclose

from minitheano import graph as T
from minitheano.graph.traverse import topological_order
from minitheano.transforms import Lop, Rewriter, Rop, checkpoint, recomputed, vmap

x, v = T.vector("x"), T.vector("v")
X, V = np.array([1.0, 2.0]), np.array([3.0, -1.0])


def log_of_exp(node, match):
    if node.op is T.log and (inner := match.made_by(node.inputs[0], T.exp)):
        return inner.inputs[0]
    return None


(simpler,) = Rewriter({"log_of_exp": log_of_exp}).rewrite([T.log(T.exp(x)) + T.log(T.exp(x))])
assert simpler.owner.inputs == (x, x)
(merged,) = Rewriter({}).rewrite([T.tanh(2 * x) + T.tanh(2 * x)])
assert [node.op.name for node in topological_order([merged])] == ["mul", "tanh", "add"]

y = x**2
assert_allclose(T.function([x, v], Lop([y, y], [x], [v, v]))(X, V), [4 * X * V])
assert_allclose(T.function([x, v], Rop([y.sum()], [x], [v]))(X, V), [2 * X @ V])
cost = x[0] ** 2 * x[1]
hessian = np.array([[2 * X[1], 2 * X[0]], [2 * X[0], 0]])
assert_allclose(T.function([x, v], Rop([T.grad(cost, x)], [x], [v]))(X, V), [hessian @ V])

xs, ys, W = T.matrix("xs"), T.ivector("ys"), T.shared(np.arange(6.0).reshape(2, 3) / 5, "W")
XS, YS = np.array([X, V, X * V]), np.array([2, 0, 2], "int32")
per_example = vmap(lambda x, y: T.grad(-T.log(T.softmax(x @ W)[y]), W))(xs, ys)
scores = np.exp(XS @ W.get_value())
errors = scores / scores.sum(axis=1, keepdims=True) - np.eye(3)[YS]
assert_allclose(T.function([xs, ys], per_example)(XS, YS), XS[:, :, None] * errors[:, None, :])
inner_products = vmap(lambda a: vmap(lambda b, c: (W.T @ a).mean() + b @ c)(xs, xs))(xs)
want = (XS @ W.get_value()).mean(axis=1)[:, None] + (XS**2).sum(axis=1)
assert_allclose(T.function([xs], inner_products)(XS), want)

block = checkpoint(lambda h: T.tanh(T.tanh(h)))
(slope,) = recomputed([T.grad(block(block(x)).sum(), x)])
layers = [X]
for _ in range(4):
    layers.append(np.tanh(layers[-1]))
assert_allclose(T.function([x], slope)(X), np.prod([1 - h**2 for h in layers[1:]], axis=0))
(merged,) = Rewriter({}).rewrite([slope])
assert sum(node.op is T.tanh for node in topological_order([merged])) == 2 * 4

ours = {name.split(".")[1] for name in sys.modules if name.startswith("minitheano.")}
assert ours == {"graph", "transforms"}
print("all well")
