"""Each plausible wrong solution fails its stage, with a hint that names the mistake."""

import sys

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
AGREE = "np.allclose(function([x], grad(cost, x))(point), wanted, atol=1e-6)"
LOG_P = "z - np.log(np.exp(z).sum(self.axes, keepdims=True))"
KEY = "(node.op, inputs, *"
NEW_AXES = "replace(node.op, axes=tuple(axis + 1 for axis in node.op.axes))"
PADDED = "padded(new, node.output.ndim) if is_batch(new, old) else new"
HOG = "    import numpy\n    hog = []\n    while True: hog.append(numpy.empty(10**7))\n"

# For each stage and module: what is right, what a student writes instead, and words of the hint.
TABLE = {
    (1, "graph/op"): [
        ("class Op:", "while True: pass\nclass Op:", "graph/op.py, line"),
        ("class Op:", "class Op", "cannot read graph/op.py, line"),
        ("map(as_variable, inputs)", "inputs", "through as_variable"),
    ],
    (2, "graph/traverse"): [
        (WALK, PARENTS_FIRST, "wrong order"),
        (WALK, "    while True: pass\n", "endless loop"),
        (WALK, "    import pdb; pdb.set_trace()\n", "pdb"),
        (WALK, "    import os; os._exit(0)\n", "ended early"),
        (WALK, "    from minitheano.graph.traverse import walk\n", "imports minitheano"),
        (WALK, "    import minitheano\n", "imports minitheano"),
    ],
    (3, "graph/elementwise"): [
        ("self.function(*values)", "self.funtion(*values)", "funtion"),
        ("self.function(*values)", "self.function(values)", "with a `*`"),
    ],
    (3, "interpreter"): [("compute(*[", "compute([", "with a `*`")],
    (4, "graph/arithmetic"): [
        ("x: g / x", "x: 1 / x", "log forgets g"),
        ("x: g * out)", "x: g * np.exp(x))", "cannot call NumPy"),
        ("(g * y, g * x)", "(g * out / x, g * out / y)", "may be 0"),
        ("(g / y, -g * out / y)", "(g * out / x, -g * out / y)", "may be 0"),
        ("-g * out / y", "-g * x / (y ^ 2)", "is written **"),
        ("-g * out / y", "-g * x / y ^ 2", "is written **"),
    ],
    (5, "graph/gradient"): [
        (ADD_UP, "share", "`=` where `+=`"),
        ("in reversed(", "in list(", "wrong order"),
        (PAIRS, f"dict({PAIRS}).items()", "apply_rule loses a share of x * x"),
        ("step_back(node, adjoints):", "dict(step_back(node, adjoints)).items():", "x * x"),
    ],
    (6, "graph/gradient"): [
        ("Sum.over(share, added)", "share[0]", "wrong values"),
        ("Sum.over(share, stretched, keepdims=True)", "share", "broadcast unsummed"),
    ],
    (7, "graph/products"): [
        ("(a_transposed, g)", "(a, g)", "transposed"),
        ("_rotate(a, from_a)", "_rotate(a, self.depth)", "rotate it"),
        ("_rotate(b, self.depth)", "_rotate(b, from_b)", "rotate it"),
    ],
    (7, "graph/probabilities"): [(LARGEST, "z.mean(axis, keepdims=True)", "subtracting the mean")],
    (8, "graph/program"): [
        (STORE, ONE_BY_ONE, "one after another"),
        ("variable.storage = value", "variable.storage[...] = value", "do not write into it"),
        ("return results[:count]", "return results[: -len(self.program.updates)]", "[:-0]"),
        ("store(results[count:])", "store(results[-len(self.program.updates) :])", "[-0:]"),
    ],
    (8, "graph/traverse"): [(SUBSTITUTE, NO_MEMO, "recurses too deeply")],
    (9, "graph/codegen"): [
        ("topological_order(program.results)", "topological_order(program.outputs)", "results"),
        ("in node.equal_lengths", "in []", "lengths 3 and 1"),
    ],
    (10, "train"): [("g * exp(z - out)", "g * exp(z) / (1 + exp(z))", "overflow")],
    (11, "checking"): [
        (CENTRAL, "(f(point + step) - f(point)) / h", "both directions"),
        ("/ (2 * h)", "/ h", "doubled"),
        ("step = np.zeros(point.shape)", "step = np.zeros_like(point)", "integers"),
        ("(weights * y).sum()", "y.sum()", "forgets g"),
        (AGREE, AGREE.replace("atol=1e-6", "rtol=0, atol=1e-6"), "relative"),
        ("g / (3 * out**2)", "g * out / (3 * abs(x))", "One of the four rules"),
    ],
    (12, "own_ops"): [
        ("np.add.at(table, ids, rows)", "table[ids] += rows", "repeated"),
        ("table = table.copy()", "pass", "written into"),
        ("axes_of(ids) + axes_of(table)[1:]", "axes_of(table)", "`infer` gives"),
        (LOG_P, "np.log(np.exp(z) / np.exp(z).sum(self.axes, keepdims=True))", "rounded to 0"),
        ("g - exp(out) * g.sum(self.axes, keepdims=True)", "g * (1 - exp(out))", "every entry"),
        ("fill(table, cast(0, table.dtype))", "table", "otherwise zero"),
    ],
    (13, "transforms/rewriting"): [
        (KEY, "(node.op, node.inputs, *", "final forms of its inputs"),
        (KEY, "(node.op.name, inputs, *", "parameters and all"),
        (KEY, "(node.op, frozenset(inputs), *", "their order"),
        ("self.replace(node.output, replacement, name)", "[replacement]", "suit another"),
    ],
    (13, "stability"): [
        ("inner.op.axes", "(1,)", "softmax's axes"),
        ("node.op is log and ", "", "must not change"),
        ("(*inner.inputs)", "(*node.inputs)", "one LogSoftmax"),
    ],
    (14, "transforms/forward"): [
        ("seeds[output] + adjoint if output in seeds else adjoint", "adjoint", "listed twice"),
        ("found[x] if x in found else zero_adjoint(x)", "found[x]", "zeros"),
        ("[zero_adjoint(output) for output in outputs]", "outputs", "new variable"),
        ("backward(u_times_jacobian, u, ", "backward(outputs, inputs, ", "where Lop gives"),
    ],
    (14, "newton"): [("point = point - ", "point -= ", "changed `point`")],
    (15, "transforms/batching"): [
        ("node.rebuilt(operands).outputs", "node.outputs", "rebuilt"),
        (
            "(batch := rule(node, *operands)) is not None",
            "[batch := rule(node, *operands)]",
            "None",
        ),
    ],
    (15, "transforms/batching_rules"): [
        (PADDED, "new", "padded"),
        (PADDED, "padded(new, node.output.ndim)", "pad only batches"),
        (NEW_AXES, "type(node.op)(tuple(axis + 1 for axis in node.op.axes))", "other fields"),
    ],
    (16, "memory"): [
        ("sum(x.owner is not None for x in alive)", "len(alive)", "a leaf does not"),
        ("in_turn(topological_order(outputs))):", "topological_order(outputs)):", "in_turn"),
    ],
    (16, "transforms/checkpointing"): [
        ("Recompute(turns[block])", "Recompute(0)", "turn of its own"),
        ("Recompute(turns[block])", "Recompute(-turns[block])", "last block first"),
        ("second.get(x, new)", "new", "all the way down"),
        ("    @cache\n", "", "only one Recompute"),
        ("second[x] if is_outsider else first.get(x, x)", "first.get(x, x)", "there twice"),
    ],
    (17, "spirals"): [
        ("{t: t + 1}", "{}", "second step"),
        (" / (1 - 0.9**t)", "", "correction"),
        (" + 1e-8", "", "0 / 0"),
        ("tanh(tanh(x @ U + b) @ V + c)", "((x @ U + b) @ V + c)", "tanh between"),
    ],
    (18, "words"): [
        ("-np.inf", "0", "score of 0"),
        (">= position", "> position", "see itself"),
        (" / WIDTH**0.5", "", "root of WIDTH"),
        ("(h + mixed)", "mixed", "h is added"),
        ("word[1:]]", "word[:-1]]", "letter after it"),
        ("stabilized(vmap(loss)(words).mean())", "vmap(loss)(words).mean()", "Stabilize"),
    ],
}
MISTAKES = [
    pytest.param(stage, f"{module}.py", *row, id=f"{stage}-{row[2]}")
    for (stage, module), rows in TABLE.items()
    for row in rows
]


