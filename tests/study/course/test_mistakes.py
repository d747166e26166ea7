"""Each plausible wrong solution fails its stage, with a hint that names the mistake.

A right solution passes, whatever its style.
"""

import json
import os
import sys
from collections import Counter
from compileall import compile_dir
from functools import cache
from pathlib import Path
from py_compile import PycInvalidationMode
from subprocess import PIPE, CompletedProcess, Popen

import pytest

from minitheano.study.course.grader import grade
from minitheano.study.course.skeleton import skeleton, write_folder
from minitheano.study.course.stages import STAGES

SOLVED = skeleton(len(STAGES) + 1)

WALK = "    seen: set[Apply] = set()\n"
PARENTS_FIRST = """\
    for variable in outputs:
        if variable.owner:
            yield variable.owner
            yield from walk(variable.owner.inputs, stop, inputs_of)
    return
"""
ADD_UP = "adjoints[operand] + share if operand in adjoints else share"
PAIRS = "zip(node.inputs, checked_shares(node, shares), strict=False)"
STORE = "        self.store(results[count:])\n"
ONE_BY_ONE = """\
        for k, variable in enumerate(self.program.updates):
            values = [shared.storage for shared in self.program.shared]
            variable.storage = self.code(*inputs, *values)[count + k]
"""
SUBSTITUTE = "    new = dict(replacements)\n"
NO_MEMO = """\
    def copy(v):
        if v in replacements or not v.owner:
            return replacements.get(v, v)
        return v.owner.rebuilt([copy(operand) for operand in v.owner.inputs]).output
    return [copy(v) for v in outputs]
"""
LARGEST = "np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf)"
CENTRAL = "(f(point + step) - f(point - step)) / (2 * h)"
FOUND = "function([x], grad(cost, x))(point)"
AGREE = f"np.allclose({FOUND}, wanted, atol=1e-6)"
LOG_P = "z - np.log(np.exp(z).sum(self.axes, keepdims=True))"
KEY = "(node.op, inputs, *"
NEW_AXES = "replace(node.op, axes=tuple(axis + 1 for axis in node.op.axes))"
PADDED = "padded(new, node.output.ndim) if is_batch(new, old) else new"
HOG = "    import numpy\n    hog = []\n    while True: hog.append(numpy.empty(10**7))\n"
WRAP = "return x if isinstance(x, Variable) else (seams.make_variable or Constant)(x)"
OUTPUTS = "tuple(Variable(type, None, self, k) for k, type in enumerate(types))"
LEAVES = "[variable for variable in ancestors(outputs) if variable.owner is None]"
KNOWN = "{leaf: leaf.data for leaf in leaves(outputs) if isinstance(leaf, Constant)} | given"
ALIVE = "    alive, most = set(outputs), 0\n"
SEEN_WHEN_PUSHED = """\
    stack = [(v.owner, False) for v in reversed(list(outputs)) if v.owner and v not in stop]
    seen = {node for node, _ in stack}
    while stack:
        node, done = stack.pop()
        if done:
            yield node
            continue
        stack.append((node, True))
        for v in reversed(list(inputs_of(node))):
            if v.owner and v not in stop and v.owner not in seen:
                seen.add(v.owner)
                stack.append((v.owner, False))
    return
"""
REVERSED_PREORDER = """\
    order, stack = {}, list(outputs)
    while stack:
        v = stack.pop()
        if v.owner and v not in stop and v.owner not in order:
            order[v.owner] = None
            stack += inputs_of(v.owner)
    yield from reversed(order)
    return
"""
COPY_WINS = """\
    new = dict(replacements)
    for node in topological_order(outputs):
        new[node.output] = node.rebuilt([new.get(v, v) for v in node.inputs]).output
    return [new.get(v, v) for v in outputs]
"""
ONE_KEY_AT_A_TIME = """\
    if len(replacements) > 1:
        for old, new in replacements.items():
            outputs = substitute(outputs, {old: new})
        return outputs
    new = dict(replacements)
"""
OUTPUTS_DIE = """\
    nodes = in_turn(topological_order(outputs))
    last = {x: node for node in nodes for x in node.inputs}
    alive, most = set(), 0
    for node in nodes:
        alive.add(node.output)
        most = max(most, len(alive))
        alive -= {x for x in node.inputs if last[x] is node}
    return most
"""
FREED_TWICE = """\
    nodes = in_turn(topological_order(outputs))
    last = {x: node for node in nodes for x in node.inputs if x.owner and x not in outputs}
    alive = most = 0
    for node in nodes:
        most = max(most, alive + 1)
        alive += 1 - sum(last.get(x) is node for x in node.inputs)
    return most
"""

