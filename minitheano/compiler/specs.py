"""How a function is called: `In` and `Out`, default values, and inputs by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.graph.variables import Variable


@dataclass(eq=False)
class In:
    """An input with options.

    `name` is the input's keyword in a call. With `autoname`, the default is the variable's name.
    `value` is the input's default value, and a call may then leave the input out. An `implicit`
    input cannot be passed at all, so it always has that value.

    A call converts its argument to the input's dtype if no precision is lost. With `allow_downcast`
    it converts in any case, and with `strict` it never does.

    In Theano, `borrow`, `mutable` and `shared` let a function overwrite the caller's array. Here no
    function does that, so they change nothing.

    >>> x, y = T.dscalars("x", "y")
    >>> theano.function([x, theano.In(y, value=10)], x + y)(1)
    array(11.)
    """

    variable: Variable
    name: str | None = None
    value: Any = None
    update: Any = None
    mutable: bool | None = None
    strict: bool = False
    allow_downcast: bool | None = None
    autoname: bool = True
    implicit: bool | None = None
    borrow: bool | None = None
    shared: bool = False

    def __post_init__(self) -> None:
        if self.implicit and self.value is None:
            raise TypeError(f"The input {self.variable} is implicit, so it needs a value.")
        if self.update is not None:
            raise NotImplementedError(
                f"{self.variable} cannot keep a state as an input. Make it a shared variable, "
                "and give it an entry in updates."
            )


def Param(
    variable: Variable,
    default: Any = None,
    name: str | None = None,
    mutable: bool = False,
    strict: bool = False,
    allow_downcast: bool | None = None,
    implicit: bool | None = None,
    borrow: bool | None = None,
) -> In:
    """The older spelling of `In`."""
    return In(
        variable, name, default, None, mutable, strict, allow_downcast, True, implicit, borrow
    )


@dataclass(eq=False)
class Out:
    """An output. In Theano, `borrow` lets the next call reuse its array. Here no call does that."""

    variable: Variable
    borrow: bool = False


def in_order(
    inputs: Sequence[In], arguments: Sequence[Any], named: dict[str, Any], function: str
) -> list[Any]:
    """One value per input, from the arguments of a call and the defaults."""
    labels = [spec.name or str(spec.variable) for spec in inputs]
    takes = f"{function} takes the inputs ({', '.join(labels)})"
    if len(arguments) > len(inputs):
        raise TypeError(f"{takes}, but was given {len(arguments)} values.")
    given = dict(enumerate(arguments))
    for name, value in named.items():
        matches = [k for k, spec in enumerate(inputs) if spec.name == name]
        if len(matches) != 1 or matches[0] in given:
            raise TypeError(f"{takes}. {name!r} is not the name of exactly one that is left.")
        given[matches[0]] = value
    missing = [labels[k] for k, spec in enumerate(inputs) if k not in given and spec.value is None]
    if missing:
        raise TypeError(f"{takes}. Missing required input: {', '.join(missing)}.")
    return [given.get(k, spec.value) for k, spec in enumerate(inputs)]