def hint_for(folder, stage, file, right, wrong):
    write_folder(folder, from_stage=stage + 1)
    (folder / file).write_text((folder / file).read_text("utf-8").replace(right, wrong), "utf-8")
    return grade(folder, [stage])["results"][0]["hint"]


def test_each_mistake_has_one_place_in_the_source():
    rows = [mistake.values for mistake in MISTAKES]
    assert [right for _, file, right, *_ in rows if SOLVED[file].count(right) != 1] == []


@pytest.mark.slow
@pytest.mark.parametrize("stage, file, right, wrong, words", MISTAKES)
def test_a_mistake_gets_its_hint(tmp_path, monkeypatch, stage, file, right, wrong, words):
    # These settings would turn the checks' asserts off, or choose among them.
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k none")
    assert words in hint_for(tmp_path, stage, file, right, wrong)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_solution_that_exhausts_memory_fails_with_a_message(tmp_path):
    assert "too much memory" in hint_for(tmp_path, 2, "graph/traverse.py", WALK, HOG)
    assert "ran out of time or memory" in grade(tmp_path, [2, 3])["results"][1]["hint"]


def test_a_stage_that_fails_early_does_not_fail_the_next(tmp_path):
    write_folder(tmp_path, from_stage=13)
    (tmp_path / "checking.py").write_text(skeleton()["checking.py"], "utf-8")
    assert [result["passed"] for result in grade(tmp_path, [11, 12])["results"]] == [False, True]
