"""The Python side of the playground: run a program, and hand what it defines to the study tools.

`worker.js` passes each of the page's requests to `Session.answer`.
"""

import ast
import contextlib
import io
import json
import linecache
import re
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import minitheano as theano
from minitheano.graph.traverse import ancestors, leaves, topological_order
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.settings import HONOURED
from minitheano.study.canvas import FONT
from minitheano.study.names import Names, role_of
from minitheano.study.trace import Trace
from minitheano.study.values import checked_inputs

FILE = "program.py"
MOST_PRINTED = 20_000  # characters
MOST_FIELDS = 16  # a larger array cannot be changed on the page
MOST_BOXES = 10  # a larger picture is folded, to fit beside the program
# Graphviz takes a character outside ASCII to be as wide as a space for each of its bytes. These
# have three, which would leave gaps, so it gets control characters of two bytes in their place.
NARROW = "∂₀₁₂₃₄₅₆₇₈₉"
STAND_INS = "".join(chr(0x90 + k) for k in range(len(NARROW)))
MOST_POINTS = 2_000
GRID = 41  # points along each side of the plane, at which the model is asked for its prediction


class Printer(io.TextIOBase):
    """Sends text on as it comes, so that it is on the page even if the program never ends."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self.send, self.room = send, MOST_PRINTED

    def write(self, text: str) -> int:
        if self.room >= 0:
            self.send(text[: self.room] + "\n[The rest is not shown.]" * (len(text) > self.room))
            self.room -= len(text)
        return len(text)


class Session:
    """`render` makes SVG of DOT, and `send` shows printed text."""

    def __init__(self, render: Callable[[str], str], send: Callable[[str], None]) -> None:
        self.render, self.send = render, send
        self.flags = contextlib.ExitStack()
        theano.install_as_theano()

    def answer(self, request: str) -> str:
        """Call the method that `[name, *arguments]` names. Both it and the reply are JSON."""
        name, *arguments = json.loads(request)
        try:
            return json.dumps({"result": getattr(self, name)(*arguments)}, allow_nan=False)
        except BaseException as error:  # a program may raise anything, even SystemExit
            return json.dumps({"error": described(error)})

    def ready(self) -> None:
        """The page waits for this, so that a program which is left during loading never runs."""

    def run(self, source: str) -> dict[str, Any] | None:
        self.flags.close()  # what the last program did to `config` ends here
        self.flags.enter_context(theano.change_flags(HONOURED))
        linecache.cache[FILE] = (len(source), None, source.splitlines(keepends=True), FILE)
        self.stabilize = stabilizes(source)
        # It is also the default for the program's own calls of `function` and `grad`.
        theano.config.optimizer_excluding = "" if self.stabilize else "stabilize"
        theano.grad.__kwdefaults__ = {"stabilize": self.stabilize}
        names: dict[str, Any] = {"__name__": "__main__"}
        printer = Printer(self.send)
        with contextlib.redirect_stdout(printer), contextlib.redirect_stderr(printer):
            exec(compile(source, FILE, "exec"), names)
        if bool(names.get("stabilize", True)) != self.stabilize:
            raise ValueError(
                "The page reads stabilize before the program runs. Set it once, with the plain "
                "line `stabilize = False` or `stabilize = True`."
            )
        if "cost" not in names:
            return None
        self.read(names)
        return self.state()

    def read(self, names: dict[str, Any]) -> None:
        self.cost = names["cost"]
        if not isinstance(self.cost, Variable):
            raise TypeError(f"cost must be a symbolic variable, not {type(self.cost).__name__}.")
        for name, value in names.items():  # `z = w * x` is shown as z
            if isinstance(value, Variable) and role_of(value) != "constant" and not value.name:
                value.name = name
        self.leaves = [v for v in leaves([self.cost]) if role_of(v) != "constant"]
        floats = [v for v in self.leaves if v.dtype.startswith("float")]
        wrt = names.get("wrt", [v for v in floats if role_of(v) == "shared"] or floats)
        self.wrt = [wrt] if isinstance(wrt, Variable) else list(wrt)
        self.values = checked_inputs([self.cost], names.get("values", {}))
        updates, self.prediction = names.get("updates") or [], names.get("prediction")
        self.updates = list(updates.items() if isinstance(updates, Mapping) else updates)
        # A *setting*, such as a learning rate, is read by the updates and changed by none of them.
        read = leaves([new for _, new in self.updates if isinstance(new, Variable)])
        taken = {*self.leaves, *(target for target, _ in self.updates)}
        self.settings = [
            v for v in read if v not in taken and (role_of(v) == "shared" or v in self.values)
        ]
        self.changeable = [*self.settings, *self.leaves]
        # Find the integers whose gradient the reader may expect. The state of a random stream,
        # which is known by its default update, is not one of them.
        shared = [v for v in self.leaves if role_of(v) == "shared"]
        shared = [v for v in shared if not hasattr(v, "default_update")]
        expected = self.wrt if "wrt" in names else [*shared, *self.wrt] or self.leaves
        self.integers = [v for v in expected if not v.type.is_float]
        self.step: theano.Function | None = None

    def value_of(self, variable: Variable) -> Any:
        is_shared = isinstance(variable, SharedVariable)
        return np.array(variable.get_value() if is_shared else self.values[variable])

    def state(self) -> dict[str, Any]:
        """Whether there is anything to train, and the small arrays, with a text for each entry."""
        names, fields = Names(self.changeable), []
        for number, variable in enumerate(self.changeable):
            value = self.value_of(variable)
            if 0 < value.size <= MOST_FIELDS and value.ndim <= 2 and value.dtype.kind in "fiu":
                style = "{:.4g}" if value.dtype.kind == "f" else "{}"
                rows = [list(map(style.format, row)) for row in np.atleast_2d(value)]
                fields.append({"number": number, "name": names[variable], "rows": rows})
        return {"fields": fields, "trains": bool(self.updates), "hints": self.hints(names)}

    def hints(self, names: Names) -> list[str]:
        """Why a variable has no gradient, and what to write instead."""
        hints = []
        for variable in self.integers:
            if not isinstance(variable, SharedVariable):
                advice = "declare it as a float, as with T.dscalar or T.dvector"
            elif variable.ndim:
                advice = "give shared an array of floats, as with .astype(float)"
            else:
                advice = f"write shared({float(variable.get_value())})"
            hints.append(
                f"{names[variable]} holds {variable.dtype}, so it has no gradient. "
                f"To differentiate by it, {advice}."
            )
        return hints

    def change(self, number: int, position: int, text: str) -> None:
        variable = self.changeable[number]
        value = self.value_of(variable)
        try:
            value.flat[position] = value.dtype.type(text.replace("−", "-"))
        except (ValueError, OverflowError):
            raise ValueError(f"{variable} holds {value.dtype}, which {text!r} is not.") from None
        if isinstance(variable, SharedVariable):
            variable.set_value(value)
        else:
            self.values[variable] = value

    def picture(self) -> str:
        fold = len(topological_order([self.cost])) > MOST_BOXES or None
        options = {"wrt": self.wrt, "values": self.values, "stabilize": self.stabilize}
        return self.svg(theano.draw(self.cost, fold=fold, **options).source)

    def steps(self) -> str:
        page = theano.explain(self.cost, self.wrt, self.values, stabilize=self.stabilize).page()
        return page.html(self.svg(page.dot))

    def compiler(self) -> str:
        page = theano.explain(self.shown_function(), self.values)
        return str(page.html(self.svg(page.dot)))

    def svg(self, dot: str) -> str:
        """Graphviz has no fonts here. It knows the widths of some, but only by their one name."""
        first = FONT.partition(",")[0]
        dot = dot.replace(f'fontname="{FONT}"', f'fontname="{first}"').replace("&#8201;", "")
        svg = self.render(dot.translate(str.maketrans(NARROW, STAND_INS)))
        svg = svg.translate(str.maketrans(STAND_INS, NARROW))
        svg = svg.replace('baseline-shift="sub"', 'dy="4"')  # for the reason in canvas.rendered
        return svg.replace(f'font-family="{first}"', f'font-family="{FONT}"')

    def formulas(self) -> list[str]:
        """LaTeX for the named results, and then for the gradients.

        They are those of the picture's graph, in which a short loop is written out. So a name such
        as h_2 means the same in both.
        """
        graph = Trace([self.cost], self.wrt, self.values, self.stabilize).graph
        (cost,) = graph.outputs
        # The entry that a step reads is left out, since x_1 = x[0] would be typeset as x₁ = x₀.
        entries = set(graph.rows.values())
        results = [v for v in ancestors([cost]) if v.name and v.owner and v not in entries]
        gradients = theano.grad(
            cost, graph.wrt, list(graph.cut), "ignore", stabilize=self.stabilize
        )
        return [theano.formula(group).latex for group in (results or [cost], gradients)]

    def code(self) -> str:
        return self.shown_function().source

    def shown_function(self) -> theano.Function:
        """A training step or, without updates, the function for the cost and its gradients."""
        if self.updates:
            return self.compiled(self.cost, self.updates)
        return self.compiled([self.cost, *self.gradients()])

    def gradients(self) -> list[Variable]:
        return theano.grad(self.cost, self.wrt, stabilize=self.stabilize)

    def compiled(self, outputs: Any, updates: Any = None) -> theano.Function:
        mode = theano.compile.get_default_mode()
        mode = mode.including("stabilize") if self.stabilize else mode.excluding("stabilize")
        inputs = list(self.values)
        return theano.function(inputs, outputs, mode, updates, on_unused_input="ignore")

    def training(self, steps: int = 0) -> dict[str, Any]:
        """Apply the updates `steps` times. Gives the cost before each, and how things end up."""
        if self.step is None:
            self.step = self.compiled(self.cost, self.updates)
        costs = [self.step(*self.values.values()) for _ in range(steps)]
        fields = self.state()["fields"]
        settings = [
            f"{field['name']} = {' '.join(field['rows'][0])}"
            for field in fields
            if field["number"] < len(self.settings)
        ]
        return {
            "costs": as_json(costs),
            "plane": self.plane(),
            "fields": fields,
            "settings": ", ".join(settings),
        }

    def plane(self) -> dict[str, Any] | None:
        """If `prediction` is a function of points in two dimensions, each class's score on a grid.

        Both the points and the grid are scaled to the unit square.
        """
        if not isinstance(self.prediction, Variable):
            return None
        inputs = [v for v in leaves([self.prediction]) if role_of(v) == "input"]
        if len(inputs) != 1 or np.shape(self.values.get(inputs[0]))[1:] != (2,):
            return None
        points = self.values[inputs[0]]
        count = len(points)
        margin = 0.08 * np.ptp(points, axis=0) + 0.1
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        grid = np.stack(np.meshgrid(*np.linspace(low, high, GRID).T), axis=-1).reshape(-1, 2)
        scores = self.prediction.eval({inputs[0]: grid.astype(points.dtype)}).reshape(GRID**2, -1)
        if scores.shape[1] == 1:  # the probability of class 1
            scores = np.hstack([1.0 - scores, scores])
        targets = [a for a in self.values.values() if a is not points and a.shape[:1] == (count,)]
        labels = targets[0].reshape(count, -1) if targets else np.zeros((count, 1))
        labels = labels.argmax(axis=1) if labels.shape[1] > 1 else labels[:, 0].clip(0).astype(int)
        return {
            "scores": as_json(scores.reshape(GRID, GRID, -1)),
            "points": as_json((points[:MOST_POINTS] - low) / (high - low)),
            "labels": labels[:MOST_POINTS].tolist(),
            "low": as_json(low),
            "high": as_json(high),
        }


def stabilizes(source: str) -> bool:
    """Whether to use stable forms: yes, unless the program has the line `stabilize = False`.

    That must be known before the program runs, because its `updates` have their gradients built in.
    """
    for statement in reversed(ast.parse(source, FILE).body):
        match statement:
            case ast.Assign([ast.Name("stabilize")], ast.Constant(value)):
                return bool(value)
    return True


def as_json(numbers: Any) -> Any:
    """Nested lists, with None for what JSON cannot hold: NaN and infinity."""
    return np.where(np.isfinite(numbers), np.array(numbers, float).astype(object), None).tolist()


def described(error: BaseException) -> dict[str, Any]:
    """The message, and the line of the program that is at fault, if one is."""
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return {"text": f"{type(error).__name__}: {error.msg}", "line": error.lineno}
    text = "".join(traceback.format_exception_only(error)).strip()[:MOST_PRINTED]
    running = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == FILE]
    # A graph fails long after it was built, and its message then names the line that built it.
    lines = [int(line) for line in re.findall(rf"{FILE}, line (\d+)", text)] or running[::-1]
    return {"text": text, "line": lines[0] if lines else None}
