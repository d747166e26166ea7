import numpy as np

from minitheano.loops.ifelse import ifelse
from tests.ops.cases import elementwise

CASES = {
    "ifelse": elementwise(
        lambda x, y: ifelse(x.sum() > 0, x * y, x + y),
        lambda x, y: np.where(x.sum() > 0, x * y, x + y),
        (-2, 2),
        (-2, 2),
    )
}
