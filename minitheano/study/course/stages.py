"""The stages of the course, and what each of them leaves for the student to write."""

from typing import NamedTuple


class Gap(NamedTuple):
    """Code for the student to write: a function's body, an assignment, or the rule of an op."""

    file: str  # in the student's folder
    name: str  # with the classes and functions around it, as in "Apply.__init__.outputs"


class Stage(NamedTuple):
    number: int
    topic: str
    title: str
    tasks: dict[str, str]  # for each module, the names of its gaps

    @property
    def gaps(self) -> list[Gap]:
        return [
            Gap(f"{module}.py", name)
            for module, names in self.tasks.items()
            for name in names.split()
        ]

    @property
    def page(self) -> str:
        return f"pages/{self.number:02}-{self.topic}.md"

    @property
    def checks(self) -> str:
        return f"checks/test_{self.number:02}_{self.topic}.py"


# The code that some gaps start with. Stage 5 already calls the first, and the second is the bug
# that the student's gradient checker has to find.
STARTS = {
    "undo_broadcasting": """\
if share.broadcastable == operand.broadcastable:
    return share  # nothing was broadcast, which is all that stage 5 needs
""",
    "cbrt": "g * out / (3 * abs(x))",
}

_TABLE = [
    (
        "variables",
        "Variables and nodes",
        {
            "graph/variables": "as_variable Variable.__sub__ Variable.__rsub__",
            "graph/node": "Apply.__init__.outputs",
            "graph/op": "Op.__call__",
        },
    ),
    ("order", "Topological order", {"graph/traverse": "walk leaves"}),
    (
        "evaluation",
        "Evaluation",
        {"graph/elementwise": "Elementwise.compute", "interpreter": "evaluate"},
    ),
    ("rules", "Derivative rules", {"graph/arithmetic": "sub times true_div neg exp log"}),
    ("backward", "The backward walk", {"graph/gradient": "backpropagate apply_rule"}),
    (
        "broadcasting",
        "Broadcasting",
        {"graph/gradient": "undo_broadcasting", "graph/reductions": "Sum.grad Mean.grad"},
    ),
    (
        "products",
        "Matrix products and softmax",
        {"graph/products": "Dot.grad", "graph/probabilities": "probabilities Softmax.grad"},
    ),
    (
        "updates",
        "Shared variables, updates and givens",
        {"graph/program": "Function.run Function.store", "graph/traverse": "substitute"},
    ),
    (
        "code",
        "Generating code",
        {"graph/codegen": "Writer.body", "graph/elementwise": "Elementwise.code"},
    ),
    ("training", "Training", {"train": "softplus binary_model softmax_model"}),
    ("checking", "Checking gradients", {"checking": "finite_differences is_right cbrt"}),
    (
        "ops",
        "Ops of your own",
        {
            "own_ops": "LogSoftmax.infer LogSoftmax.compute LogSoftmax.grad "
            "Lookup.infer Lookup.compute Lookup.grad AddRows.infer AddRows.compute AddRows.grad"
        },
    ),
    (
        "rewriting",
        "Rewriting",
        {
            "transforms/rewriting": "Rewriter.rewrite Rewriter.apply_rules",
            "stability": "log_of_softmax",
        },
    ),
    (
        "forward",
        "Forward mode",
        {"transforms/forward": "Lop Rop", "newton": "hessian_times newton"},
    ),
    (
        "vmap",
        "Batching with vmap",
        {
            "transforms/batching": "Batcher.run Batcher.step",
            "transforms/batching_rules": "elementwise along_axes",
            "per_example": "per_example_gradients",
        },
    ),
    (
        "checkpoint",
        "Trading time for memory",
        {"memory": "most_alive", "transforms/checkpointing": "recomputed"},
    ),
    ("spirals", "Two spirals", {"spirals": "adam classifier"}),
    ("words", "Attention that writes words", {"words": "attention read learner"}),
]
STAGES = [Stage(number, *row) for number, row in enumerate(_TABLE, 1)]
PART_ONE = STAGES[:10]
