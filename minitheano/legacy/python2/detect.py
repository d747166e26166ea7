"""Tell Python 2 from Python 3, by syntax and by the names that only one of them has."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

OLD_FUNCTIONS = {
    "xrange", "raw_input", "execfile", "unichr", "reduce", "file", "cmp", "long", "reload", "apply",
}  # fmt: skip
OLD_TYPES = {"unicode", "basestring", "StandardError"}
OLD_METHODS = {
    "iteritems": 0,
    "iterkeys": 0,
    "itervalues": 0,
    "has_key": 1,
}  # and how many arguments
OLD_IMPORTS = re.compile(
    r"(cPickle|cStringIO|StringIO|urllib2|urlparse|Queue|ConfigParser|copy_reg|__builtin__|Tkinter"
    r"|httplib|UserDict|sys\.maxint|itertools\.i(zip|map|filter)\w*|string\.(maketrans|letters)"
    r"|urllib\.url(retrieve|open))\b"
)
NEW_IMPORTS = re.compile(
    r"(pathlib|dataclasses|asyncio|queue|_pickle|minitheano|urllib\.(request|parse|error)"
    r"|collections\.abc|__future__\.annotations|time\.(perf_counter|process_time))\b"
)
NEW_NODES = {
    "JoinedStr", "AnnAssign", "NamedExpr", "Nonlocal", "YieldFrom", "MatMult", "Match",
    "AsyncFunctionDef", "TryStar", "TypeAlias",
}  # fmt: skip
VERSION_TEST = re.compile(r"(?i)version|py_?[23]|python_?[23]|hasattr")
PACKAGE = Path(__file__).resolve().parents[2]


@dataclass
class Evidence:
    """What one file shows. `version` is None if it could be either."""

    version: int | None = None
    reason: str = ""
    imports: list[str] = field(default_factory=list)  # a relative one starts with dots
    certain_imports: list[str] = field(default_factory=list)  # those that no `try` guards
    folders: list[str] = field(default_factory=list)  # what it may add to sys.path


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


def reason_for_python_2(script: Path) -> str | None:
    """Why this file and the local modules that it imports are Python 2. None if they are not."""
    files = [script] if evidence(script).version else local_modules(script)
    if any(evidence(file).version == 3 for file in files):
        return None
    reasons = (f"{f.name} {evidence(f).reason}" for f in files if evidence(f).version == 2)
    return next(reasons, None) or next(_implicit_imports(files), None)


def _implicit_imports(files: list[Path]) -> Iterator[str]:
    """Where a module of a package imports its sibling by a name that Python 3 cannot find."""
    if any(evidence(file).folders for file in files):
        return
    for file in files[1:]:
        if file.parent == files[0].parent or not (file.parent / "__init__.py").is_file():
            continue
        for top in {name.partition(".")[0] for name in evidence(file).certain_imports} - {""}:
            is_sibling = any(_files_of(top, file.parent)) and not any(
                _files_of(top, files[0].parent)
            )
            if is_sibling and top not in sys.stdlib_module_names and not find_spec(top):
                yield f"{file.name} imports its sibling {top} without a dot"


def local_modules(script: Path) -> list[Path]:
    """The script, and the user's files that it imports, directly or not."""
    files = [script]
    roots = [script.parent, *map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    for file in files:
        roots += [
            base / folder for folder in evidence(file).folders for base in (file.parent, Path())
        ]
        for name in evidence(file).imports:
            dots = len(name) - len(name.lstrip("."))
            for root in file.parents[dots - 1 : dots] if dots else [file.parent, *roots]:
                if found := [f for f in _files_of(name.lstrip("."), root) if is_users(f)]:
                    files += [f for f in found if f not in files]
                    break
    return files


def _files_of(module: str, folder: Path) -> Iterator[Path]:
    for part in filter(None, module.split(".")):
        folder = folder / part
        yield from (
            f.resolve() for f in (folder / "__init__.py", Path(f"{folder}.py")) if os.path.isfile(f)
        )


@cache
def evidence(file: Path) -> Evidence:
    try:
        source = file.read_bytes()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except SyntaxError as error:
        return _evidence_of_old_syntax(source, file, error.lineno)
    except (OSError, ValueError, RecursionError):
        return Evidence()
    found = _imports_of(tree)
    nodes = list(_unconditional(tree))
    found.certain_imports = [name for node in nodes for name in _dotted(node)]
    has_old_print = "__future__.print_function" not in found.imports
    if "_py2" in found.imports or _has_new_syntax(tree, has_old_print):  # converted, or new
        found.version = 3
    elif re.search(rb"(?m)^PY[23] *= .*version_info", source):
        pass  # it is written for both, as six.py is, so its old names prove nothing
    elif reason := next(_old_names(tree, nodes, file, source), None):
        found.version, found.reason = 2, reason
    elif re.match(rb"#!.*python3", source) or any(map(NEW_IMPORTS.match, found.certain_imports)):
        found.version = 3
    elif re.match(rb"#!.*python2", source):
        found.version, found.reason = 2, "asks for it on line 1"
    return found


def _evidence_of_old_syntax(source: bytes, file: Path, line: int | None) -> Evidence:
    """A file that Python 3 cannot read is Python 2, unless it is just a mistake."""
    try:
        from .translate import translate
    except ModuleNotFoundError as error:  # a child process may be another Python
        print(f"minitheano: reading Python 2 needs `pip install fissix`: {error}", file=sys.stderr)
        return Evidence()

    if re.search(rb"""(?m)^[^#"'\n]*[ (=]f["']""", source):  # an f-string
        return Evidence()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = _imports_of(ast.parse(translate(source, file)[0]))
    except SyntaxError:
        # With a print statement, Python 2's complaint is the one that helps.
        found = Evidence()
        if not re.search(rb"""(?m)^\s*print +["'\w]""", source):
            return found
    found.version, found.reason = 2, f"has its syntax on line {line}"
    return found


def _imports_of(tree: ast.Module) -> Evidence:
    found = Evidence()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            found.imports += _dotted(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, (ast.Attribute, ast.Name)):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in ("module", "import_from", "import_all", "import_module", "__import__"):
                found.imports += _strings(node)[:1]
            elif called in ("insert", "append") and re.search(
                r"\bpath\.\w+$", ast.unparse(node.func)
            ):
                found.folders += [
                    os.path.join("", *(s.lstrip("/") for s in _strings(node))),
                    *_strings(node),
                    "..",
                ]
    return found


def _strings(tree: ast.AST) -> list[str]:
    return [
        n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str)
    ]


