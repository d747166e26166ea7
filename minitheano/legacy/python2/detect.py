"""Decide whether a program is Python 2 or Python 3.

A wrong decision would silently change what `1 / 2` means. So a program counts as Python 2 only if
it could not run as Python 3: it has the old syntax, or it is sure to reach a name or an import that
is gone. An `xrange` in a function that may never be called proves nothing. In doubt the program
runs as Python 3, and if it then fails, `legacy/hints.py` suggests the flag `--python2`.
"""

import ast
import builtins
import os
import re
import sys
import warnings
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from .reach import defined_names, reached

# Builtins, modules and members of modules that only Python 2 has.
OLD_BUILTINS = (
    "xrange", "raw_input", "execfile", "unichr", "reduce", "file", "cmp", "long", "reload", "apply",
    "unicode", "basestring", "StandardError",
)  # fmt: skip
OLD_MODULES = re.compile(
    "cPickle|c?StringIO|urllib2|urlparse|Queue|ConfigParser|copy_reg|__builtin__|Tkinter|httplib"
    "|UserDict"
)
OLD_MEMBERS = re.compile(
    r"sys\.maxint|itertools\.i(zip|map|filter)\w*|string\.(maketrans|letters)"
    r"|urllib\.url(retrieve|open)"
)
# Imports, kinds of node and parts of nodes that only Python 3 has. A file that imports `_py2` has
# been written by `convert`, and must not be translated again.
NEW_IMPORTS = re.compile(
    r"(dataclasses|asyncio|_pickle|_py2|minitheano|urllib\.(request|parse|error)|collections\.abc"
    r"|__future__\.annotations|time\.(perf_counter|process_time))\b"
)
NEW_NODES = re.compile(
    r"JoinedStr|AnnAssign|NamedExpr|Nonlocal|YieldFrom|MatMult|Match|Async\w+|TryStar|TypeAlias"
)
NEW_FIELDS = ("annotation", "returns", "kwonlyargs", "posonlyargs", "cause")
PACKAGE = Path(__file__).resolve().parents[2]


def is_users(file: Path) -> bool:
    """Whether the file is the user's own, and no part of Python, a library or minitheano."""
    file = file.resolve()
    libraries = (Path(os.__file__).resolve().parent, Path(sys.prefix, "bin").resolve(), PACKAGE)
    is_installed = {"site-packages", "dist-packages"} & set(file.parts)
    if is_installed or any(map(file.is_relative_to, libraries)):
        return False
    return not any(file in _installed_for_python_3(folder) for folder in file.parents)


@cache
def _installed_for_python_3(folder: Path) -> set[Path]:
    """The files that `pip install --target folder` wrote, for packages that need Python 3."""
    if not any(folder.glob("*.dist-info")):
        return set()
    from importlib.metadata import distributions

    return {
        folder / file
        for package in distributions(path=[str(folder)])
        if re.search(r"[>~]=? *3", "".join(package.metadata.get_all("Requires-Python", "")))
        for file in package.files or []
    }


@cache
def parsed(file: Path) -> tuple[ast.Module, str | None]:
    """The file's Python 3 syntax tree, and None.

    A file that Python 3 cannot parse gives an empty tree. If the file is Python 2, the second
    result is then a phrase that says where its old syntax is.
    """
    old_syntax = None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source := file.read_bytes()), None
        except SyntaxError as error:
            if _is_old(source, file):
                old_syntax = f"has its syntax on line {error.lineno}"
        except (OSError, ValueError, RecursionError):
            pass  # Python will report this itself, if the program loads the file
    return ast.Module([], []), old_syntax


def _is_old(source: bytes, file: Path) -> bool:
    """Whether a file that Python 3 cannot read is Python 2, and not just a mistake."""
    try:
        from .translate import translate

        tree = ast.parse(translate(source, file)[0])
    except ModuleNotFoundError as error:  # a child process may use a Python that lacks fissix
        print(f"minitheano: reading Python 2 needs `pip install fissix`: {error}", file=sys.stderr)
        return False
    except SyntaxError:
        # The file has a mistake in either language. If it has a print statement, we call it
        # Python 2, so that the user hears about the real mistake and not about `print`.
        return bool(re.search(rb"""(?m)^\s*print +["'\w]""", source))
    return ast.JoinedStr not in map(type, ast.walk(tree))  # an f-string is never Python 2


