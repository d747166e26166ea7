"""The translator's rules for expressions that Python 3 lacks, or gives another value.

A *helper* is a function of `runtime/` that gives Python 2's result, such as `_py2.div`. The
examples below mostly leave out the `_py2.`.

`RULES`, at the end, says which function translates which kind of node. `writer.py` explains how a
rule is used, and `trees.py` explains the kinds of node.
"""

import codecs
import re
from collections.abc import Callable

from .changed import ATTRIBUTES, BUILTINS, CALLED, METHODS
from .statements import parameter_name
from .trees import Tree, ancestors, binder, is_call, is_variable, items, kind, plain, scope_of, word
from .writer import Rule, Writer

# We assume that `from module import *` never redefines these builtins.
NEVER_IMPORTED = {*CALLED, "range", "xrange", "zip", "sorted", "print"}

# The helper for each operator. They all need one, because NumPy 1 chose other dtypes than NumPy 2.
OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "//": "floordiv", "%": "mod", "**": "pow",
    "<<": "lshift", ">>": "rshift",
}  # fmt: skip
# Signs in the source that an expression may give a float, or a list of slices.
FLOAT_SOURCE = re.compile(r"\d\.|\.\d|\b(round|ceil|floor|sqrt|float)\(")
SLICE_SOURCE = re.compile(r"\bslice\(")


def name(w: Writer, leaf: Tree) -> str | None:
    """A builtin that has changed, such as `map`, becomes `_py2.map`. Variables stay as they are."""
    text = leaf.value
    if text in ("async", "await"):  # these are keywords now
        return f"{text}_"
    if text == "print" and "print_function" not in w.features:  # `print` alone on its line
        return w.call("print")
    if not is_variable(leaf) or kind(leaf.parent) == "global_stmt":
        return None
    if binder(leaf):
        return f"_{text}" if _leaks(w, leaf) else None
    if text in w.taken or not (old := _old_builtin(w, leaf)):
        return None
    home = w.names.home(text, leaf)
    if home is None and (not w.has_unknown_names or text in NEVER_IMPORTED):
        return old
    if home and kind(home) != "file_input" or _comprehension_targets(w, text):
        return None
    # The module may or may not have assigned the name by now, as in `file = file(path)`.
    return f"globals().get({text!r}, {old})"


def _old_builtin(w: Writer, leaf: Tree) -> str | None:
    """The new text for a builtin, or None if Python 3's builtin will do."""
    text, after = leaf.value, leaf.next_sibling
    if text == "xrange" and not w.names.assignments["range"]:
        return "range"
    is_after_in = word(leaf.parent.prev_sibling) == "in"
    if text == "range" and is_after_in and is_call(after) and not after.next_sibling:
        return None  # `for k in range(n)` needs no list
    if text == "print" or (text in CALLED and (is_call(after) or _is_called_later(leaf))):
        text = {"print": "print_function", "unicode": "to_unicode"}.get(text, text)
    elif text not in BUILTINS:
        return None
    return f"{w.runtime}.{text}"


def _is_called_later(leaf: Tree) -> bool:
    """Whether this class name is called indirectly, as in `map(str, x)` or `dict.fromkeys`."""
    call = leaf.parent.parent if kind(leaf.parent) == "arglist" else leaf.parent
    receiver = plain(call.prev_sibling).lstrip(".") if is_call(call) else ""
    is_passed = f"{receiver}({leaf.value})" in ("map(str)", "defaultdict(dict)", "defaultdict(set)")
    return is_passed or plain(leaf.parent).startswith(f"{leaf.value}.fromkeys")


def number(w: Writer, leaf: Tree) -> str:
    """`10L` becomes `10`, and the octal `010` becomes `0o10`."""
    digits = leaf.value.rstrip("lL")
    return f"0o{digits[1:]}" if re.fullmatch(r"0\d+", digits) else digits


def string(w: Writer, leaf: Tree) -> str | None:
    """A string literal. Without `u` it held bytes, which we keep as `runtime/strings.py` says."""
    quoted = leaf.value.lstrip("uUbBrRfF")
    flags = leaf.value[: -len(quoted)].lower()
    inside = quoted[3:-3] if quoted[:3] in ('"""', "'''") else quoted[1:-1]
    if "u" in flags or ("unicode_literals" in w.features and "b" not in flags):
        if "r" in flags:  # `ur"..."` was raw, except that \u still made a character
            return repr(inside.encode("raw_unicode_escape").decode("raw_unicode_escape"))
        return None
    is_docstring = kind(leaf.parent) == "simple_stmt"
    # In bytes, \u and \N were no escapes, and \x, \2 or \3 may make a byte above 127.
    has_odd_escape = "r" not in flags and re.search(r"\\[uUNx23]", inside)
    is_utf8 = not re.search("[\udc80-\udcff]", inside)
    if "f" in flags or not has_odd_escape and (inside.isascii() or (is_docstring and is_utf8)):
        return flags.replace("b", "") + quoted
    is_alone = "STRING" not in (kind(leaf.prev_sibling), kind(leaf.next_sibling))
    if is_alone and is_utf8 and w.encoding == "utf-8" and not has_odd_escape:
        # This keeps a word such as "café" readable in a converted file.
        return w.call("str", flags.replace("b", "") + quoted)
    data = inside.encode(w.encoding, "surrogateescape")
    data = data if "r" in flags else codecs.escape_decode(data)[0]
    return repr(
        data.decode(w.encoding, "replace")
        if is_docstring
        else data.decode("ascii", "surrogateescape")
    )


