"""A line or two on the usual reasons for which an old script fails, to follow its traceback."""

import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from minitheano.legacy.python2.detect import is_users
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
    r"bad escape \\[a-zA-Z]": "`re` let an unknown escape pass until Python 3.7. Drop the "
    "backslash in a pattern, or double it in a replacement.",
}
OLD_WORDS = (
    r"\b(xrange|unicode|basestring|raw_input|execfile|unichr|iter(items|keys|values)|has_key"
    r"|cPickle|c?StringIO|urllib2|ConfigParser|copy_reg)'|Missing parentheses in call"
    r"|'(dict_keys|dict_values|dict_items|map|zip|filter|range)' object"
)


def hint_for(error: BaseException) -> str | None:
    if hint := _lacking_name(error):
        return hint
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    places = [(file, line) for file, line in places if Path(file).is_file()]
    own = [f"{file}, line {line}" for file, line in places if is_users(Path(file))]
    if not own:
        return None
    if re.search(OLD_WORDS, str(error)):
        file = places[-1][0]
        if not is_users(Path(file)):
            return (
                f"{file} looks like Python 2, but is installed. Put its package beside the script."
            )
        if os.environ.get(VARIABLE) not in ("2", "found"):
            return f"{own[-1]} looks like Python 2. Try: minitheano run --python2 SCRIPT"
    message = f"{error} {error.__cause__}"
    edits = [edit for words, edit in EDITS.items() if re.search(words, message)]
    return f"{own[-1]}: {edits[0]}" if edits else None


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