@cache
def is_python_3(file: Path) -> bool:
    """Whether a file asks for Python 3, or could not run as Python 2."""
    tree, _ = parsed(file)
    imports = [name for node in reached(tree) for name in _imported(node)]
    has_old_print = "__future__.print_function" not in imports
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("print"), items, keywords) if has_old_print:
                is_new = keywords or ast.Starred in map(type, items)
            case ast.List(items) | ast.Tuple(items):
                is_new = ast.Starred in map(type, items)
            case ast.Dict(keys):
                is_new = None in keys  # {**other}
            case ast.ClassDef(keywords=[_, *_]) | ast.Call(ast.Name("super"), []):
                is_new = True
            case _:
                is_new = any(map(vars(node).get, NEW_FIELDS))
        if is_new or NEW_NODES.fullmatch(type(node).__name__):
            return True
    asks_for_it = tree.body and re.match(rb"#!.*python3", file.read_bytes())
    return bool(asks_for_it) or any(map(NEW_IMPORTS.match, imports))


def reason_for_python_2(script: Path, is_main: bool = True) -> str | None:
    """Why the program cannot be Python 3, such as "a.py uses xrange on line 3". None if it can.

    The program is the script, and those of the user's modules that it is sure to import.
    """
    files, defined = [script], set(vars(builtins))
    roots = [script.parent, *map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    signs: list[tuple[str, str]] = []  # a name that Python 3 lacks, and the reason to report
    for file in files:  # the list grows as imports are found
        if is_python_3(file):
            return None
        tree, old_syntax = parsed(file)
        if old_syntax:
            signs.append(("", f"{file.name} {old_syntax}"))
        defined.update(defined_names(tree))
        for node in reached(tree, is_main and file == script):
            roots += _added_to_path(node, file)
            missing = _old_names(node)
            for name in _imported(node):
                found = _files_of(name, file, roots)
                files += [f for f in found if f not in files]
                if not found and _is_old_import(name, file):
                    missing.append(name.partition(".")[0])
            signs += [(name, f"{file.name} uses {name} on line {node.lineno}") for name in missing]
    # A name is no evidence if one of the files defines it, and `import *` may define any builtin.
    if "*" in defined:
        defined.update(OLD_BUILTINS)
    return next((reason for name, reason in signs if name not in defined), None)


def _old_names(node: ast.AST) -> list[str]:
    """The builtins and the members of modules that this node uses, and that Python 3 lacks."""
    match node:
        case ast.Name(name) if name in OLD_BUILTINS:
            return [name]
        case ast.BinOp(ast.Name("print"), ast.RShift()):
            return ["print >>"]
    return list(filter(OLD_MEMBERS.fullmatch, _imported(node)))


def _is_old_import(name: str, file: Path) -> bool:
    """Whether only Python 2 could import this module, which is not on the user's path.

    The module may be gone, like cPickle. Or it lies beside `file` in a package, where Python 3
    needs `from . import name`.
    """
    if name.startswith("."):
        return False
    top = name.partition(".")[0]
    is_sibling = _files_of(top, file, [file.parent]) and b"sys.path" not in file.read_bytes()
    return bool(is_sibling or OLD_MODULES.fullmatch(top)) and not find_spec(top)


def _imported(node: ast.AST) -> list[str]:
    """The full names that a statement imports: `from .a import b` gives ".a.b"."""
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            return ["." * level + (f"{module}." if module else "") + alias.name for alias in names]
    return []


def _added_to_path(node: ast.AST, file: Path) -> list[Path]:
    """The folders that a call such as `sys.path.append(os.path.join(here, "lib"))` may add."""
    if not (isinstance(node, ast.Call) and ast.unparse(node.func).startswith("sys.path.")):
        return []
    parts = re.findall("'([^']*)'", ast.unparse(node))
    return [
        Path(*parts),
        Path(file.parent, *(part.lstrip("/") for part in parts)),
        file.parent / "..",
    ]


def _files_of(module: str, importer: Path, roots: list[Path]) -> list[Path]:
    """The user's files that run when `module` is imported: for "a.b", a/__init__.py and a/b.py."""
    dots = len(module) - len(module.lstrip("."))
    for place in importer.parents[dots - 1 : dots] if dots else roots:
        candidates = []
        for part in module[dots:].split("."):
            place /= part
            candidates += [place / "__init__.py", Path(f"{place}.py")]
        if found := [f.resolve() for f in candidates if os.path.isfile(f) and is_users(f)]:
            return found
    return []
