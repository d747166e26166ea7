"""The names whose meaning changed between Python 2 and Python 3.

The translator reads these lists to see which names need a call of the runtime. The runtime has the
old meaning of each name.
"""

import sys

# The builtins that are gone, or behave differently. `range` is translated as `_py2.range`.
BUILTINS = [
    "apply", "basestring", "buffer", "bytes", "chr", "cmp", "execfile", "file", "filter", "hash",
    "input", "intern", "long", "map", "max", "min", "open", "ord", "pow", "range", "raw_input",
    "reduce", "reload", "round", "sorted", "sum", "StandardError", "unichr", "unicode", "xrange",
    "zip",
]  # fmt: skip
# These are replaced only where they are called, since `isinstance(x, dict)` needs the real class.
CALLED = [
    "bytearray", "dict", "float", "frozenset", "hasattr", "int", "isinstance", "set", "str", "type",
    "unicode",
]  # fmt: skip

# Each attribute that is gone, and today's attribute from which `runtime/attributes.py` makes it.
# An exception's `message` and an array's `ptp` have no successor, so that file computes them.
ATTRIBUTES = {
    **{old + new: new for old in ("iter", "view") for new in ("keys", "values", "items")},
    **{
        f"func_{name}": f"__{name}__"
        for name in ("name", "code", "defaults", "globals", "closure", "doc", "dict")
    },
    "has_key": "__contains__", "next": "__next__", "xreadlines": "__iter__", "im_self": "__self__",
    "im_func": "__func__", "message": "message", "ptp": "ptp",
}  # fmt: skip
# The methods that returned a list, and now return a view.
LISTING = ["keys", "values", "items"]
# The methods that returned `str`, and may now return `bytes`.
READING = ["read", "readline", "readlines", "getvalue", "tobytes", "digest", "recv"]
# All the methods that still exist, but have changed.
METHODS = [
    *LISTING, *READING, "encode", "decode", "translate", "format", "argsort", "argpartition",
    "open", "extractfile", "write", "sort", "tostring", "fdopen",
]  # fmt: skip
# Each special method that a class could define, and its name in Python 3.
OLD_METHODS = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
}

# Each module that has been renamed or split up, and the modules that hold its names today.
RENAMED = {
    "__builtin__": "builtins",
    "BaseHTTPServer": "http.server",
    "commands": "subprocess",
    "ConfigParser": "configparser",
    "copy_reg": "copyreg",
    "cPickle": "pickle",
    "cStringIO": "io",
    "exceptions": "builtins",
    "HTMLParser": "html.parser",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "imp": "imp" if sys.version_info < (3, 12) else "importlib",
    "md5": "hashlib",
    "Queue": "queue",
    "scipy": "scipy numpy",
    "sets": "builtins",
    "six.moves.cPickle": "pickle",
    "SocketServer": "socketserver",
    "StringIO": "io",
    "thread": "_thread",
    "Tkinter": "tkinter",
    "urllib": "urllib urllib.request urllib.parse urllib.error",
    "urllib2": "urllib.request urllib.error urllib.parse",
    "urlparse": "urllib.parse",
    "UserDict": "collections",
    "UserList": "collections",
    "xmlrpclib": "xmlrpc.client",
}
# These modules kept their names, but not all their behaviour. `runtime/library.py` restores it.
CHANGED = [
    "base64", "binascii", "bz2", "collections", "gzip", "hashlib", "io", "itertools", "json",
    "math", "matplotlib.pylab", "numpy", "operator", "pickle", "pylab", "random", "re",
    "scipy.stats", "six.moves", "string", "struct", "subprocess", "sys", "types", "warnings",
    "zlib",
]  # fmt: skip
