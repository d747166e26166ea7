"""The module that translated code imports as `_py2`: all the helpers, under the names it uses.

Importing it also makes the few settings, at the end of this file, that a Python 2 program needs.
The programs that `minitheano convert` has written import this file and call these names. So the
file must not be moved, and no name may be changed.
"""

import atexit
import io
import sys
from builtins import Exception as StandardError
from builtins import chr as unichr
from builtins import int as long
from builtins import range as xrange
from builtins import str as basestring
from builtins import str as bytes
from builtins import str as unicode
from functools import reduce
from sys import intern
from typing import Any

from ... import surroundings
from .arithmetic import OPERATIONS, div, idiv, round, subscript, sum, updating, whole
from .arithmetic import to_float as float
from .arithmetic import to_int as int
from .attributes import old
from .classes import exception, generator, old_class
from .dynamic import eval, execfile, execute, execute_in_function, input
from .files import File as file
from .files import File as open
from .functions import (
    apply,
    buffer,
    bytearray,
    chr,
    filter,
    hasattr,
    isinstance,
    map,
    raise_on_silent_changes,
    range,
    raw_input,
    type,
    zip,
)
from .hashing import Dict as dict
from .hashing import FrozenSet as frozenset
from .hashing import Set as set
from .hashing import dict_literal
from .hashing import old_hash as hash
from .modules import import_all, import_from, module, reload
from .ordering import cmp, max, min, ordered, sorted
from .printing import end_line, interpolate, print, print_function, to_unicode
from .printing import to_str as str
from .strings import comparable
from .strings import old_ord as ord

globals().update(OPERATIONS, mod=interpolate)
dividing = updating  # the name in copies that earlier versions of `convert` wrote


def _teach_yaml(yaml: Any) -> None:
    """Let PyYAML write our dicts and sets as it writes the standard ones."""
    for dumper in (yaml.Dumper, yaml.SafeDumper):
        dumper.add_representer(dict, dumper.represent_dict)
        dumper.add_representer(set, dumper.represent_set)


def _prefer_fork(multiprocessing: Any) -> None:
    """Old programs expect a worker to see the variables of its parent, which needs `fork`."""
    _default, *others = multiprocessing.get_all_start_methods()
    if "fork" in others and not multiprocessing.get_start_method(allow_none=True):
        multiprocessing.set_start_method("fork")


surroundings.install()
# Print a list of NumPy's numbers as old NumPy did: [0.5], and not [np.float64(0.5)].
surroundings.when_imported("numpy", lambda numpy: numpy.set_printoptions(legacy="1.25"))
surroundings.when_imported("yaml", _teach_yaml)
surroundings.when_imported("multiprocessing", _prefer_fork)
raise_on_silent_changes()
atexit.register(end_line)
for _stream in (sys.stdout, sys.stderr):
    if issubclass(_stream.__class__, io.TextIOWrapper):
        _stream.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