def _dotted(node: ast.AST) -> list[str]:
    """The full names that an import or an attribute such as `sys.maxint` refers to."""
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            return ["." * level + (f"{module}." if module else "") + alias.name for alias in names]
        case ast.Attribute(
            ast.Name("sys" | "time" | "itertools" | "string" | "urllib" as owner), name
        ):
            return [f"{owner}.{name}"]
    return []


def _unconditional(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes outside `if PY2:` and `try: ... except ImportError:`, which hold code for both."""
    stack = [tree]
    while stack:
        node = stack.pop()
        if isinstance(node, (ast.If, ast.IfExp)) and VERSION_TEST.search(ast.unparse(node.test)):
            continue
        if isinstance(node, ast.Try) and any(
            not h.type
            or re.search(r"Import|Module|Name|Attribute|\bException", ast.unparse(h.type))
            for h in node.handlers
        ):
            continue
        yield node
        stack += reversed(list(ast.iter_child_nodes(node)))


def _has_new_syntax(tree: ast.Module, has_old_print: bool) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("print"), arguments, keywords) if has_old_print:
                if keywords or any(isinstance(a, ast.Starred) for a in arguments):
                    return True
            case ast.List(items) | ast.Tuple(items) if any(
                isinstance(i, ast.Starred) for i in items
            ):
                return True
            case ast.Dict(keys) if None in keys:
                return True
            case ast.ClassDef(keywords=[_, *_]) | ast.Call(ast.Name("super"), []):
                return True
        new_parts = ("annotation", "returns", "kwonlyargs", "posonlyargs", "cause")
        if type(node).__name__ in NEW_NODES or any(vars(node).get(part) for part in new_parts):
            return True
    return False


def _old_names(tree: ast.Module, nodes: list[ast.AST], file: Path, source: bytes) -> Iterator[str]:
    for node in nodes:
        name = next((n for n in _dotted(node) if OLD_IMPORTS.match(n)), None)
        if name and any(_files_of(name.partition(".")[0], file.parent)):
            name = None  # the user's own Queue.py
        match node:
            case ast.Call(ast.Name(called)) if called in OLD_FUNCTIONS:
                name = None if _is_assigned(called, tree, file) else called
            case ast.Name(read) if read in OLD_TYPES:
                name = None if _is_assigned(read, tree, file) else read
            case ast.Call(ast.Attribute(_, method), arguments) if OLD_METHODS.get(method) == len(
                arguments
            ):
                if b"pandas" not in source and not _is_assigned(method, tree, file):
                    name = method
            case ast.Subscript(ast.Call(ast.Attribute(_, "keys" | "values" | "items"), [])):
                name = (
                    None
                    if re.search(rb"pandas|sortedcontainers", source)
                    else "a dict's keys or values as a list"
                )
            case (
                ast.Subscript(ast.Call(ast.Name("map" | "zip" | "filter" as called)))
                | ast.Call(
                    ast.Name("len"), [ast.Call(ast.Name("map" | "zip" | "filter" as called))]
                )
                | ast.BinOp(ast.Call(ast.Name("range" as called)), ast.Add(), ast.List())
            ):
                name = None if _is_assigned(called, tree, file) else f"{called} as a list"
            case ast.BinOp(ast.Name("print"), ast.RShift()):
                name = "print >>"
            case ast.ExceptHandler(ast.Tuple([_, _]) as pair, None):  # Python 3.14 accepts it
                line = source.splitlines()[pair.lineno - 1]
                name = (
                    "except E, e"
                    if re.search(rb"except\s+[^(].*,\s*[a-z_]+\s*:|\)\s*,\s*[a-z_]+\s*:", line)
                    else None
                )
        if name:
            yield f"uses {name} on line {getattr(node, 'lineno', 1)}"


def _is_assigned(name: str, tree: ast.Module, file: Path) -> bool:
    """Whether the file gives this name a meaning of its own, perhaps through `import *`."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.Name(bound, ast.Store())
                | ast.arg(bound)
                | ast.FunctionDef(bound)
                | ast.ClassDef(bound)
            ) if bound == name:
                return True
            case ast.alias(original, alias) if (alias or original) == name:
                return True
            case ast.ImportFrom(str(module), [ast.alias("*")]):
                if re.match(r"(six|past|future|builtins|functools)\b", module):
                    return True
                gives = rf"(?m)(^\s*|def |import .*)\b{name}\b\s*([=,]|\(.*:|$)".encode()
                if any(re.search(gives, f.read_bytes()) for f in _files_of(module, file.parent)):
                    return True
    return False