# For each stage and module: what is right, what a student writes instead, and words of the hint.
TABLE = {
    (1, "graph/op"): [
        ("class Op:", "while True: pass\nclass Op:", "graph/op.py, line"),
        ("class Op:", "class Op", "cannot read graph/op.py, line"),
        ("map(as_variable, inputs)", "inputs", "through as_variable"),
        (
            "Apply(self, map(as_variable, inputs)).output",
            "Apply(self, map(as_variable, inputs)).outputs",
            "the node's output",
        ),
    ],
    (1, "graph/variables"): [
        (WRAP, "return Constant(x) if isinstance(x, (int, float)) else x", "any plain value"),
        (
            WRAP,
            "return x if isinstance(x, Variable) else Constant(np.array(x, float))",
            "keep integers",
        ),
        (WRAP, "return x if type(x) is Variable else Constant(x)", "are variables too"),
        ("arithmetic.sub(other, self)", "self - other", "wrong way round"),
    ],
    (1, "graph/node"): [
        (OUTPUTS, "tuple(Variable(t, None, self, types.index(t)) for t in types)", "equal types"),
        (
            OUTPUTS,
            "tuple(Variable(t, None, op, k) for k, t in enumerate(types))",
            "`owner` must be",
        ),
        (OUTPUTS, "(Variable(t, None, self, k) for k, t in enumerate(types))", "to a tuple"),
        (OUTPUTS, "tuple(Variable(t, self, k) for k, t in enumerate(types))", "`owner` must be"),
    ],
    (2, "graph/traverse"): [
        (WALK, PARENTS_FIRST, "wrong order"),
        (WALK, "    while True: pass\n", "endless loop"),
        (WALK, "    from minitheano.graph.traverse import walk\n", "imports minitheano"),
        (WALK, "    import minitheano\n", "imports minitheano"),
        (WALK, SEEN_WHEN_PUSHED, "wrong order"),
        (WALK, REVERSED_PREORDER, "wrong order"),
        ("iter(inputs_of(variable.owner))", "iter(variable.owner.inputs)", "Follow inputs_of"),
        (
            "and variable not in stop:",
            "and (node is None or variable not in stop):",
            "even if it is an output",
        ),
        (
            "            if node is not None:\n",
            (
                "            if len(path) == 1:\n"
                "                seen.clear()\n"
                "            if node is not None:\n"
            ),
            "a node twice",
        ),
        (
            LEAVES,
            "list({v: 0 for n in topological_order(outputs) for v in n.inputs if not v.owner})",
            "has no owner",
        ),
        (
            LEAVES,
            "list({v.name: v for v in ancestors(outputs) if not v.owner}.values())",
            "by their names",
        ),
        (
            LEAVES,
            "[v for n in topological_order(outputs) for v in n.inputs if not v.owner]",
            "each variable once",
        ),
    ],
    (3, "graph/elementwise"): [
        ("self.function(*values)", "self.funtion(*values)", "funtion"),
        ("self.function(*values)", "self.function(values)", "with a `*`"),
        ("self.function(*values)", "self.function(*values[:2])", "switch has three"),
        ("self.function(*values)", "np.array(self.function(*values), float)", "Keep the dtype"),
    ],
    (3, "interpreter"): [
        ("compute(*[", "compute([", "with a `*`"),
        (
            "for leaf in leaves(outputs)",
            "for n in topological_order(outputs) for leaf in n.inputs",
            "even if it is an output",
        ),
        ("node.op.compute(", "node.op.function(", "Every op has `compute`"),
        (
            "for node in topological_order(outputs):",
            "for node in [n for y in outputs for n in topological_order([y])]:",
            "more than once",
        ),
        (
            "| given",
            "| given | {w: w.storage for w in given if hasattr(w, 'storage')}",
            "comes from `given`",
        ),
        (
            "[values[output] for output in outputs]",
            "[value for v, value in values.items() if v in outputs]",
            "order of `outputs`",
        ),
        (
            "[values[operand] for operand in node.inputs]",
            "{x: values[x] for x in node.inputs}.values()",
            "both operands",
        ),
    ],
    (4, "graph/arithmetic"): [
        ("x: g / x", "x: 1 / x", "log forgets g"),
        ("x: g * out)", "x: g * np.exp(x))", "cannot call NumPy"),
        ("(g * y, g * x)", "(g * out / x, g * out / y)", "may be 0"),
        ("(g / y, -g * out / y)", "(g * out / x, -g * out / y)", "may be 0"),
        ("-g * out / y", "-g * x / (y ^ 2)", "is written **"),
        ("-g * out / y", "-g * x / y ^ 2", "is written **"),
        ("(g / y, -g * out / y)", "(g / y, -g * x / y * y)", "gives y a wrong share"),
        ("(g / y, -g * out / y)", "(g / y, g * x / y**2)", "wrong sign"),
        ("lambda g, out, x: g / x", "lambda g, out, x: g / out", "log gives x a wrong share"),
        ("lambda g, out, x: g * out)", "lambda g, out, x: out)", "exp forgets g"),
        ("(g * y, g * x)", "(g * x, g * y)", "order of the operands"),
        ("lambda g, out, x: -g,", "lambda g, out, x: -1,", "must build variables"),
        ("(g / y, -g * out / y)", "(g / y, -g * out**2 / x)", "may be 0"),
    ],
    (5, "graph/gradient"): [
        (ADD_UP, "share", "`=` where `+=`"),
        ("in reversed(", "in list(", "wrong order"),
        (PAIRS, f"dict({PAIRS}).items()", "apply_rule loses a share of x * x"),
        ("step_back(node, adjoints):", "dict(step_back(node, adjoints)).items():", "x * x"),
        ("adjoints = dict(seeds)", "adjoints = seeds", "changed `seeds`"),
        ("topological_order(seeds, stop)", "topological_order(seeds)", "no further"),
        (
            "topological_order(seeds, stop)",
            "topological_order(list(seeds)[:1], stop)",
            "several seeds",
        ),
        (
            "reversed(topological_order(seeds, stop))",
            "[n for s in seeds for n in reversed(topological_order([s], stop))]",
            "one walk",
        ),
        (
            "            adjoints[operand] = adj",
            (
                "            if operand in stop:\n"
                "                continue\n"
                "            adjoints[operand] = adj"
            ),
            "like any other",
        ),
        (" and node.output.type.is_float:", ":", "not a float"),
        ("and node.output.type.is_float:", "and not node.output.type.is_integer:", "a boolean"),
        (
            "cast(undo_broadcasting(share, operand), adjoint_dtype(operand))",
            "undo_broadcasting(share, operand)",
            "the dtype",
        ),
        ("adjoint_dtype(operand))\n", "operand.dtype)\n", "holds floats"),
        ("cast(undo_broadcasting(share, operand), ", "cast(share, ", "undo_broadcasting"),
        (
            "            if share is not None:\n",
            "            if share is None:\n                return\n            else:\n",
            "share of None",
        ),
        (
            "checked_shares(node, shares), strict=False",
            "checked_shares(node, shares), strict=True",
            "integers at the end",
        ),
        ("if node.output in adjoints and node", "if node", "has no adjoint"),
    ],
    (6, "graph/gradient"): [
        ("Sum.over(share, added)", "share[0]", "wrong values"),
        ("Sum.over(share, stretched, keepdims=True)", "share", "broadcast unsummed"),
        ("Sum.over(share, added)", "Sum.over(share, 0)", "any number of axes"),
        (
            "        share = Sum.over(share, added)",
            "        return Sum.over(share, added)",
            "broadcast unsummed",
        ),
        (
            "Sum.over(share, stretched, keepdims=True)",
            "Sum.over(share, stretched[0], keepdims=True)",
            "broadcast unsummed",
        ),
        (
            "        share = Sum.over(share, added)",
            "        for axis in added:\n            share = share.sum(axis)",
            "renumbers",
        ),
        ("Sum.over(share, added)", "share.mean(added)", "Sum the shares"),
    ],
    (6, "graph/reductions"): [
        ("count(x, self.axes, dtype)", "count(x, range(x.ndim), dtype)", "size of x"),
        ("count(x, self.axes, dtype)", "count(x, self.axes[:1], dtype)", "all the reduced axes"),
        ("fill(x, self.restore_axes(g, x))", "fill(x, g)", "lost axes back"),
        ("fill(x, self.restore_axes(g, x))", "self.restore_axes(g, x)", "fill the shape"),
        ("fill(x, self.restore_axes(g, x))", "0 * x + self.restore_axes(g, x)", "0 * x is NaN"),
        (
            "count(x, self.axes, dtype)",
            "math.prod(x.type.shape[k] for k in self.axes)",
            "need not know its lengths",
        ),
    ],
    (7, "graph/products"): [
        ("(a_transposed, g)", "(a, g)", "transposed"),
        ("_rotate(a, from_a)", "_rotate(a, self.depth)", "rotate it"),
        ("_rotate(b, self.depth)", "_rotate(b, from_b)", "rotate it"),
        ("_rotate(a, from_a), _rotate(b, self.depth)", "a.T, b.T", "rotate it"),
        (
            "Dot(from_b)(g, b_transposed), Dot(from_a)(a_transposed, g)",
            "Dot(from_a)(g, b_transposed), Dot(from_b)(a_transposed, g)",
            "A share's depth",
        ),
        ("_rotate(a, from_a), _rotate(b, self.depth)", "a, b", "transposed"),
    ],
    (7, "graph/probabilities"): [
        (LARGEST, "z.mean(axis, keepdims=True)", "subtracting the mean"),
        (LARGEST, "z.max()", "largest of all rows"),
        (LARGEST, "abs(z).max(axis, keepdims=True)", "own largest score"),
        (LARGEST, "z.max(-1, keepdims=True)", "axes that are given"),
        (
            "z - np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf)",
            "np.clip(z, -700, 700)",
            "Do not clip",
        ),
        ("np.add.reduce(weights, axis, keepdims=True)", "weights.sum(axis)", "keepdims"),
        ("(g * p).sum(self.axes, ", "(g * p).sum(-1, ", "axes that are given"),
        ("(g * p).sum(self.axes, ", "(g * p).sum(self.axes[0], ", "here (0, 1)"),
        ("p * (g - (g * p).sum(self.axes, keepdims=True))", "g * p * (1 - p)", "i = j"),
    ],
    (8, "graph/program"): [
        (STORE, ONE_BY_ONE, "one after another"),
        ("variable.storage = value", "variable.storage[...] = value", "do not write into it"),
        ("return results[:count]", "return results[: -len(self.program.updates)]", "[:-0]"),
        ("store(results[count:])", "store(results[-len(self.program.updates) :])", "[-0:]"),
        (
            "zip(self.program.updates, new_values, strict=True)",
            "zip(self.program.shared, new_values)",
            "in the order of",
        ),
        ("count = len(self.program.outputs)", "count = len(inputs)", "as there are outputs"),
        ("return results[:count]", "return results", "outputs alone"),
        (
            "for variable in self.program.shared]",
            "for variable in self.program.updates]",
            "self.program.shared",
        ),
        ("variable.storage = value", "variable.value = value", "`storage`"),
    ],
    (8, "graph/traverse"): [
        (SUBSTITUTE, NO_MEMO, "recurses too deeply"),
        ("new = dict(replacements)", "new = replacements", "changed `replacements`"),
        (SUBSTITUTE, COPY_WINS, "has an owner"),
        ("node.rebuilt([", "Apply(node.op, [", "is kept"),
        (
            "[new.get(variable, variable) for variable in outputs]",
            "[new[variable] for variable in outputs]",
            "A leaf",
        ),
        (SUBSTITUTE, ONE_KEY_AT_A_TIME, "must swap"),
        ("node.rebuilt([new.get(", "node.rebuilt([replacements.get(", "however far"),
    ],
    (9, "graph/codegen"): [
        ("topological_order(program.results)", "topological_order(program.outputs)", "results"),
        ("in node.equal_lengths", "in []", "lengths 3 and 1"),
        ("for result in program.results]", "for result in program.outputs]", "program.results"),
        ("in node.equal_lengths]", "in node.equal_lengths[:1]]", "each pair"),
        (
            "self.copy(result) for",
            "self.names.of(result) if result.owner else self.copy(result) for",
            "is a view",
        ),
        (
            "self.copy(result) for",
            "self.copy(result) if result in program.outputs else self.names.of(result) for",
            "Copy the new shared",
        ),
        ("f\"return [{', '.join(copies)}]\"", "f\"return {', '.join(copies)}\"", "`return [...]`"),
        ("lines.append(", "lines.insert(len(lines) - len(node.equal_lengths), ", "before its line"),
        (
            "self.names.of(operand) for",
            "operand.name or self.names.of(operand) for",
            "the same name",
        ),
    ],
    (9, "graph/elementwise"): [
        ("self.symbol and isinstance(self.function, np.ufunc)", "self.symbol", "np.ufunc"),
        ("{refer(self.function, self.name)}(", "np.{self.name}(", "`refer`"),
        ("{refer(self.function, self.name)}(", "np.{self.function.__name__}(", "`refer`"),
        (
            "return with_operator(self.symbol, operands)",
            "return f' {self.symbol} '.join(operands)",
            "goes in front",
        ),
    ],
    (10, "train"): [
        ("g * exp(z - out)", "g * exp(z) / (1 + exp(z))", "overflow"),
        ("g * exp(z - out)", "1 / (1 + exp(-z))", "forgets g"),
        (
            "function([x, y], cross_entropy,",
            "function([x, y], cross_entropy + 0.01 * (w**2).sum(),",
            "without the penalty",
        ),
        ("(w**2).sum()", "(w**2).mean()", "sum(w ** 2)"),
        ("y * z).mean()", "y * z).sum()", "the mean"),
        ("z > 0)", "z > 0.5)", "above 0"),
        ("z > 0)", "z >= 0)", "exactly 0"),
        ("(w**2).sum()", "((w**2).sum() + b**2)", "on w alone"),
        ("W - 0.13 * gW, b: b - 0.13 * gb", "W - 0.1 * gW, b: b - 0.1 * gb", "rate 0.13"),
        ("argmax(p, axis=1)", "argmax(p, axis=0)", "for each row"),
        ("points[i : i + 1], y: labels[i : i + 1]", "points[i:], y: labels[i:]", "one point"),
        (", b: b - 0.13 * gb", "", "moves W and b"),
        (
            "points[i : i + 1], y: labels[i : i + 1]",
            "shared(POINTS)[i : i + 1], y: shared(LABELS)[i : i + 1]",
            "data that it is given",
        ),
    ],
    (11, "checking"): [
        (CENTRAL, "(f(point + step) - f(point)) / h", "both directions"),
        ("/ (2 * h)", "/ h", "doubled"),
        ("step = np.zeros(point.shape)", "step = np.zeros_like(point)", "integers"),
        ("(weights * y).sum()", "y.sum()", "forgets g"),
        (AGREE, AGREE.replace("atol=1e-6", "rtol=0, atol=1e-6"), "relative"),
        ("g / (3 * out**2)", "g * out / (3 * abs(x))", "One of the four rules"),
        ("slopes = np.zeros(point.shape)", "slopes = np.zeros_like(point)", "integers"),
        ("/ (2 * h)", "/ 2 * h", "brackets"),
        ("np.ndindex(point.shape)", "range(len(point))", "one entry at a time"),
        (
            "    slopes = np.zeros(point.shape)",
            "    h, slopes = 1e-6, np.zeros(point.shape)",
            "`h` that is given",
        ),
        ("(weights * y).sum()", "(2 * y).sum()", "its own g"),
        ("size=function([x], y)(point).shape", "size=point.shape", "shape of x"),
        ("(weights * y).sum()", "(y * y).sum()", "a g of 0"),
        (
            "(weights * y).sum()",
            "(np.arange(weights.size).reshape(weights.shape) * y).sum()",
            "a g of 0",
        ),
        (
            AGREE,
            f"(abs({FOUND} - wanted) / abs(wanted)).max() < 1e-5",
            "absolute error",
        ),
        (
            AGREE,
            f"not (abs({FOUND} - wanted) > 1e-6 + 1e-5 * abs(wanted)).any()",
            "NaN",
        ),
        (
            AGREE,
            f"({FOUND} - wanted < 1e-6 + 1e-5 * abs(wanted)).all()",
            "sign of the difference",
        ),
        (
            AGREE,
            f"np.isclose({FOUND}.sum(), wanted.sum(), atol=1e-6)",
            "slope by slope",
        ),
        ("g / (3 * out**2)", "g / 3 * x ** (-2 / 3)", "other kinds of point"),
    ],
    (12, "own_ops"): [
        ("np.add.at(table, ids, rows)", "table[ids] += rows", "repeated"),
        ("table = table.copy()", "pass", "written into"),
        ("axes_of(ids) + axes_of(table)[1:]", "axes_of(table)", "`infer` gives"),
        (LOG_P, "np.log(np.exp(z) / np.exp(z).sum(self.axes, keepdims=True))", "rounded to 0"),
        ("g - exp(out) * g.sum(self.axes, keepdims=True)", "g * (1 - exp(out))", "every entry"),
        ("fill(table, cast(0, table.dtype))", "table", "otherwise zero"),
        ("z.max(self.axes, keepdims=True)", "z.max()", "largest of all rows"),
        ("z = z - z.max", "z -= z.max", "write into z"),
        (
            "g - exp(out) * g.sum(self.axes, keepdims=True)",
            "g - (g * exp(out)).sum(self.axes, keepdims=True)",
            "every entry",
        ),
        ("g - exp(out) *", "g - exp(z) / exp(z).sum(self.axes, keepdims=True) *", "overflow"),
        ("g.sum(self.axes, ", "g.sum(-1, ", "axes that are given"),
        (
            "np.add.at(table, ids, rows)",
            "for i, row in zip(ids, rows):\n            table[i] += row",
            "repeated",
        ),
        ("fill(table, cast(0, table.dtype)), g", "table * 0, g", "0 * table"),
        ("cast(0, table.dtype)", "0", "table's dtype"),
        ("return g, Lookup()", "return None, Lookup()", "slope 1"),
        (
            "axes_of(ids) + axes_of(table)[1:]",
            "(axes_of(ids)[0], axes_of(table)[1])",
            "each extent",
        ),
        ("Layout(table.dtype, axes_of(ids)", "Layout(ids.dtype, axes_of(ids)", "the dtype"),
        ("Layout(z.dtype,", "Layout('float64',", "the dtype"),
    ],
    (13, "transforms/rewriting"): [
        (KEY, "(node.op, node.inputs, *", "final forms of its inputs"),
        (KEY, "(node.op.name, inputs, *", "parameters and all"),
        (KEY, "(node.op, frozenset(inputs), *", "their order"),
        ("self.replace(node.output, replacement, name)", "[replacement]", "suit another"),
        (
            "(node.op, inputs, *[output.broadcastable for output in node.outputs])",
            "(id(node.op), inputs)",
            "two objects",
        ),
        ("not self.merge or content", "content", "self.merge"),
        (
            "                    return self.replace(node.output, replacement, name)\n",
            (
                "                    return self.replace(node.output, replacement, name)\n"
                "                break\n"
            ),
            "Every rule",
        ),
        ("self.rules.items():", "reversed(self.rules.items()):", "The first rule"),
        (
            "self.apply_rules(with_equal_inputs(node, inputs))",
            (
                "(new if (new := self.apply_rules(node)) != node.outputs\n"
                " else with_equal_inputs(node, inputs).outputs)"
            ),
            "not the original node",
        ),
        (
            "[self.final_form(output) for output in outputs]",
            "[self.final[output] for output in outputs]",
            "even of a leaf",
        ),
        (
            "tuple(map(self.final_form, node.inputs))",
            "tuple(self.final.get(x, x) for x in node.inputs)",
            "equal constants",
        ),
    ],
    (13, "stability"): [
        ("inner.op.axes", "(1,)", "softmax's axes"),
        ("node.op is log and ", "", "must not change"),
        ("(*inner.inputs)", "(*node.inputs)", "one LogSoftmax"),
        (
            "if node.op is log and (inner := match.made_by(node.inputs[0], Softmax)):",
            (
                "inner = node.inputs[0].owner\n"
                "    if node.op is log and isinstance(inner.op, Softmax):"
            ),
            "has no owner",
        ),
    ],
    (14, "transforms/forward"): [
        ("seeds[output] + adjoint if output in seeds else adjoint", "adjoint", "listed twice"),
        ("found[x] if x in found else zero_adjoint(x)", "found[x]", "zeros"),
        ("[zero_adjoint(output) for output in outputs]", "outputs", "new variable"),
        ("backward(u_times_jacobian, u, ", "backward(outputs, inputs, ", "where Lop gives"),
        ("else zero_adjoint(x) for", "else cast(0, x.dtype) for", "own shape"),
        (
            "backpropagate(seeds, apply_rule)",
            "backpropagate(seeds, apply_rule, inputs)",
            "does not stop",
        ),
        ("zero_adjoint(output) for output in outputs", "zero_adjoint(x) for x in inputs", "shape"),
        ("zero_adjoint(output) for", "output.type() for", "u without a value"),
        ("return backward(u_times", "return Lop(u_times", "`backward`"),
        ("u_times_jacobian, u, directions", "u_times_jacobian, inputs, directions", "back to u"),
    ],
    (14, "newton"): [
        ("point = point - ", "point -= ", "changed `point`"),
        (
            "Rop([grad(cost, x)], [x], [v])[0]",
            "grad((grad(cost, x) * v).sum(), x)",
            "a term too many",
        ),
        ("[x], [v])[0]", "[x], [v])", "one variable"),
        ("np.linalg.solve(columns, slopes[0])", "slopes[0] / np.diag(columns)", "whole of H"),
        ("np.eye(len(point))", "np.eye(2)", "any length"),
        ("range(steps)", "range(steps + 1)", "just `steps`"),
    ],
    (15, "transforms/batching"): [
        ("node.rebuilt(operands).outputs", "node.outputs", "rebuilt"),
        (
            "(batch := rule(node, *operands)) is not None",
            "[batch := rule(node, *operands)]",
            "None",
        ),
        (
            "any(map(is_batch, operands, node.inputs))",
            "any(new is not old for new, old in zip(operands, node.inputs))",
            "ask is_batch",
        ),
        ("not any(map(", "not all(map(", "One batch"),
        (
            "isinstance(node.op, kind)",
            "type(node.op) in (kind if isinstance(kind, tuple) else [kind])",
            "subclasses",
        ),
        ("self.new.get(output, output)", "self.new[output]", "not in self.new"),
    ],
    (15, "transforms/batching_rules"): [
        (PADDED, "new", "padded"),
        (PADDED, "padded(new, node.output.ndim)", "pad only batches"),
        (NEW_AXES, "type(node.op)(tuple(axis + 1 for axis in node.op.axes))", "other fields"),
        (
            "padded(new, node.output.ndim) if",
            "padded(new, max(x.ndim for x in operands) - 1) if",
            "axes of the output",
        ),
        (
            "axes=tuple(axis + 1 for axis in node.op.axes)",
            "axes=(node.op.axes[0] + 1,)",
            "each is one further",
        ),
        (
            "axes=tuple(axis + 1 for axis in node.op.axes)",
            "axes=[axis + 1 for axis in node.op.axes]",
            "stay a tuple",
        ),
    ],
    (15, "per_example"): [
        (
            "vmap(lambda x, y: grad(loss(x, y), w))(xs, ys)",
            "grad(vmap(loss)(xs, ys).sum(), w)",
            "only their sum",
        ),
        ("grad(loss(x, y), w)", "grad(loss(x, y), x)", "by w"),
    ],
    (16, "memory"): [
        ("sum(x.owner is not None for x in alive)", "len(alive)", "a leaf does not"),
        ("in_turn(topological_order(outputs))):", "topological_order(outputs)):", "in_turn"),
        (
            (
                "        alive.update(node.inputs)\n"
                "        most = max(most, sum(x.owner is not None for x in alive))\n"
            ),
            (
                "        most = max(most, sum(x.owner is not None for x in alive))\n"
                "        alive.update(node.inputs)\n"
            ),
            "operand and its result",
        ),
        (ALIVE, OUTPUTS_DIE, "An output stays alive"),
        (ALIVE, FREED_TWICE, "only once"),
    ],
    (16, "transforms/checkpointing"): [
        ("Recompute(turns[block])", "Recompute(0)", "turn of its own"),
        ("Recompute(turns[block])", "Recompute(-turns[block])", "last block first"),
        ("second.get(x, new)", "new", "all the way down"),
        ("    @cache\n", "", "only one Recompute"),
        ("second[x] if is_outsider else first.get(x, x)", "first.get(x, x)", "there twice"),
        (
            "return recomputed([first.get(output, output) for output in outputs], may_repeat)",
            "return [first.get(output, output) for output in outputs]",
            "Repeat the pass",
        ),
        ("for output in outputs], may_repeat)", "for output in outputs])", "inner blocks too"),
        ("if block and may_repeat(node):", "if block:", "Obey may_repeat"),
        ("if x in block else", "if x is block[0] else", "each argument"),
        (" and node.inputs[1:] == block:", ":", "Keep its marks"),
        (
            "first[node.output] = inputs[0]",
            "first[node.output] = second.get(node.inputs[0], inputs[0])",
            "leads to the mark",
        ),
        ("return Recompute(turns[block])(argument)", "return argument", "to a Recompute"),
        ("start_of(block, new) if", "start_of(block, x) if", "not the old graph"),
        ("first.get(output, output) for", "first[output] for", "is a leaf"),
    ],
    (17, "spirals"): [
        ("{t: t + 1}", "{}", "second step"),
        (" / (1 - 0.9**t)", "", "correction"),
        (" + 1e-8", "", "0 / 0"),
        ("tanh(tanh(x @ U + b) @ V + c)", "((x @ U + b) @ V + c)", "tanh between"),
        ("rate * updates[m] /", "rate * m /", "the new m"),
        ("shared(1.0)", "shared(0.0)", "t = 1"),
        (
            "(updates[v] / (1 - 0.99**t)) ** 0.5 + 1e-8",
            "(updates[v] / (1 - 0.99**t) + 1e-8) ** 0.5",
            "after the square root",
        ),
        (
            "0.99 * v + 0.01 * g**2\n        size = (updates[v] / (1 - 0.99**t))",
            "0.999 * v + 0.001 * g**2\n        size = (updates[v] / (1 - 0.999**t))",
            "0.9 and 0.99",
        ),
        (
            "m, v = shared(0 * w.get_value()), shared(0 * w.get_value())",
            "m = v = shared(0 * w.get_value())",
            "two shared variables",
        ),
        (
            "shared(0 * w.get_value()), shared(0 * w.get_value())",
            "[shared(np.zeros(len(w.get_value()))) for _ in 'mv']",
            "shape of their weight",
        ),
        ("function([x], p)", "function([x], log(p))", "probabilities"),
        ("[arange(y.shape[0]), y]", "[:, y]", "its own label"),
        ("arange(y.shape[0])", "arange(300)", "any number of points"),
    ],
    (18, "words"): [
        ("-np.inf", "0", "score of 0"),
        (">= position", "> position", "see itself"),
        (" / WIDTH**0.5", "", "root of WIDTH"),
        ("(h + mixed)", "mixed", "h is added"),
        ("word[1:]]", "word[:-1]]", "letter after it"),
        ("stabilized(vmap(loss)(words).mean())", "vmap(loss)(words).mean()", "Stabilize"),
        ("position[:, None] >= position", "position[:, None] <= position", "looks at later"),
        (
            "softmax(switch(position[:, None] >= position, scores, -np.inf))",
            "softmax(scores) * (position[:, None] >= position)",
            "before the softmax",
        ),
        ("scores, -np.inf", "scores, -100", "exactly 0"),
        ("WIDTH**0.5", "WIDTH", "root of WIDTH"),
        ("queries @ keys.T", "keys @ queries.T", "query i times key j"),
        ("P[: letters.shape[0]]", "P", "shorter than P"),
        (
            "log(p)[arange(p.shape[0]), word[1:]]",
            "log(p[arange(p.shape[0]), word[1:]])",
            "after the log",
        ),
        ("-log(p)[", "-log(p + 1e-12)[", "small number"),
        ("word[1:]].mean()", "word[1:]].sum()", "mean over the positions"),
        (
            "stabilized(vmap(loss)(words).mean())",
            "vmap(lambda word: stabilized(loss(word)))(words).mean()",
            "batch the cost first",
        ),
        ("weights, 0.01))", "weights, 0.1))", "rate 0.01"),
        ("adam(cost, weights,", "adam(cost, weights[2:],", "Every weight"),
    ],
}
MISTAKES = [
    pytest.param(stage, module, *row, id=f"{stage}-{row[2]}")
    for (stage, module), rows in TABLE.items()
    for row in rows
]

