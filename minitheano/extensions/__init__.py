"""Attach the full library to the small one in `graph/`. This is the only place that does so.

`graph/seams.py` declares a few *seams*: names that other code may set in order to extend the small
library. This file sets them, and changes nothing else in `graph/`. Importing `minitheano` runs it
before any graph can be built. The files of this folder hold what is attached:

    variables.py, shared.py    subclasses of the variables, with Theano's operators
    methods.py                 their further methods, such as `x.reshape`
    numpy_calls.py             what `np.exp(x)` does when x is a variable
    node.py                    a node that knows the user's line, and is checked as it is built
    previews.py                test values, which such a node can compute as it is built
"""

from minitheano.extensions import node, shared, variables
from minitheano.graph import seams
from minitheano.graph.node import Apply
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.help import document_ops
from minitheano.ops.leaves import types
from minitheano.ops.random.state import RandomStateVariable
from minitheano.ops.shapes.subscripts import selected_shape
from minitheano.ops.sparse.seams import apply_to_any
from minitheano.ops.sparse.variables import SparseSharedVariable, SparseVariable
from minitheano.settings import config

seams.subclasses.update(
    {
        Apply: node.Apply,
        TensorType: types.TensorType,
        Variable: variables.TensorVariable,
        Constant: variables.TensorConstant,
        SparseVariable: variables.SparseTensorVariable,
        SharedVariable: shared.TensorSharedVariable,
        RandomStateVariable: shared.RandomStateSharedVariable,
        SparseSharedVariable: shared.SparseTensorSharedVariable,
    }
)
seams.default_float = lambda: config.floatX
seams.make_variable = variables.make_variable
seams.apply_elementwise = apply_to_any
seams.selected_shape = selected_shape

document_ops()
