"""Rules for the expressions that Python 3 lacks, or gives another value."""

import codecs
import re
from collections.abc import Callable

from .runtime.attributes import ATTRIBUTES, METHODS
from .statements import parameter_name
from .trees import Tree, ancestors, binder, is_call, is_variable, kind, plain, scope_of, word
from .writer import Rule, Writer

# The builtins that the runtime has in their Python 2 form.
BUILTINS = [
    "apply", "basestring", "buffer", "bytes", "chr", "cmp", "execfile", "file", "filter", "hash",
    "input", "intern", "long", "map", "max", "min", "open", "ord", "pow", "range", "raw_input",
    "reduce", "reload", "round", "sorted", "sum", "StandardError", "unichr", "unicode", "xrange",
    "zip",
]  # fmt: skip
# These are replaced only where they are called: `isinstance(x, dict)` needs the real class.
CONSTRUCTORS = ["bytearray", "dict", "frozenset", "set", "str", "type", "unicode"]
# We take it that `from module import *` brings no other meaning for these.
NEVER_IMPORTED = {*CONSTRUCTORS, "range", "xrange", "zip", "sorted", "print", "int", "float"}
NEVER_IMPORTED |= {"isinstance", "hasattr"}

# The runtime's function for each operator. NumPy 1 chose other dtypes than NumPy 2 for them all.
OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "//": "floordiv", "%": "mod", "**": "pow",
    "<<": "lshift", ">>": "rshift",
}  # fmt: skip
FLOAT_SOURCE = re.compile(r"\d\.|\.\d|\b(round|ceil|floor|sqrt|float)\(")
SLICE_SOURCE = re.compile(r"\bslice\(")


def name(w: Writer, leaf: Tree) -> str | None:
    text = leaf.value
    if text in ("async", "await"):
        return f"{text}_"
    if text == "print" and "print_function" not in w.features:
        return w.call("print")
    if not is_variable(leaf) or kind(leaf.parent) == "global_stmt":
        return None
    if by := binder(leaf):
        return f"_{text}" if kind(by) == "comp_for" and _leaks(w, leaf) else None
    if text in w.taken or not (old := _old_builtin(w, leaf)):
        return None
    home = w.names.home(text, leaf)
    if home is None and (not w.has_unknown_names or text in NEVER_IMPORTED):
        return old
    if home is None or kind(home) == "file_input":  # it may be assigned yet or not: file = file(x)
        is_in_comprehension = any(
            kind(binder(n)) == "comp_for" for n in w.names.assignments.get(text, [])
        )
        return None if is_in_comprehension else f"globals().get({text!r}, {old})"
    return None


def _old_builtin(w: Writer, leaf: Tree) -> str | None:
    text, call = leaf.value, leaf.next_sibling if is_call(leaf.next_sibling) else None
    if text == "xrange" and "range" not in w.names.assignments:
        return "range"
    if (
        text == "range"
        and call
        and not call.next_sibling
        and word(leaf.parent.prev_sibling) == "in"
    ):
        return None  # a loop needs no list
    if text in CONSTRUCTORS and (call or _is_called_later(leaf)):
        return f"{w.runtime}.{'to_unicode' if text == 'unicode' else text}"
    if text in ("int", "float") and call and re.fullmatch(r"\([a-zA-Z_][^-+*/]*", plain(call)):
        return None if plain(call).startswith("(len(") else f"{w.runtime}.{text}"
    if text == "print":
        return f"{w.runtime}.print_function"
    if (
        text in ("isinstance", "hasattr")
        and call
        and re.search(r"\b(int|str|basestring)\b|__iter__", str(call))
    ):
        return f"{w.runtime}.{text}"
    return f"{w.runtime}.{text}" if text in BUILTINS else None


def _is_called_later(leaf: Tree) -> bool:
    """As in `map(str, xs)`, `defaultdict(set)` and `dict.fromkeys(xs)`."""
    call = leaf.parent.parent if kind(leaf.parent) == "arglist" else leaf.parent
    receiver = plain(call.prev_sibling).lstrip(".") if is_call(call) else ""
    is_passed = (receiver, leaf.value) in (
        ("map", "str"),
        ("defaultdict", "dict"),
        ("defaultdict", "set"),
    )
    return is_passed or (
        kind(leaf.parent) == "power" and plain(leaf.parent).startswith("dict.fromkeys")
    )