WALK_WITH_FLAGS = """\
    stack, done, order = [(v, False) for v in reversed(list(outputs))], set(), []
    while stack:
        v, ready = stack.pop()
        if v.owner and v not in stop and v.owner not in done:
            if ready:
                done.add(v.owner)
                order.append(v.owner)
            else:
                stack += [(v, True), *[(x, False) for x in inputs_of(v.owner)][::-1]]
    yield from order
    return
"""
LISTS_OF_SHARES = """\
    shares = {v: [seed] for v, seed in seeds.items()}
    def totals():
        return {v: sum(each[1:], each[0]) for v, each in shares.items()}
    for node in topological_order(list(seeds), stop)[::-1]:
        for operand, share in step_back(node, totals()):
            shares.setdefault(operand, []).append(share)
    return totals()
"""
WHOLE_JACOBIAN = """\
    f = function([x], y)
    for k in np.ndindex(weights.shape):
        found = function([x], grad(y[k] if k else y, x))(point)
        wanted = finite_differences(lambda point: f(point)[k], point, 1e-5)
        if not (abs(found - wanted) <= 1e-7 + 1e-5 * abs(wanted)).all():
            return False
    return True
"""
ONE_PASS_EACH = """\
    passes = [backpropagate({y: u}, apply_rule) for y, u in zip(outputs, adjoints)]
    return [sum((found[x] for found in passes if x in found), zero_adjoint(x)) for x in inputs]
"""
LIFETIMES = """\
    nodes = in_turn(topological_order(outputs))
    last = {x: k for k, node in enumerate(nodes) for x in node.inputs}
    last |= {x: len(nodes) for x in outputs}
    return max(sum(last[n.output] >= k for n in nodes[: k + 1]) for k in range(len(nodes)))
"""
COPY_ON_DEMAND = """\
    @cache
    def copy(x, again):
        node, block = x.owner, block_of.get(x.owner)
        if node is None:
            return x
        if isinstance(node.op, Checkpoint) and node.inputs[1:] == block:
            return copy(node.inputs[0], False)
        if again and not (block and may_repeat(node)):
            return copy(x, False)
        inputs = [copy(v, again or block_of.get(v.owner) != block) for v in node.inputs]
        if again:
            pairs = zip(node.inputs, inputs)
            inputs = [start_of(block, new) if v in block else new for v, new in pairs]
        return with_equal_inputs(node, inputs).output

    for node in nodes:
        copy(node.output, False)
    return recomputed([copy(output, False) for output in outputs], may_repeat)
"""

