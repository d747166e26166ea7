"""`y.owner.op.name = "mine"`: Theano lets a program label an op, for its pictures and messages.

Our ops are frozen, because tables and pickles know them by their content, and one object such as
`exp` serves every graph. So a renamed op keeps a copy of itself as it was built, and goes on being
compared, hashed and stored as that.
"""

from dataclasses import FrozenInstanceError
from functools import cache
from typing import Any

from minitheano.graph.op import Op

_plain_eq, _plain_hash = Op.__eq__, Op.__hash__


def as_built(op: Any) -> Any:
    """`op`, without any name that it has been given since."""
    return vars(op).get("as_built", op) if isinstance(op, Op) else op


@cache
def allow_renaming(kind: Any) -> None:
    """Let the ops of this class take a new name, and still refuse any other change."""
    if not hasattr(kind, "__dataclass_fields__"):
        return
    refuse = kind.__setattr__

    def set_attribute(op: Op, attribute: str, value: Any) -> None:
        try:
            refuse(op, attribute, value)
        except FrozenInstanceError:
            if attribute != "name":
                raise
            _rename(op, str(value))

    kind.__setattr__ = set_attribute


def _rename(op: Op, name: str) -> None:
    original = object.__new__(type(op))
    vars(original).update(vars(as_built(op)))
    vars(op).update(name=name, as_built=original)
    # Ops are compared very often, so only a program that renames one pays for this.
    Op.__eq__ = lambda a, b: _plain_eq(as_built(a), as_built(b))  # type: ignore[method-assign]
    Op.__hash__ = lambda a: _plain_hash(as_built(a))  # type: ignore[method-assign,assignment]