def number(w: Writer, leaf: Tree) -> str:
    digits = leaf.value.rstrip("lL")
    return f"0o{digits[1:]}" if re.fullmatch(r"0\d+", digits) else digits


def string(w: Writer, leaf: Tree) -> str | None:
    """A Python 2 `str` holds bytes. `runtime/strings.py` says how we keep those above 127."""
    quoted = leaf.value.lstrip("uUbBrRfF")
    flags = leaf.value[: -len(quoted)].lower()
    inside = quoted[3:-3] if quoted[:3] in ('"""', "'''") else quoted[1:-1]
    if "u" in flags or ("unicode_literals" in w.features and "b" not in flags):
        if "r" in flags:  # it is raw except for \u
            return repr(inside.encode("raw_unicode_escape").decode("raw_unicode_escape"))
        return None
    is_docstring = kind(leaf.parent) == "simple_stmt"
    has_odd_escape = "r" not in flags and re.search(r"\\[uUNx23]", inside)
    is_utf8 = not re.search("[\udc80-\udcff]", inside)
    if "f" in flags or not has_odd_escape and (inside.isascii() or (is_docstring and is_utf8)):
        return flags.replace("b", "") + quoted
    is_alone = "STRING" not in (kind(leaf.prev_sibling), kind(leaf.next_sibling))
    if is_alone and is_utf8 and w.encoding == "utf-8" and not has_odd_escape:
        return w.call("str", flags.replace("b", "") + quoted)
    data = inside.encode(w.encoding, "surrogateescape")
    data = data if "r" in flags else codecs.escape_decode(data)[0]
    return repr(
        data.decode(w.encoding, "replace")
        if is_docstring
        else data.decode("ascii", "surrogateescape")
    )


def arithmetic(w: Writer, node: Tree) -> str:
    """`a * b / c` becomes `div(a * b, c)`."""
    text = w.body(node.children[0])
    for k in range(1, len(node.children), 2):
        operator, operand = node.children[k : k + 2]
        if function := _old_operator(w, node.children[:k], operator.value, operand):
            gap = operator.prefix + operand.prefix  # it may hold a comment
            text = w.call(function, text, (gap if "\n" in gap else "") + w.body(operand))
        else:
            text += w.rest([operator, operand])
    return text


def _old_operator(w: Writer, left: list[Tree], symbol: str, right: Tree) -> str | None:
    """The runtime's function for this operator, if Python 3's might give something else."""
    if symbol == "%" and re.search(r"%(\(\w+\))?[-\d.]*[sf]", plain(left[-1])):
        return "interpolate"
    if symbol == "/":
        return "truediv" if "division" in w.features else "div"
    is_constant = {*map(kind, [*left[::2], right])} == {"NUMBER"}
    is_unchanged = is_constant or _is_text_or_list(left[-1]) or _is_text_or_list(right)
    return None if is_unchanged else OPERATORS.get(symbol)


def _is_text_or_list(node: Tree) -> bool:
    """Whether it is written out as one. No dtype is at stake in `"-" * n` and `[0] + rest`."""
    return kind(node) == "STRING" or (kind(node) == "atom" and word(node.children[0]) == "[")


def assignment(w: Writer, node: Tree) -> str | None:
    """`x += y` becomes `x = iadd(x, y)`."""
    target, operator, value = node.children[0], node.children[1], node.children[-1]
    symbol = word(operator).removesuffix("=")
    if symbol not in OPERATORS or not (function := _old_operator(w, [target], symbol, value)):
        return None
    starts = [leaf.parent.children[-1] for leaf in w.names.assignments.get(word(target), [])]
    if symbol == "+" and "STRING" in map(kind, starts):
        return None  # Python grows a string in place only for a plain `text += line`
    if any(map(is_call, target.pre_order())):  # the call in `x[draw()] /= 2` must be made once
        *owner, last = target.children
        text = w.call("updating", _trailers(w, owner)) + w.rest([last, operator, value])
        return None if function == "truediv" else text
    operand = f"({w.body(value)})" if kind(value) in ("testlist", "yield_expr") else w.body(value)
    return f"{w.body(target)} = {w.call('i' + function, w.body(target), operand)}"