# Right solutions in another style: the stage, the module, our code, and the student's.
OTHER_STYLES = [
    (2, "graph/traverse", WALK, WALK_WITH_FLAGS),
    (5, "graph/gradient", "    adjoints = dict(seeds)\n", LISTS_OF_SHARES),
    (
        5,
        "graph/gradient",
        "if share is not None:",
        "if share is not None and operand.type.is_float:",
    ),
    (7, "graph/probabilities", LARGEST, "np.logaddexp.reduce(z, axis, keepdims=True)"),
    (11, "checking", "    cost = (weights * y).sum()\n", WHOLE_JACOBIAN),
    (
        11,
        "checking",
        "(weights * y).sum()",
        "(np.linspace(1, 2, weights.size).reshape(weights.shape) * y).sum()",
    ),
    (
        12,
        "own_ops",
        "np.add.at(table, ids, rows)",
        "for k in np.ndindex(ids.shape):\n            table[ids[k]] += rows[k]",
    ),
    (
        13,
        "transforms/rewriting",
        "(node.op, inputs, *[output.broadcastable for output in node.outputs])",
        "(node.op, *inputs)",
    ),
    (14, "transforms/forward", "    seeds: dict[Variable, Variable] = {}\n", ONE_PASS_EACH),
    (
        14,
        "newton",
        "    return Rop([grad(cost, x)]",
        "    from transforms import Lop\n    return Lop([grad(cost, x)]",
    ),
    (
        15,
        "transforms/batching_rules",
        "Apply(node.op, lined_up).output",
        "node.op(*[padded(x, node.output.ndim) for x in as_batches(node, operands)])",
    ),
    (16, "memory", ALIVE, LIFETIMES),
    (16, "transforms/checkpointing", "    def as_read_by(", COPY_ON_DEMAND + "    def as_read_by("),
    (
        17,
        "spirals",
        "    t = shared(1.0)\n    updates = {t: t + 1}\n",
        "    count = shared(0)\n    t = count + 1\n    updates = {count: t}\n",
    ),
    (
        18,
        "words",
        "switch(position[:, None] >= position, scores, -np.inf)",
        "scores - 1e9 * (position[:, None] < position)",
    ),
]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """`folders(stage)` is a folder that is solved up to that stage, and no further."""

    @cache
    def solved(stage):
        folder = tmp_path_factory.mktemp(f"stage{stage}")
        write_folder(folder, from_stage=stage + 1)
        compile_dir(folder, quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
        return folder

    return solved


@pytest.fixture(scope="module")
def forking_run():
    """Stands in for the grader's `subprocess.run`, at a fifth of the cost."""
    command = [sys.executable, "-B", Path(__file__).with_name("forking_pytest.py")]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=env) as runner:

        def run(command, cwd, env, **_):
            arguments = command[command.index("pytest") + 1 :]
            print(json.dumps([arguments, cwd, env], default=str), file=runner.stdin, flush=True)
            assert runner.stdout.readline() == "done\n"
            return CompletedProcess(command, 0, b"", b"")

        yield run


