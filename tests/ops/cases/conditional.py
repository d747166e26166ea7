import numpy as np

from minitheano.control.branches import Unchanged, ifelse
from tests.ops.cases import elementwise

CASES = {
    "ifelse": elementwise(
        lambda x, y: ifelse(x.sum() > 0, x * y, x + y),
        lambda x, y: np.where(x.sum() > 0, x * y, x + y),
        (-2, 2),
        (-2, 2),
    ),
    "unchanged": elementwise(
        lambda x: x * Unchanged()(-x, -x) + Unchanged()(x, x + 1), lambda x: x, (-2, 2)
    ),
}
