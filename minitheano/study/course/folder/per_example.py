"""Per-example gradients: which way each example, by itself, would pull the weights."""

from graph import grad
from transforms import vmap


def per_example_gradients(loss, w, xs, ys):
    """A variable whose row k is the gradient of the scalar `loss(xs[k], ys[k])` by `w`."""
    return vmap(lambda x, y: grad(loss(x, y), w))(xs, ys)
