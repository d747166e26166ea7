"""`y.owner.op.name = "mine"`: Theano lets a program label an op, for its pictures and messages.

Libraries also hang notes of their own on an op, as in `T.tanh.params = []`.

Our ops are frozen, because tables and pickles know them by their content, and one object such as
`exp` serves every graph. So a labelled op keeps a copy of itself as it was built, and goes on being
compared, hashed and stored as that.
"""

from dataclasses import FrozenInstanceError
from functools import cache
from typing import Any

from minitheano.graph.op import Op

_plain_eq, _plain_hash = Op.__eq__, Op.__hash__


def as_built(op: Any) -> Any:
    """`op`, without any name or note that it has been given since."""
    return vars(op).get("as_built", op) if isinstance(op, Op) else op


@cache
def allow_renaming(kind: Any) -> None:
    """Let the ops of this class take a new name or a note, and still refuse any other change."""
    if not hasattr(kind, "__dataclass_fields__"):
        return
    refuse = kind.__setattr__

    def set_attribute(op: Op, attribute: str, value: Any) -> None:
        try:
            refuse(op, attribute, value)
        except FrozenInstanceError:
            if attribute != "name" and hasattr(as_built(op), attribute):
                raise
            _label(op, attribute, str(value) if attribute == "name" else value)

    kind.__setattr__ = set_attribute


def _label(op: Op, attribute: str, value: Any) -> None:
    original = object.__new__(type(op))
    vars(original).update(vars(as_built(op)))
    vars(op).update({attribute: value}, as_built=original)
    # Ops are compared very often, so only a program that labels one pays for this.
    Op.__eq__ = lambda a, b: _plain_eq(as_built(a), as_built(b))  # type: ignore[method-assign]
    Op.__hash__ = lambda a: _plain_hash(as_built(a))  # type: ignore[method-assign,assignment]
