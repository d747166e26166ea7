"""A distinct, printable name for each variable that a tool shows.

A user's variables may have no name, or the same name twice, or a name with a line break in it.
"""

import re
from collections import Counter
from collections.abc import Iterable

from minitheano.graph.variables import Constant, SharedVariable, Variable

LONGEST_NAME = 40  # characters; a longer name is cut
GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
)
# A name that is typeset as mathematics, such as x, W1, y_hat or theta_bar_old. Its three groups are
# a letter, an accent and a subscript. The last two may be empty.
MATHEMATICAL = re.compile(rf"({GREEK}|[A-Za-z])(?:_(hat|bar|tilde))?(?:_(?=\w)|(?=[0-9]*\Z))(\w*)")


def printable(text: str) -> str:
    """`text` with each control character spelled out, as Python's repr would spell it."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(name: object) -> str:
    text = printable(str(name))
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def role_of(variable: Variable) -> str:
    """Where the variable's value comes from: "operation", "shared", "constant" or "input"."""
    if variable.owner:
        return "operation"
    if isinstance(variable, SharedVariable):
        return "shared"
    return "constant" if isinstance(variable, Constant) else "input"


class Names(dict[Variable, str]):
    """A dict that names each variable when it is first looked up.

    A second `W` is `W_2`, and unnamed results are `v1`, `v2` and so on. A made-up name never
    clashes with the name of any of `variables`. If `outer` has the names of an enclosing graph, the
    numbering continues from there: after its `v3` comes `v4`.
    """

    def __init__(self, variables: Iterable[Variable], outer: "Names | None" = None) -> None:
        self._taken = {shortened(variable.name) for variable in variables if variable.name}
        self._unclaimed = set(self._taken)
        self._counts: Counter[str] = Counter() if outer is None else outer._counts

    def __missing__(self, variable: Variable) -> str:
        if variable.name:
            name = shortened(variable.name)
            name = name if name in self._unclaimed else self.fresh(name)
            self._unclaimed.discard(name)
        else:
            name = self.fresh("v" if variable.owner else role_of(variable), numbered=True)
        self[variable] = name
        return name

    def number_namesakes(self, variables: Iterable[Variable]) -> None:
        """Call two inputs with the same name input1 and input2, so that they can be told apart."""
        inputs = [v for v in variables if v.name and role_of(v) == "input"]
        uses = Counter(variable.name for variable in inputs)
        self.update({v: self.fresh("input", numbered=True) for v in inputs if uses[v.name] > 1})

    def fresh(self, stem: str, numbered: bool = False) -> str:
        """A made-up name: `stem` itself, or with a number if it is `numbered` or taken."""
        while True:
            self._counts[stem] += 1
            count = self._counts[stem]
            name = f"{stem}{count}" if numbered else f"{stem}_{count}" if count > 1 else stem
            if name not in self._taken:
                self._taken.add(name)
                return name