@pytest.fixture
def quickly(monkeypatch, forking_run):
    if hasattr(os, "fork"):
        monkeypatch.setattr("subprocess.run", forking_run)


def hints(folder, stages, module, ours, theirs):
    """The hint for each stage, or None for a pass, while `module` has the student's code."""
    file = folder / f"{module}.py"
    solved = file.read_text("utf-8")
    file.write_text(solved.replace(ours, theirs), "utf-8")
    try:
        return [result["hint"] for result in grade(folder, stages)["results"]]
    finally:
        file.write_text(solved, "utf-8")


def test_each_change_has_one_place_in_the_source():
    rows = [mistake.values for mistake in MISTAKES] + OTHER_STYLES
    assert [ours for _, module, ours, *_ in rows if SOLVED[f"{module}.py"].count(ours) != 1] == []


def test_every_stage_has_three_mistakes():
    counts = Counter(mistake.values[0] for mistake in MISTAKES)
    assert [stage.number for stage in STAGES if counts[stage.number] < 3] == []


@pytest.mark.slow
@pytest.mark.parametrize("stage, module, right, wrong, words", MISTAKES)
def test_a_mistake_gets_its_hint(folders, quickly, stage, module, right, wrong, words):
    (hint,) = hints(folders(stage), [stage], module, right, wrong)
    assert words in hint


