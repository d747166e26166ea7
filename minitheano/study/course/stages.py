"""The stages of the course, and what each of them leaves for the student to write."""

from typing import NamedTuple


class Gap(NamedTuple):
    """Code for the student to write: a function's body, an assignment, or the rule of an op."""

    file: str  # in the student's folder
    name: str  # with the classes and functions around it, as in "Apply.__init__.outputs"
    start: str = ""  # code that is given, because the checks of an earlier stage call this function


class Stage(NamedTuple):
    number: int
    topic: str
    title: str
    gaps: list[Gap]

    @property
    def page(self) -> str:
        return f"pages/{self.number:02}-{self.topic}.md"

    @property
    def checks(self) -> str:
        return f"checks/test_{self.number:02}_{self.topic}.py"


def _in(module: str, names: str) -> list[Gap]:
    return [Gap(f"{module}.py", name) for name in names.split()]


_NOTHING_TO_UNDO = """\
if share.broadcastable == operand.broadcastable:
    return share  # nothing was broadcast, which is all that stage 5 needs
"""

STAGES = [
    Stage(
        1,
        "variables",
        "Variables and nodes",
        _in("graph/variables", "as_variable Variable.__sub__ Variable.__rsub__")
        + _in("graph/node", "Apply.__init__.outputs")
        + _in("graph/op", "Op.__call__"),
    ),
    Stage(2, "order", "Topological order", _in("graph/traverse", "walk leaves")),
    Stage(
        3,
        "evaluation",
        "Evaluation",
        _in("graph/elementwise", "Elementwise.compute") + _in("interpreter", "evaluate"),
    ),
    Stage(
        4, "rules", "Derivative rules", _in("graph/arithmetic", "sub times true_div neg exp log")
    ),
    Stage(5, "backward", "The backward walk", _in("graph/gradient", "backpropagate apply_rule")),
    Stage(
        6,
        "broadcasting",
        "Broadcasting",
        [Gap("graph/gradient.py", "undo_broadcasting", _NOTHING_TO_UNDO)]
        + _in("graph/reductions", "Sum.grad Mean.grad"),
    ),
    Stage(
        7,
        "products",
        "Matrix products and softmax",
        _in("graph/products", "Dot.grad")
        + _in("graph/probabilities", "probabilities Softmax.grad"),
    ),
    Stage(
        8,
        "updates",
        "Shared variables, updates and givens",
        _in("graph/program", "Function.run Function.store") + _in("graph/traverse", "substitute"),
    ),
    Stage(
        9,
        "code",
        "Generating code",
        _in("graph/codegen", "Writer.body") + _in("graph/elementwise", "Elementwise.code"),
    ),
    Stage(10, "training", "Training", _in("train", "softplus binary_model softmax_model")),
]
