"""The translator's rules for statements that Python 3 lacks, or reads differently.

A *helper* is a function of `runtime/` that gives Python 2's result, such as `_py2.print`. The
examples below leave out the `_py2.`.

`RULES`, at the end, says which function translates which kind of node. `writer.py` explains how a
rule is used, and `trees.py` explains the kinds of node.
"""

import builtins

from .changed import CHANGED, OLD_METHODS, RENAMED
from .trees import Tree, ancestors, is_call, items, kind, plain, scope_of, word
from .writer import Rule, Writer


def print_statement(w: Writer, node: Tree) -> str:
    """`print >> log, a, b,` becomes `print(a, b, file=log, newline=False)`."""
    parts, options = node.children[1:], []
    if word(parts[0]) == ">>":
        options, parts = [f"file={w.body(parts[1])}"], parts[3:]
    # Python 2 printed each item before it computed the next. So an item that may itself print
    # something starts a new call.
    calls: list[list[str]] = [[]]
    for item in parts[::2]:
        if calls[-1] and not options and _may_print(item):
            calls[-1].append("newline=False")
            calls.append([])
        calls[-1].append((item.prefix if "\n" in item.prefix else "") + w.body(item))
    calls[-1] += options + ["newline=False"] * (word(node.children[-1]) == ",")
    return "; ".join(w.call("print", *arguments) for arguments in calls)


def _may_print(item: Tree) -> bool:
    """Whether the expression calls anything other than a builtin."""
    called = (leaf for leaf in item.leaves() if kind(leaf) == "NAME" and is_call(leaf.next_sibling))
    return any(not hasattr(builtins, leaf.value) for leaf in called)


def exec_statement(w: Writer, node: Tree) -> str:
    """`exec code in names` becomes `execute(code, names)`."""
    code, *spaces = node.children[1::2]
    if kind(code) == "atom" and kind(code.children[1]) == "testlist_gexp":  # exec(code, names)
        code, *spaces = code.children[1].children[::2]
    if spaces or kind(scope := scope_of(node)) != "funcdef":
        return w.call_on_source("execute", code, *map(w.body, spaces))
    # Python 3's `exec` cannot assign to a function's variables, so we copy the new values back.
    names = sorted(w.names.bound_in(scope))
    run = w.call_on_source("execute_in_function", code, f"globals(), locals(), {names}")
    copies = [f"{name!r} in _set and ({name} := _set[{name!r}])" for name in names]
    return "; ".join([f"_set = {run}", *copies])


def raise_statement(w: Writer, node: Tree) -> str | None:
    """`raise ValueError, "no"` becomes `raise ValueError("no")`."""
    if "," not in map(word, node.children):
        return None
    parts = [w.body(part) for part in node.children[1::2]]
    if len(parts) == 2 and kind(next(node.children[3].leaves())) == "STRING":
        return f"raise {parts[0]}({parts[1]})"
    return f"raise {w.call('exception', *parts)}"


def except_clause(w: Writer, node: Tree) -> str | None:
    """`except E, e:` becomes `except E as e:`.

    Python 3 deletes `e` after the block. If later code reads it, we write `as _error: e = _error`.
    """
    if len(node.children) < 4:
        return None
    target, block = node.children[3], node.next_sibling.next_sibling
    name = w.body(target)
    if kind(target) != "NAME" or w.names.outlives_its_loop(target):
        w.open_with(block, f"{name} = _error" + (".args" if kind(target) == "atom" else ""))
        name = "_error"
    return f"{w.join(node.children[:2])} as {name}"


def function(w: Writer, node: Tree) -> str | None:
    """Put `@generator` above a generator function in which StopIteration may be raised.

    In Python 2 that exception ended the generator quietly, but Python 3 turns it into a
    RuntimeError. The decorator brings back the quiet ending.
    """
    is_generator = any(word(leaf) == "yield" and scope_of(leaf) is node for leaf in node.leaves())
    if not (is_generator and {"next", "StopIteration"} & set(map(word, node.leaves()))):
        return None
    return f"@{w.runtime}.generator\n{' ' * node.children[0].column}{w.join(node.children)}"


