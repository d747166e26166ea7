"""A line or two on the usual reasons for which an old script fails, to follow its traceback."""

import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from minitheano.legacy.python2.detect import OLD_BUILTINS, OLD_MODULES, is_python_3, is_users
from minitheano.legacy.python2.importing import VARIABLE
from minitheano.messages.missing import missing_name

# Words of an error's message, and the edit that helps.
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
    "between bytes and|a bytes|concat str|must be bytes|bytes_?' and|and '\\S*bytes": ""
    "Python 2 had one type for text and bytes. Put `str(...)` around a library's bytes.",
    "overflow encountered in scalar": "The result is too large for its NumPy type. Convert an "
    "operand first, with `int(...)` or `float(...)`.",
    r"bad escape \\[a-zA-Z]": "`re` let an unknown escape pass until Python 3.7. Drop the "
    "backslash in a pattern, or double it in a replacement.",
}
# Words of the errors that Python 3 gives for Python 2's names and lists.
OLD_WORDS = (
    rf"'({'|'.join(OLD_BUILTINS)}|{OLD_MODULES.pattern})'|Missing parentheses in call"
    r"|'(iter(items|keys|values)|has_key|next|maxint|i(zip|map|filter)\w*|maketrans|letters)'"
    r"|'(url(retrieve|open)|o?dict_(keys|values|items)|map|zip|filter|range)'|print\(<message>"
)
# The same for its `/`, None and strings. These are also common mistakes in Python 3.
DOUBTFUL_WORDS = r"\binteger|non-int|not supported between|bytes|'decode'|codec|StopIteration"


def hint_for(error: BaseException) -> str | None:
    if hint := _lacking_name(error):
        return hint
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    places = [(file, line) for file, line in places if Path(file).is_file()]
    own = [(Path(file), line) for file, line in places if is_users(Path(file))]
    if not own:
        return None
    file, line = own[-1]
    message = f"{error} {error.__cause__}"
    is_old = re.search(OLD_WORDS, message)
    if is_old and not is_users(Path(last := places[-1][0])):
        return f"{last} looks like Python 2, but is installed. Put its package beside the script."
    edits = [edit for words, edit in EDITS.items() if re.search(words, message)]
    hints = [f"{file}, line {line}: {edit}" for edit in edits[:1]]
    if os.environ.get(VARIABLE) not in ("2", "found"):
        command = "minitheano run --python2 SCRIPT"
        if is_old:
            hints.append(f"{file}, line {line} looks like Python 2. Try: {command}")
        elif re.search(DOUBTFUL_WORDS, message) and not is_python_3(file):
            hints.append(f"The program ran as Python 3. If it is Python 2, try: {command}")
    return "\n  ".join(hints)


def _lacking_name(error: BaseException) -> str | None:
    if isinstance(error, ModuleNotFoundError):
        owner, _, name = (error.name or "").rpartition(".")
        owner = owner.replace("theano", "minitheano", 1) if owner.startswith("theano") else owner
    elif isinstance(error, ImportError):
        found = re.match(r"cannot import name '(\w+)'", str(error))
        owner, name = error.name or "", found[1] if found else ""
    elif isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        owner, name = error.obj.__name__, error.name or ""
    else:
        return None
    if owner.partition(".")[0] != "minitheano" or not name:
        return None
    problem = missing_name(owner.removeprefix("mini"), name, dir(sys.modules.get(owner)))
    return f"{problem}\n  docs/theano.md lists what is supported, and what is absent."
