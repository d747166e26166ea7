"""Rules for the statements that Python 3 lacks, or reads differently."""

import builtins

from .runtime.classes import OLD_METHODS
from .runtime.modules import CHANGED, RENAMED
from .trees import Tree, is_call, kind, plain, scope_of, word
from .writer import Rule, Writer


def print_statement(w: Writer, node: Tree) -> str:
    items, options = node.children[1:], []
    if items and word(items[0]) == ">>":
        options, items = [f"file={w.body(items[1])}"], items[3:]
    if items and word(items[-1]) == ",":
        options, items = [*options, "newline=False"], items[:-1]
    # Each item was printed before the next was computed, which matters if that prints too.
    starts = [
        k for k in range(2, len(items), 2) if _may_print(items[k]) and "file=" not in str(options)
    ]
    calls = [
        w.call("print", w.join(items[start : end - 1]), "newline=False")
        for start, end in zip([0, *starts], starts, strict=False)
    ]
    last = [w.join(items[max(starts, default=0) :])] if items else []
    return "; ".join([*calls, w.call("print", *last, *options)])


def _may_print(item: Tree) -> bool:
    called = [
        leaf.value for leaf in item.leaves() if kind(leaf) == "NAME" and is_call(leaf.next_sibling)
    ]
    return any(not hasattr(builtins, name) for name in called)


def exec_statement(w: Writer, node: Tree) -> str:
    """In a function, the names that the code assigns have to be copied to the local variables."""
    code, *spaces = node.children[1::2]
    if kind(code) == "atom" and kind(code.children[1]) == "testlist_gexp":  # exec(code, names)
        code, *spaces = code.children[1].children[::2]
    future = [f"future={sorted(w.features)}"] if w.features else []
    if spaces:
        return w.call("execute", *map(w.body, [code, *spaces]), *future)
    if kind(scope := scope_of(node)) != "funcdef":
        return w.call("execute", w.body(code), "globals()", "locals()", *future)
    names = sorted(w.names.bound_in(scope))
    run = w.call("execute_in_function", w.body(code), "globals()", "locals()", str(names), *future)
    copies = [f"{name!r} in _set and ({name} := _set[{name!r}])" for name in names]
    return "; ".join([f"_set = {run}", *copies])


def raise_statement(w: Writer, node: Tree) -> str | None:
    if len(node.children) < 4 or word(node.children[2]) != ",":
        return None
    parts = [w.body(part) for part in node.children[1::2]]
    if len(parts) == 2 and kind(next(node.children[3].leaves())) == "STRING":
        return f"raise {parts[0]}({parts[1]})"
    return f"raise {w.call('exception', *parts)}"


def except_clause(w: Writer, node: Tree) -> str | None:
    """Python 3 deletes the variable after the block, so one that is read later is a copy."""
    if len(node.children) < 4:
        return None
    target, block = node.children[3], node.next_sibling.next_sibling
    name = w.body(target)
    if kind(target) != "NAME" or w.names.outlives_its_loop(target):
        w.open_with(block, f"{name} = _error" + (".args" if kind(target) == "atom" else ""))
        name = "_error"
    return f"{w.join(node.children[:2])} as {name}"


def function(w: Writer, node: Tree) -> str | None:
    """In Python 2, a StopIteration inside a generator ends it quietly."""
    words = {leaf.value for leaf in node.leaves()}
    if not ("yield" in words and words & {"next", "StopIteration"}):
        return None
    if not any(word(leaf) == "yield" and scope_of(leaf) is node for leaf in node.leaves()):
        return None
    return f"@{w.runtime}.generator\n{' ' * node.children[0].column}{w.join(node.children)}"


def tuple_parameter(w: Writer, node: Tree) -> str:
    """`def f((a, b)):` takes one argument, and unpacks it."""
    name, owner = parameter_name(node), node.parent
    while kind(owner) not in ("funcdef", "lambdef", "old_lambdef"):
        owner = owner.parent
    if kind(owner) == "funcdef":
        w.open_with(owner.children[-1], f"{plain(node)} = {name}")
    return name


def parameter_name(pattern: Tree) -> str:
    return "_" + "_".join(leaf.value for leaf in pattern.leaves() if kind(leaf) == "NAME")


def class_definition(w: Writer, node: Tree) -> str | None:
    if not w.names.bound_in(node) & {*OLD_METHODS, "__metaclass__", "__cmp__", "__eq__"}:
        return None
    bases = [w.body(base).rstrip(",") for base in node.children[3:-3]]
    arguments = ", ".join([*bases, f"metaclass={w.runtime}.old_class"])
    return f"{w.join(node.children[:2])}({arguments}){w.rest(node.children[-2:])}"


def import_modules(w: Writer, node: Tree) -> str | None:
    listed = node.children[1]
    statements, is_changed = [], False
    for item in listed.children[::2] if kind(listed) == "dotted_as_names" else [listed]:
        module, *alias = map(
            plain, item.children[::2] if kind(item) == "dotted_as_name" else [item]
        )
        if not (arguments := _old_import(w, module)):
            statements.append(f"import {w.body(item)}")
            continue
        is_changed, top = True, module.partition(".")[0]
        statements.append(f"{alias[0] if alias else top} = {w.call('module', *arguments)}")
        if top != module and not alias:
            statements.append(f"{top} = {w.call('module', repr(top), *arguments[1:])}")
    return f"\0{node.get_lineno()}\0" + "; ".join(statements) if is_changed else None


def import_names(w: Writer, node: Tree) -> str | None:
    split = [word(child) for child in node.children].index("import")
    module = "".join(map(plain, node.children[1:split]))
    listed = next(child for child in node.children[split + 1 :] if word(child) != "(")
    arguments, mark = _old_import(w, module), f"\0{node.get_lineno()}\0"
    if word(listed) == "*" and (arguments or kind(scope_of(node)) != "file_input"):
        return mark + w.call(
            "import_all", "globals()", *(arguments or [repr(module), "__package__"])
        )
    if not arguments:
        return None
    items = listed.children[::2] if kind(listed) == "import_as_names" else [listed]
    pairs = [[word(leaf) for leaf in item.leaves()] for item in items]
    targets, names = ", ".join(pair[-1] for pair in pairs), " ".join(pair[0] for pair in pairs)
    return f"{mark}{targets} = {w.call('import_from', arguments[0], repr(names), *arguments[1:])}"


def _old_import(w: Writer, module: str) -> list[str]:
    """The runtime's arguments for this import, or none if Python 3 would import the same thing."""
    top = module.partition(".")[0]
    if w.file and top:
        folder = w.file.parent
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
            if not (folder / "__init__.py").is_file():
                return []
            if "absolute_import" not in w.features:  # in a package, a sibling comes first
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
    "vfpdef": tuple_parameter,
    "classdef": class_definition,
    "import_name": import_modules,
    "import_from": import_names,
}