def _comes_from(w: Writer, node: Tree, pattern: re.Pattern[str]) -> bool:
    """Whether the pattern is in this expression, or in one that is assigned to its variables."""
    sources = [binder(n) for leaf in node.leaves() for n in w.names.assignments.get(leaf.value, [])]
    values = [node, *(by.children[-1] for by in sources if kind(by) == "expr_stmt")]
    return any(pattern.search(plain(value)) for value in values)


def bounds(w: Writer, node: Tree) -> str:
    """Until version 1.12, NumPy took a slice such as `x[: 0.8 * n]`."""
    return _wrapping(
        w, node, "whole", lambda w, c: _comes_from(w, c, FLOAT_SOURCE) and kind(c) != "sliceop"
    )


def index(w: Writer, node: Tree) -> str | None:
    """Until version 1.23, NumPy took `x[where]` after `where = [slice(None)] * x.ndim`."""
    inside = node.children[1]
    if word(node.children[0]) != "[" or kind(inside) in ("subscript", "subscriptlist"):
        return None
    if not ("slice" in w.names.reads and _comes_from(w, inside, SLICE_SOURCE)):
        return None
    return _wrapping(w, node, "subscript", lambda w, child: child is inside)


def _wrapping(w: Writer, node: Tree, function: str, applies: Callable[[Writer, Tree], bool]) -> str:
    """The node, with a call of the runtime's function around some of its children."""
    return "".join(
        (child.prefix if k else "")
        + (w.call(function, w.body(child)) if applies(w, child) else w.body(child))
        for k, child in enumerate(node.children)
    )


def comparison(w: Writer, node: Tree) -> str | None:
    """None was less than everything, and bytes were text. Operands are prepared for that."""
    symbols = set(map(plain, node.children[1::2]))
    if symbols & {"<", "<=", ">", ">="}:
        return _wrapping(w, node, "ordered", _is_computed)
    if symbols <= {"==", "!=", "<>", "in", "notin"} and "NUMBER" not in map(kind, node.children):
        return _wrapping(w, node, "comparable", _is_computed)
    return None


def _is_computed(w: Writer, node: Tree) -> bool:
    """Whether it is a name, a call, an entry or an attribute, whose type is not plain to see."""
    return kind(node) in ("NAME", "power") and not re.match(r"len\(|i[ns]$", plain(node))


def chain(w: Writer, node: Tree) -> str:
    """A value with its calls, indices and attributes, and perhaps `** exponent`."""
    *base, symbol, exponent = node.children
    if word(symbol) != "**":
        return _trailers(w, node.children)
    if _old_operator(w, base[:1], "**", exponent):
        return w.call("pow", _trailers(w, base), w.body(exponent))
    return _trailers(w, base) + w.rest([symbol, exponent])


def _trailers(w: Writer, nodes: list[Tree]) -> str:
    """In `d.keys()[0]` and the like, the owner of a changed attribute is wrapped: `old(d).keys`."""
    first, *trailers = nodes
    text = w.body(first)
    for trailer in trailers:
        is_attribute = kind(trailer) == "trailer" and word(trailer.children[0]) == "."
        attribute = word(trailer.children[1]) if is_attribute else ""
        is_assigned = trailer.next_sibling is None and binder(trailer.parent) is not None
        is_changed = attribute in ATTRIBUTES or (
            attribute in METHODS and is_call(trailer.next_sibling)
        )
        if is_changed and not is_assigned:
            text = w.call("old", text)
        if (
            trailer is trailers[0]
            and is_call(trailer)
            and _is_builtin(w, first, "eval", "execfile")
        ):
            return _with_namespaces(w, first, trailer) + w.rest(trailers[1:])
        text += w.rest([trailer])
    return text


def _is_builtin(w: Writer, leaf: Tree, *names: str) -> bool:
    return word(leaf) in names and w.names.home(leaf.value, leaf) is None


