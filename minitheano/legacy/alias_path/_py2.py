"""Python 2's meaning of `/`, `range`, `print` and the rest, for code that minitheano translated.

This file only finds minitheano's `legacy/python2/runtime`. It does so without importing minitheano,
because a script may set THEANO_FLAGS or OMP_NUM_THREADS first.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

PACKAGE: str = "_minitheano_legacy"  # the annotation also shows that this file is Python 3

if PACKAGE not in sys.modules:
    spec = find_spec("minitheano")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("This program needs minitheano.", name="minitheano")
    legacy = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    legacy.__path__ = [os.path.join(os.path.dirname(spec.origin), "legacy")]

sys.modules[__name__] = import_module(f"{PACKAGE}.python2.runtime.names")
