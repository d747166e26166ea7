"""Advice that `minitheano run` prints after the traceback of an old script.

Old scripts fail for a few usual reasons: NumPy has become stricter, the script is Python 2 but ran
as Python 3, or it needs a part of Theano that minitheano lacks. We recognise these by the words of
the error's message.
"""

import os
import re
import sys
import traceback
from pathlib import Path

from .python2.detect import OLD_BUILTINS, OLD_MODULES, is_python_3, is_users
from .python2.importing import is_python_2_program

# A regular expression for an error's message, and the edit that helps.
EDITS = {
    "inhomogeneous shape": "NumPy made an array of objects from rows of unequal lengths. "
    "Give the array `dtype=object`.",
    r"float\d*' object cannot be interpreted as|slice indices must|single integer, got '\d+\.": ""
    "NumPy took a float for an index or a length until version 1.12. Put `int(...)` around it.",
    "only integers, slices": "NumPy took a float as an index until version 1.12, and a list of "
    "slices until 1.23. Put `int(...)` around the float, or `tuple(...)` around the list.",
    "Cannot cast ufunc .* with casting rule 'same_kind'": "NumPy rounded the result of `x *= y` "
    "to the type of x until version 1.10. Write `x[...] = x * y`.",
    "Python integer .* out of bounds for": "NumPy widened a small integer type to fit until "
    "version 2. Convert the value first, with `int(...)` or `.astype(int)`.",
    "only 0-dimensional arrays can be converted": "NumPy took an array of one entry for a "
    "number. Add `.item()` to it.",
    "unexpected keyword argument 'normed'": "Histograms now call it `density`. Rename it.",
    r"""between bytes and|a bytes|concat str|must be bytes|['"](numpy\.)?bytes_?['"]""": ""
    "Python 2 had one type for text and bytes. Put `str(...)` around a library's bytes.",
    "overflow encountered in scalar": "The result is too large for its NumPy type. Convert an "
    "operand first, with `int(...)` or `float(...)`.",
    r"bad escape \\[a-zA-Z]": "`re` let an unknown escape pass until Python 3.7. Drop the "
    "backslash in a pattern, or double it in a replacement.",
}
# The messages that Python 3 gives when it meets Python 2's names, or its idioms for lists.
OLD_WORDS = (
    rf"'({'|'.join(OLD_BUILTINS)}|{OLD_MODULES.pattern})'|Missing parentheses in call"
    r"|'(iter(items|keys|values)|has_key|next|maxint|i(zip|map|filter)\w*|maketrans|letters)'"
    r"|'(url(retrieve|open)|o?dict_(keys|values|items)|map|zip|filter|range)'|print\(<message>"
)
# The messages that follow from Python 2's `/`, None and strings. A mistake in a Python 3 program
# can give these too, so the hint is more careful.
DOUBTFUL_WORDS = r"\binteger|non-int|not supported between|bytes|'decode'|codec|StopIteration"


def hint_for(error: BaseException) -> str | None:
    """The advice to print after the traceback of `error`. It is None or "" if there is none."""
    if hint := _lacking_name(error):
        return hint
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    message = f"{error} {error.__cause__}"
    is_old = re.search(OLD_WORDS, message)
    real = [(Path(name), line) for name, line in places if os.path.isfile(name)]
    if not (own := [place for place in real if is_users(place[0])]):
        return None
    if is_old and own[-1] != real[-1]:
        return (
            f"{real[-1][0]} looks like Python 2, but is installed. "
            "Put its package beside the script."
        )
    file, line = own[-1]
    place = f"{file}, line {line}"
    hints = [f"{place}: {edit}" for words, edit in EDITS.items() if re.search(words, message)][:1]
    if not is_python_2_program():
        command = "minitheano run --python2 SCRIPT"
        if is_old:
            hints.append(f"{place} looks like Python 2. Try: {command}")
        elif re.search(DOUBTFUL_WORDS, message) and not is_python_3(file):
            hints.append(f"The program ran as Python 3. If it is Python 2, try: {command}")
    return "\n  ".join(hints)


def _lacking_name(error: BaseException) -> str | None:
    """The hint for a name or a module of Theano's that minitheano does not have."""
    match error:
        case ModuleNotFoundError(name=str(path)):
            owner, _, name = path.rpartition(".")
        case ImportError(name=str(owner)) if found := re.search(r"import name '(\w+)", str(error)):
            name = found[1]
        case AttributeError(name=str(name)) if str(error).split(" has no ")[0] in sys.modules:
            owner = str(error).split()[0]  # as in "minitheano.tensor has no 'tanhh'"
        case _:
            return None
    owner = owner.removeprefix("mini")
    if owner.partition(".")[0] != "theano":
        return None
    from minitheano.messages.missing import missing_name  # the script has imported minitheano

    problem = missing_name(owner, name, dir(sys.modules.get(f"mini{owner}")))
    return f"{problem}\n  docs/theano.md lists what is supported, and what is absent."
