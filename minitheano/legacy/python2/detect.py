"""Tell Python 2 from Python 3.

A program counts as Python 2 only if it could not run as Python 3: it has the old syntax, or it is
sure to reach a name or an import that is gone. An `xrange` in a function that may never be called
proves nothing. In doubt the program runs as Python 3, and `hints.py` names `--python2` if it fails.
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
# `_py2` is imported by the files that `convert` wrote.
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
    """Whether a file is neither Python's, an installed package's nor ours."""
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
    """The file as Python 3 reads it. If only Python 2 can: an empty module, and the reason."""
    empty = ast.Module([], [])
    try:
        source = file.read_bytes()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source), None
    except SyntaxError as error:
        return empty, f"has its syntax on line {error.lineno}" if _is_old(source, file) else None
    except (OSError, ValueError, RecursionError):
        return empty, None


def _is_old(source: bytes, file: Path) -> bool:
    """Whether a file that Python 3 cannot read is Python 2, and not just a mistake."""
    try:
        from .translate import translate

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(translate(source, file)[0])
    except ModuleNotFoundError as error:  # a child process may be another Python
        print(f"minitheano: reading Python 2 needs `pip install fissix`: {error}", file=sys.stderr)
        return False
    except SyntaxError:  # With a print statement, Python 2's complaint is the one that helps.
        return bool(re.search(rb"""(?m)^\s*print +["'\w]""", source))
    return not any(isinstance(node, ast.JoinedStr) for node in ast.walk(tree))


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
                is_new = None in keys
            case ast.ClassDef(keywords=[_, *_]) | ast.Call(ast.Name("super"), []):
                is_new = True
            case _:
                is_new = any(map(vars(node).get, NEW_FIELDS))
        if is_new or NEW_NODES.fullmatch(type(node).__name__):
            return True
    asks_for_it = tree.body and re.match(rb"#!.*python3", file.read_bytes())
    return bool(asks_for_it) or any(map(NEW_IMPORTS.match, imports))


def reason_for_python_2(script: Path, is_main: bool = True) -> str | None:
    """Why this file and the user's modules that it is sure to import cannot be Python 3."""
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
    # Any of the files may supply a missing name, and `import *` may bring any builtin.
    if "*" in defined:
        defined.update(OLD_BUILTINS)
    return next((reason for name, reason in signs if name not in defined), None)


def _old_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name) if name in OLD_BUILTINS:
            return [name]
        case ast.BinOp(ast.Name("print"), ast.RShift()):
            return ["print >>"]
    return list(filter(OLD_MEMBERS.fullmatch, _imported(node)))


def _is_old_import(name: str, file: Path) -> bool:
    """For a module that is not on the user's path: is it gone, or a sibling without its dot?"""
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
    """Where a call such as `sys.path.append(os.path.join(here, "lib"))` may lead."""
    if not (isinstance(node, ast.Call) and ast.unparse(node.func).startswith("sys.path.")):
        return []
    parts = re.findall("'([^']*)'", ast.unparse(node))
    return [
        Path(*parts),
        Path(file.parent, *(part.lstrip("/") for part in parts)),
        file.parent / "..",
    ]


def _files_of(module: str, importer: Path, roots: list[Path]) -> list[Path]:
    """The user's files that importing this dotted name runs."""
    dots = len(module) - len(module.lstrip("."))
    for place in importer.parents[dots - 1 : dots] if dots else roots:
        candidates = []
        for part in module[dots:].split("."):
            place /= part
            candidates += [place / "__init__.py", Path(f"{place}.py")]
        if found := [f.resolve() for f in candidates if os.path.isfile(f) and is_users(f)]:
            return found
    return []