@pytest.mark.slow
@pytest.mark.parametrize("stage, module, ours, theirs", OTHER_STYLES, ids=lambda x: str(x)[:20])
def test_a_right_solution_in_another_style_passes(folders, quickly, stage, module, ours, theirs):
    assert hints(folders(stage), [stage], module, ours, theirs) == [None]


@pytest.mark.parametrize(
    "code, words",
    [("import pdb; pdb.set_trace()", "pdb"), ("import os; os._exit(0)", "ended early")],
)
def test_a_solution_that_ends_the_process_fails_with_a_message(folders, code, words):
    assert words in hints(folders(2), [2], "graph/traverse", WALK, f"    {code}\n")[0]


def test_the_users_settings_neither_choose_the_checks_nor_turn_them_off(folders, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k none")
    assert "wrong order" in hints(folders(2), [2], "graph/traverse", WALK, PARENTS_FIRST)[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_solution_that_exhausts_memory_fails_with_a_message(folders):
    first, second = hints(folders(2), [2, 3], "graph/traverse", WALK, HOG)
    assert "too much memory" in first and "ran out of time or memory" in second


def test_a_stage_that_fails_early_does_not_fail_the_next(tmp_path):
    write_folder(tmp_path, from_stage=13)
    (tmp_path / "checking.py").write_text(skeleton()["checking.py"], "utf-8")
    assert [result["passed"] for result in grade(tmp_path, [11, 12])["results"]] == [False, True]
