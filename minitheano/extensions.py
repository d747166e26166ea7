"""The one place where the full library is attached to the small one in `graph/`.

It fills the seams that `graph/seams.py` declares, and gives variables their further methods.
Importing `minitheano` runs this before anything else can build a graph.
"""

from minitheano import methods, pickling, previews
from minitheano.compiler.names import pass_on_suggestion
from minitheano.graph import seams
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.faults import check_statically
from minitheano.messages.origin import current_origin
from minitheano.messages.purpose import Purpose, collect, purpose
from minitheano.ops.help import PerInstance, op_doc, op_signature, type_doc
from minitheano.ops.leaves.constants import make_variable
from minitheano.ops.renaming import allow_renaming
from minitheano.ops.shapes.broadcasting import broadcasting_like
from minitheano.ops.sparse.seams import apply_to_any, check_sparsity
from minitheano.ops.traits import TrustedElementwise
from minitheano.settings import config


def _on_copy(old: Variable, new: Variable) -> None:
    # Gradients were built for the old broadcasting, so no new axis may start to stretch.
    new.type = broadcasting_like(new.type, old.type)
    if "tag" in vars(old):
        notes = dict(vars(old.tag))
        # As in Theano, a clone keeps the old test value, but only if no new one could be computed.
        if purpose.get() is not Purpose.CLONE or hasattr(new.tag, "test_value"):
            notes.pop("test_value", None)
        vars(new.tag).update(notes)


def _attach(members: type, to: type) -> None:
    for name, member in vars(members).items():
        if callable(member) or not name.startswith("__"):
            setattr(to, name, member)


seams.default_float = lambda: config.floatX
seams.origin = current_origin
seams.on_new_node += [check_sparsity, check_statically, collect, previews.compute_test_values]
seams.on_new_node += [lambda node: allow_renaming(type(node.op))]  # type: ignore[arg-type]
for ready_made in (Elementwise, TrustedElementwise):  # `T.tanh` is at hand before any node is
    allow_renaming(ready_made)
seams.on_copy += [_on_copy, pass_on_suggestion]
seams.make_variable = make_variable
seams.apply_elementwise = apply_to_any

_attach(methods.Methods, to=Variable)
_attach(methods.ConstantMethods, to=Constant)
_attach(methods.SharedMethods, to=SharedVariable)
_attach(methods.TypeMethods, to=TensorType)
_attach(methods.NodeMethods, to=Apply)
Op.__reduce_ex__ = pickling.store_op  # type: ignore[assignment,method-assign]

# `help(T.tanh)` and `help(T.dmatrix)` tell about that very function, and not about its class.
for kind, doc in [(Elementwise, op_doc), (TrustedElementwise, op_doc), (TensorType, type_doc)]:
    kind.__doc__ = PerInstance(doc, kind.__doc__)  # type: ignore[assignment,arg-type]
Elementwise.__signature__ = PerInstance(op_signature)  # type: ignore[attr-defined]