def _with_namespaces(w: Writer, function: Tree, call: Tree) -> str:
    inside = call.children[1]
    arguments = [
        w.body(a) for a in (inside.children[::2] if kind(inside) == "arglist" else [inside])
    ]
    spaces = ["globals()", "locals()"] if len(arguments) == 1 else []
    future = [f"future={sorted(w.features)}"] if w.features else []
    return w.call(function.value, *arguments, *spaces, *future)


def brackets(w: Writer, node: Tree) -> str | None:
    opening, inside = word(node.children[0]), node.children[1]
    if opening == "`":
        return f"repr({w.body(inside) if kind(inside) != 'testlist1' else f'({w.body(inside)})'})"
    if opening == "{":
        is_set = word(inside) != "}" and ":" not in map(word, inside.children)
        is_comprehension = inside.children and kind(inside.children[-1]) == "comp_for"
        if word(inside) == "}":
            return w.call("dict")
        if is_set:  # a list keeps the order in which the members arrive
            return w.call(
                "set",
                f"[{w.rest(node.children[1:-1])}{node.children[-1].prefix}]",
            )
        return w.call("dict" if is_comprehension else "dict_literal", w.join(node.children))
    if (
        opening == "["
        and kind(scope := scope_of(node)) == "classdef"
        and "for" in map(word, node.leaves())
    ):
        # A list comprehension could read the variables of its class.
        own = {leaf.value for leaf in node.leaves() if is_variable(leaf) and binder(leaf)}
        read = {leaf.value for leaf in node.leaves() if is_variable(leaf)}
        if shared := ", ".join(sorted(read & w.names.bound_in(scope) - own)):
            return f"(lambda {shared}: {w.join(node.children)})({shared})"
    return None


def comprehension_loop(w: Writer, node: Tree) -> str:
    """`[... for x in xs]` assigned to the x around it: now `[... for _x in xs if [x := _x]]`."""
    leaked = [leaf.value for leaf in node.children[1].leaves() if _leaks(w, leaf)]
    copies = ", ".join(f"{name} := _{name}" for name in leaked)
    return (
        w.join(node.children[:4])
        + (f" if [{copies}]" if leaked else "")
        + w.rest(node.children[4:])
    )


def _leaks(w: Writer, target: Tree) -> bool:
    if not is_variable(target) or binder(target) is None or kind(scope_of(target)) == "classdef":
        return False
    child = target
    for parent in ancestors(target):
        if kind(parent) == "comp_for" and child is parent.children[3]:
            return False  # Python 3 allows no := there
        if kind(child) == "comp_for" and kind(parent) not in ("listmaker", "comp_for", "comp_if"):
            return False  # a generator has always had its own variables
        child = parent
    rivals = [
        leaf for leaf in w.names.assignments[target.value] if kind(binder(leaf)) == "comp_for"
    ]
    return any(
        w.names.outlives_its_loop(leaf) for leaf in rivals if scope_of(leaf) is scope_of(target)
    )


def anonymous_function(w: Writer, node: Tree) -> str | None:
    """`lambda (a, b): a` becomes `lambda _a_b: [a for (a, b) in [_a_b]][0]`."""
    parameters = node.children[1]
    listed = parameters.children if kind(parameters) == "varargslist" else [parameters]
    loops = [f" for {plain(p)} in [{parameter_name(p)}]" for p in listed if kind(p) == "vfpdef"]
    if not loops:
        return None
    return f"{w.join(node.children[:-1])} [({w.body(node.children[-1])}){''.join(loops)}][0]"


RULES: dict[str, Rule] = {
    "NAME": name,
    "NUMBER": number,
    "STRING": string,
    "NOTEQUAL": lambda w, leaf: "!=",
    "term": arithmetic,
    "arith_expr": arithmetic,
    "shift_expr": arithmetic,
    "expr_stmt": assignment,
    "comparison": comparison,
    "subscript": bounds,
    "trailer": index,
    "power": chain,
    "atom": brackets,
    "comp_for": comprehension_loop,
    "testlist_safe": lambda w, node: f"({w.join(node.children)})",  # [x for x in 1, 2]
    "lambdef": anonymous_function,
    "old_lambdef": anonymous_function,
}
