"""Names in generated code. A user's text gets there only as an `identifier`, so it never runs."""

import builtins
import keyword
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from .variables import Constant, Variable


def identifier(text: object) -> str:
    """`text` as a name for Python: "learning rate (new)" becomes "learning_rate_new"."""
    normal = unicodedata.normalize("NFKC", str(text))  # the form in which Python compares names
    kept = "".join(c if c.isalnum() and f"v{c}".isidentifier() else " " for c in normal)
    name = "_".join(kept.split())[:40]
    return name if name.isidentifier() else f"v{name}"


class Names:
    """Gives each variable and each helper function a name of its own."""

    def __init__(self) -> None:
        self.objects: dict[str, Any] = {}  # the constants and helpers that the code needs, by name
        self.chosen: dict[Any, str] = {}
        self.taken = {"np", *keyword.kwlist, *dir(builtins)}
        self.counts: Counter[str] = Counter()

    def fresh(self, hint: object, numbered: bool = False) -> str:
        """A name that is not taken yet: w, w2, w3 and so on, or if `numbered`, add1, add2, add3."""
        name = stem = identifier(hint)
        while name in self.taken or (numbered and name == stem):
            self.counts[stem] += 1
            number = self.counts[stem] if numbered else self.counts[stem] + 1
            name = f"{stem}_v{number}" if stem[-1].isdigit() else f"{stem}{number}"
        self.taken.add(name)
        return name

    def of(self, variable: Variable) -> str:
        """The user's name for `variable` if it has one, or else one that tells what it is."""
        if variable not in self.chosen:
            if isinstance(variable, Constant):
                digits = f"{variable.data:g}".replace("-", "minus ") if variable.ndim == 0 else ""
                self.chosen[variable] = self.fresh(variable.name or f"const {digits}")
                self.objects[self.chosen[variable]] = variable.data[()]
            else:
                kind = variable.owner.op.name if variable.owner else "arg"
                self.chosen[variable] = self.fresh(variable.name or kind, not variable.name)
        return self.chosen[variable]

    def refer(self, function: Any, hint: str) -> str:
        """A name under which the code can call `function`."""
        own_name = getattr(function, "__name__", "")
        if vars(np).get(own_name) is function:
            return f"np.{own_name}"
        if function not in self.chosen:
            self.chosen[function] = self.fresh(hint)
            self.objects[self.chosen[function]] = function
        return self.chosen[function]