def tuple_parameter(w: Writer, node: Tree) -> str:
    """`def f((a, b)):` becomes `def f(_a_b):`, with `(a, b) = _a_b` as its first statement."""
    name = parameter_name(node)
    owner = next(parent for parent in ancestors(node) if kind(parent) == "funcdef")
    w.open_with(owner.children[-1], f"{plain(node)} = {name}")
    return name


def parameter_name(pattern: Tree) -> str:
    return "_" + "_".join(leaf.value for leaf in pattern.leaves() if kind(leaf) == "NAME")


def class_definition(w: Writer, node: Tree) -> str | None:
    """A class with one of Python 2's special methods is made by the helper `old_class`."""
    if not w.names.bound_in(node) & {*OLD_METHODS, "__metaclass__", "__cmp__", "__eq__"}:
        return None
    bases = [w.body(base).rstrip(",") for base in node.children[3:-3]]
    arguments = ", ".join([*bases, f"metaclass={w.runtime}.old_class"])
    return f"{w.join(node.children[:2])}({arguments}){w.rest(node.children[-2:])}"


def import_modules(w: Writer, node: Tree) -> str | None:
    """`import cPickle as pickle` becomes `pickle = module("cPickle")`."""
    statements, is_changed = [], False
    for item in items(node.children[1], "dotted_as_names"):
        module, *alias = map(plain, items(item, "dotted_as_name"))
        if not (arguments := _old_import(w, module)):
            statements.append(f"import {w.body(item)}")
            continue
        is_changed, top = True, module.partition(".")[0]
        statements.append(f"{alias[0] if alias else top} = {w.call('module', *arguments)}")
        if top != module and not alias:  # `import a.b` loads a.b, but the variable is `a`
            statements.append(f"{top} = {w.call('module', repr(top), *arguments[1:])}")
    return "; ".join(statements) if is_changed else None


def import_names(w: Writer, node: Tree) -> str | None:
    """`from itertools import izip as z` becomes `z = import_from("itertools", "izip")`."""
    split = list(map(word, node.children)).index("import")
    module = "".join(map(plain, node.children[1:split]))
    listed = node.children[-2 if word(node.children[-1]) == ")" else -1]
    arguments = _old_import(w, module)
    # Python 3 allows `import *` only at the top level of a module.
    if word(listed) == "*" and (arguments or kind(scope_of(node)) != "file_input"):
        return w.call("import_all", "globals()", *arguments or [repr(module), "__package__"])
    if not arguments:
        return None
    pairs = [items(item, "import_as_name") for item in items(listed, "import_as_names")]
    targets, names = ", ".join(word(p[-1]) for p in pairs), " ".join(word(p[0]) for p in pairs)
    return f"{targets} = {w.call('import_from', arguments[0], repr(names), *arguments[1:])}"


def _old_import(w: Writer, module: str) -> list[str]:
    """The arguments for the helper `module`, or [] if Python 3's own import gives the same."""
    top = module.partition(".")[0]
    if w.file and top:
        folder = w.file.parent
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
            if not (folder / "__init__.py").is_file():
                return []
            if "absolute_import" not in w.features:  # it meant the package's own module
                return [repr(module), "__package__"]
    is_old = module in CHANGED or module in RENAMED or top in ("numpy", "scipy")
    return [repr(module)] if is_old else []


RULES: dict[str, Rule] = {
    "print_stmt": print_statement,
    "exec_stmt": exec_statement,
    "raise_stmt": raise_statement,
    "except_clause": except_clause,
    "funcdef": function,
    "tfpdef": tuple_parameter,
    "vfpdef": lambda w, node: parameter_name(node),
    "classdef": class_definition,
    "import_name": import_modules,
    "import_from": import_names,
}
