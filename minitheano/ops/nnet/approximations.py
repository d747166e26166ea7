"""Cheaper stand-ins for the softmax and the sigmoid."""

from minitheano.graph.arithmetic import switch
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.elementwise.identities import as_labels
from minitheano.ops.linalg.products import batched_dot, dot
from minitheano.ops.nnet.activations import softmax
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.lengths import widened
from minitheano.ops.shapes.reshaping import reshape


def h_softmax(
    x: Operand,
    batch_size: Operand,
    n_outputs: Operand,
    n_classes: Operand,
    n_outputs_per_class: Operand,
    W1: Operand,
    b1: Operand,
    W2: Operand,
    b2: Operand,
    target: Operand = None,
) -> Variable:
    """A softmax in two levels: P(output) = P(its class) P(output | its class).

    The first is softmax(x W1 + b1), and the second is softmax(x W2[class] + b2[class]). With a
    `target` for each row of x, only its class is computed, and only its probability is given.

    >>> weights = np.zeros((1, 2)), np.zeros(2), np.zeros((2, 1, 2)), np.zeros((2, 2))
    >>> T.nnet.h_softmax([[1.0]], 1, 4, 2, 2, *weights, target=[3]).eval()
    array([0.25])
    """
    of_class = softmax(dot(x, W1) + b1)
    if target is None:
        within = softmax(reshape(dot(x, W2) + b2, [-1, n_outputs_per_class]))
        joint = of_class[:, :, None] * reshape(within, [batch_size, n_classes, -1])
        return joint.flatten(2)[:, :n_outputs]
    classes, places = divmod(widened(as_labels(target)).flatten(), widened(n_outputs_per_class))
    within = softmax(batched_dot(x, as_variable(W2)[classes]) + as_variable(b2)[classes])
    rows = arange(batch_size)
    return of_class[rows, classes] * within[rows, places]


def ultra_fast_sigmoid(x: Operand) -> Variable:
    """Theano's sigmoid without exp: (1 + tanh(x / 2)) / 2, with three simple pieces for the tanh.

    >>> T.nnet.ultra_fast_sigmoid(2.0).eval()
    array(0.875)
    """
    (x,) = promote([x], to_float=True)
    t = switch(x < 0, -x, x) / 2
    far = switch(t < 3, 0.935409070603099 + 0.0458812946797165 * (t - 1.7), 0.99505475368673)
    height = switch(t >= 1.7, far, 1.5 * t / (1 + t))
    return (1 + switch(x < 0, -height, height)) / 2