def arithmetic(w: Writer, node: Tree) -> str:
    """`a * b / c` becomes `div(mul(a, b), c)`."""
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
    """The helper for this operator, or None if Python 3's operator is sure to give the same."""
    if symbol == "%" and re.search(r"%(\(\w+\))?[-\d.]*[sf]", plain(left[-1])):
        return "interpolate"
    if symbol == "/":
        return "truediv" if "division" in w.features else "div"
    is_constant = {*map(kind, [*left[::2], right])} == {"NUMBER"}
    is_unchanged = is_constant or _is_text_or_list(left[-1]) or _is_text_or_list(right)
    return None if is_unchanged else OPERATORS.get(symbol)


def _is_text_or_list(node: Tree) -> bool:
    """Whether the node is a string or list literal. `"-" * n` and `[0] + rest` need no helper."""
    return kind(node) == "STRING" or (kind(node) == "atom" and word(node.children[0]) == "[")


def assignment(w: Writer, node: Tree) -> str | None:
    """`x += y` becomes `x = iadd(x, y)`."""
    target, operator, value = node.children[0], node.children[1], node.children[-1]
    symbol = word(operator).removesuffix("=")
    if symbol not in OPERATORS or not (function := _old_operator(w, [target], symbol, value)):
        return None
    starts = [leaf.parent.children[-1] for leaf in w.names.assignments[word(target)]]
    if symbol == "+" and "STRING" in map(kind, starts):
        return None  # a plain `text += line` is fast, because Python need not copy the text
    if any(map(is_call, target.pre_order())):  # the call in `x[draw()] /= 2` must be made once
        *owner, last = target.children
        text = w.call("updating", _trailers(w, owner)) + w.rest([last, operator, value])
        return None if function == "truediv" else text
    operand = f"({w.body(value)})" if kind(value) in ("testlist", "yield_expr") else w.body(value)
    return f"{w.body(target)} = {w.call('i' + function, w.body(target), operand)}"


def _comes_from(w: Writer, node: Tree, pattern: re.Pattern[str]) -> bool:
    """Whether `pattern` matches this expression's text, or a value assigned to its variables."""
    sources = [binder(n) for leaf in node.leaves() for n in w.names.assignments[leaf.value]]
    values = [node, *(by.children[-1] for by in sources if kind(by) == "expr_stmt")]
    return any(pattern.search(plain(value)) for value in values)


def bounds(w: Writer, node: Tree) -> str:
    """The bounds of a slice. Until version 1.12, NumPy accepted floats, as in `x[: 0.8 * n]`."""
    return _wrapping(
        w, node, "whole", lambda c: _comes_from(w, c, FLOAT_SOURCE) and kind(c) != "sliceop"
    )


def index(w: Writer, node: Tree) -> str | None:
    """`x[where]`, if `where` may be a list of slices. Until 1.23, NumPy took that for a tuple."""
    inside = node.children[1]
    if word(node.children[0]) != "[" or kind(inside) in ("subscript", "subscriptlist"):
        return None
    if w.names.reads["slice"] and _comes_from(w, inside, SLICE_SOURCE):
        return _wrapping(w, node, "subscript", lambda child: child is inside)
    return None


def _wrapping(w: Writer, node: Tree, function: str, applies: Callable[[Tree], bool]) -> str:
    """The text of the node, with a call of the helper around each child that `applies` picks."""
    return "".join(
        child.prefix + (w.call(function, w.body(child)) if applies(child) else w.body(child))
        for child in node.children
    ).removeprefix(node.prefix)


def comparison(w: Writer, node: Tree) -> str | None:
    """Wrap the operands in helpers, so that None is below everything and bytes equal text."""
    symbols = set(map(plain, node.children[1::2]))
    if symbols & {"<", "<=", ">", ">="}:
        return _wrapping(w, node, "ordered", _is_computed)
    if symbols <= {"==", "!=", "<>", "in", "notin"} and "NUMBER" not in map(kind, node.children):
        return _wrapping(w, node, "comparable", _is_computed)
    return None


