"""A line or two on the usual reasons for which an old script fails, to follow its traceback."""

import re
import shlex
import sys
import traceback
from types import ModuleType

from minitheano.errors import missing_name

# What the line of a SyntaxError looks like if it is Python 2.
OLD_SYNTAX = re.compile(
    r"""\b(print|exec)\b\s*[\w"'\[{\\]  # print "text"
    | \bexcept\b[^:]*,\s*\w+\s*:      # except Error, e:
    | \braise\s+[\w.]+\s*,            # raise Error, "text"
    | \b0[0-7]*[1-7]\b | \b\d+[lL]\b  # 0755 and 10L
    | \bur["'] | `.+` | <>
    | \blambda\s*\( | \bdef\s+\w+\((.*,\s*)?\(  # tuple parameters
    """,
    re.VERBOSE,
)
OLD_NAMES = {"xrange", "unicode", "basestring", "long", "raw_input", "reduce", "execfile", "unichr"}
OLD_METHODS = {"iteritems", "iterkeys", "itervalues", "has_key"}
OLD_MODULES = {"cPickle", "cStringIO", "StringIO", "urllib2", "Queue", "ConfigParser", "copy_reg"}


def hint_for(error: BaseException) -> str | None:
    return _python_2(error) or _lacking_name(error)


def _python_2(error: BaseException) -> str | None:
    name = getattr(error, "name", None)
    if isinstance(error, SyntaxError):
        code = re.sub(r"""(["']).*?\1""", '""', error.text or "").partition("#")[0]
        is_old = isinstance(error, TabError) or bool(OLD_SYNTAX.search(code))
        file = error.filename
    elif frames := traceback.extract_tb(error.__traceback__):
        file, line = frames[-1].filename, frames[-1].line
        # Python 3.14 reads `except Error, e:` as two classes, and fails only on looking up `e`.
        is_old_except = (
            re.match(rf"except\b[^:]*,\s*{re.escape(str(name))}\s*:", line or "") is not None
        )
        is_old = (
            (isinstance(error, NameError) and (name in OLD_NAMES or is_old_except))
            or (isinstance(error, AttributeError) and name in OLD_METHODS)
            or (isinstance(error, ModuleNotFoundError) and name in OLD_MODULES)
        )
    else:
        return None
    if not is_old or not file:
        return None
    if isinstance(error, TabError):
        return f"{file} mixes tabs and spaces, as Python 2 allowed. Make each tab stop 8 spaces."
    return (
        f"{file} looks like Python 2. Convert it, and then check each / between integers:\n"
        f"  pip install fissix && python -m fissix -w {shlex.quote(file)}"
    )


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
