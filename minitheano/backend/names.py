"""Names in generated code. A user's text gets there only through `identifier`."""

import builtins
import keyword
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from minitheano.backend.module import is_kernel
from minitheano.graph.describe import literal
from minitheano.graph.variables import Constant, SharedVariable, Variable

LONGEST_NAME = 40


def identifier(text: object) -> str:
    """`text`, reduced to letters, digits and single underscores, starting with a letter."""
    # Python takes two names as one if they have the same normal form.
    normal = unicodedata.normalize("NFKC", str(text))
    kept = "".join(c if c.isalnum() and f"v{c}".isidentifier() else " " for c in normal)
    name = "_".join(kept.split())[:LONGEST_NAME]
    return name if name.isidentifier() else f"v{name}"


class Names:
    """Gives each variable and object a name of its own, and collects the objects."""

    def __init__(self) -> None:
        self.objects: dict[str, Any] = {}  # what the code needs besides its arguments
        self._given: dict[Any, str] = {}
        self._taken = {"np", "math", *keyword.kwlist, *dir(builtins)}
        self._counts: Counter[str] = Counter()

    def fresh(self, hint: object, numbered: bool = False) -> str:
        name = stem = identifier(hint)
        while name in self._taken or (numbered and name == stem):
            self._counts[stem] += 1
            name = f"{stem}{'_' * stem[-1].isdigit()}{self._counts[stem] + (not numbered)}"
        self._taken.add(name)
        return name

    def of(self, variable: Variable) -> str:
        if variable not in self._given:
            numbered = not variable.name and not isinstance(variable, Constant)
            self._given[variable] = name = self.fresh(variable.name or _hint(variable), numbered)
            if isinstance(variable, Constant):
                self.objects[name] = variable.data[()]
        return self._given[variable]

    def prefer_arrays(self, operands: Sequence[Variable]) -> None:
        """Beside an array, a 0-d array is quicker than a scalar. Beside a scalar it is slower."""
        self.objects |= {self.of(v): v.data for v in operands if isinstance(v, Constant)}

    def refer(self, function: Any, hint: str) -> str:
        """A name under which the code can call `function`."""
        own_name = getattr(function, "__name__", "")
        if own_name and vars(np).get(own_name) is function:
            return f"np.{own_name}"
        if function not in self._given:
            self._given[function] = name = self.fresh(own_name if is_kernel(function) else hint)
            self.objects[name] = function
        return self._given[function]


def _hint(variable: Variable) -> str:
    if isinstance(variable, Constant):
        return "const " + (literal(variable) or "").replace("-", "minus ")
    if variable.owner:
        return variable.owner.op.name
    return "shared" if isinstance(variable, SharedVariable) else "arg"