def _is_computed(node: Tree) -> bool:
    """Whether an operand's type is unknown. The words `in` and `is` are NAME tokens too."""
    return kind(node) in ("NAME", "power") and not re.match(r"len\(|i[ns]$", plain(node))


def chain(w: Writer, node: Tree) -> str:
    """A value with what follows it, such as `f(x).y[0] ** 2`."""
    *base, symbol, exponent = node.children
    if word(symbol) != "**":
        return _trailers(w, node.children)
    if _old_operator(w, base[:1], "**", exponent):
        return w.call("pow", _trailers(w, base), w.body(exponent))
    return _trailers(w, base) + w.rest([symbol, exponent])


def _trailers(w: Writer, nodes: list[Tree]) -> str:
    """A value with its calls, indices and attributes. `d.keys()` becomes `old(d).keys()`."""
    first, *trailers = nodes
    text = w.body(first)
    is_eval = word(first) in ("eval", "execfile") and not w.names.home(first.value, first)
    if is_eval and trailers and is_call(trailers[0]):
        source, *spaces = items(trailers.pop(0).children[1], "arglist")
        text = w.call_on_source(first.value, source, *map(w.body, spaces))
    for trailer in trailers:
        attribute = word(trailer.children[1]) if word(trailer.children[0]) == "." else ""
        after = trailer.next_sibling
        is_changed = attribute in ATTRIBUTES or (attribute in METHODS and is_call(after))
        if is_changed and (after or not binder(trailer.parent)):  # not the target in `x.next = y`
            text = w.call("old", text)
        text += w.rest([trailer])
    return text


def brackets(w: Writer, node: Tree) -> str | None:
    """Backticks become `repr`, and `{...}` becomes a dict or a set that has Python 2's order."""
    opening, inside = word(node.children[0]), node.children[1]
    if opening == "`":
        return f"repr(({w.body(inside)}))"
    if word(inside) == "}":
        return w.call("dict")
    if opening == "{" and ":" in map(word, inside.children):
        is_comprehension = kind(inside.children[-1]) == "comp_for"
        return w.call("dict" if is_comprehension else "dict_literal", w.join(node.children))
    if opening == "{":  # the members go in a list, which keeps the order in which they are added
        return w.call("set", f"[{w.rest([inside])}{node.children[-1].prefix}]")
    scope = scope_of(node)
    if opening == "[" and kind(scope) == "classdef" and "for" in map(word, node.leaves()):
        # A list comprehension in a class could read the class's variables. We pass them in.
        variables = list(filter(is_variable, node.leaves()))
        outer = set(map(word, variables)) - set(map(word, filter(binder, variables)))
        if shared := ", ".join(sorted(outer & w.names.bound_in(scope))):
            return f"(lambda {shared}: {w.join(node.children)})({shared})"
    return None


def comprehension_loop(w: Writer, node: Tree) -> str:
    """In Python 2, the variable of a list comprehension *leaked*: it kept its value afterwards.

    Where that matters, `[... for x in xs]` becomes `[... for _x in xs if [x := _x]]`.
    """
    leaked = [leaf.value for leaf in node.children[1].leaves() if _leaks(w, leaf)]
    copies = ", ".join(f"{name} := _{name}" for name in leaked)
    return (
        w.join(node.children[:4])
        + (f" if [{copies}]" if leaked else "")
        + w.rest(node.children[4:])
    )


def _leaks(w: Writer, target: Tree) -> bool:
    """Whether the leaf is the variable of a list comprehension, and must keep its last value."""
    scope = scope_of(target)
    if kind(binder(target)) != "comp_for" or kind(scope) == "classdef":
        return False
    child = target
    for parent in ancestors(target):
        if kind(parent) == "comp_for" and child is parent.children[3]:
            return False  # Python 3 allows no := in the sequence after `in`
        if kind(child) == "comp_for" and kind(parent) not in ("listmaker", "comp_for", "comp_if"):
            return False  # a generator has always had its own variables
        child = parent
    # The comprehensions of one scope that use this name must all leak, or none.
    namesakes = _comprehension_targets(w, target.value)
    return any(w.names.outlives_its_loop(leaf) for leaf in namesakes if scope_of(leaf) is scope)


def _comprehension_targets(w: Writer, name: str) -> list[Tree]:
    """Each place in the module where a comprehension has `name` as its variable."""
    return [leaf for leaf in w.names.assignments[name] if kind(binder(leaf)) == "comp_for"]


def anonymous_function(w: Writer, node: Tree) -> str | None:
    """`lambda (a, b): a` becomes `lambda _a_b: [a for (a, b) in [_a_b]][0]`."""
    listed = items(node.children[1], "varargslist")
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
