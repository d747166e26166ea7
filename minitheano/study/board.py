"""Write a differentiation as a teacher would on a blackboard, in lines of `target = formula`.

`trace.py` supplies the *moves*, each of which computes one value, one tangent or one share of an
adjoint. This file turns each move into a line, for `explain` to print and for `draw` to show.

A *tangent* is the derivative that forward mode carries: how fast a variable changes as the inputs
move. `grad` sometimes takes several backward passes, and a move's `sweep` is the number of its
pass.

A formula is written in terms of the lines above it, as in dcost/du = dcost/dv1 / u. The algebra
that turns a piece of graph into a formula is in maths/.

Some variables may be *folded*. Such a variable has no line, and no box in a picture, but is
written out inside the formula that uses it, as the product is in h = tanh(dot(x, W)). *Plumbing* is
what a textbook leaves unsaid: lengths, aranges, casts, and axes that are added for broadcasting.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from minitheano.compiler.compound import Compound
from minitheano.control.branches import IfElse
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.shapes import DimShuffle, Fill
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.identities import CheckedLabels, Identity
from minitheano.ops.shapes.broadcasting import Rebroadcast
from minitheano.ops.traits import value_inputs
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.rules import RULES
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import Algebra, Term
from minitheano.study.maths.translate import Translation
from minitheano.study.maths.writer import Formula
from minitheano.study.trace import Move, Trace
from minitheano.study.unroll import CUT_OFF, Stack, enclosing

_APART = Compound | IfElse | Stack  # these always have a box to themselves
MOST_IN_A_BOX = 7  # operations: enough for a gate, sigmoid(dot(x, W) + dot(h, U) + b)


@dataclass(kw_only=True)
class Step(Move):
    """One line on the board: `target = formula`, or `target += formula` if it `adds`."""

    target: Formula
    formula: Formula
    frame: str = ""  # the step of a loop that the line belongs to, such as "step 2"
    heading: str = ""  # what is printed before the line, such as "backward"

    @property
    def sign(self) -> str:
        return "+=" if self.adds else "="

    def __str__(self) -> str:
        return f"{self.target} {self.sign} {self.formula}"


class Board:
    """The `steps` of a trace. The plumbing is folded, unless `plumbing` asks for it.

    With `fold`, the unnamed results that only one operation uses are folded too.
    """

    def __init__(self, trace: Trace, plumbing: bool = True, fold: bool = False) -> None:
        self.trace = trace
        self.plumbing = plumbing
        self.fold = fold
        self.folded: dict[Variable, Apply] = {}  # each folded variable, and a node that uses it
        self._choose_folded()
        self._algebra = Algebra()
        self._symbols = {
            v: self._algebra.symbol(v) for v in trace.variables if v.owner and v not in self.folded
        }
        self.steps = list(self._steps())
        self._add_headings()

    def host(self, node: Apply) -> Apply:
        """The node in whose formula `node` is written: `node` itself, unless it is folded."""
        while node.outputs[0] in self.folded:
            node = self.folded[node.outputs[0]]
        return node

    def operands(self, node: Apply) -> list[Variable]:
        """The variables that stand in the formula of `node`."""
        return [v for v in ancestors(node.inputs, self._symbols) if v not in self.folded]

    def _add_headings(self) -> None:
        """Give each line its `frame`, which names the step of a loop that the line belongs to.

        The first line of each pass, and of each step of a loop, also gets a heading.
        """
        trace = self.trace
        last_pass = last_frame = None
        for step in self.steps:
            if step.node:
                frames = filter(trace.graph.frames.get, enclosing(step.node.origin.scope))
                step.frame = ", ".join(frame[-1].removesuffix(CUT_OFF) for frame in frames)
            name = "forward" if step.kind == "forward" or trace.is_forward else "backward"
            if (name, step.sweep) != last_pass:
                step.heading = f"{name} {step.frame}".strip()
            elif step.frame != last_frame:
                step.heading = "  " + (step.frame or "outside")
            last_pass = name, step.sweep
            last_frame = step.frame

    def _choose_folded(self) -> None:
        """Fill in `folded`.

        A result with a name is never folded. Nor is one that is `kept`, because its adjoint must be
        shown: an output, a variable of `wrt`, the z of a stable form such as -softplus(-z), or a
        loop's state at which `truncate_gradient` stops the backward pass.
        """
        trace = self.trace
        users: dict[Variable, set[Apply]] = defaultdict(set)
        for node in trace.nodes:
            for operand in node.inputs:
                users[operand].add(node)
        ends = [v for v in trace.ends if v.type.is_float]
        kept = {*trace.outputs, *trace.graph.wrt, *ends, *trace.graph.cut}
        counting: set[Variable] = set()  # the integers that come from shapes alone
        sizes: dict[Variable, int] = {}  # how many operations each result's formula has
        for node in trace.nodes:
            size = int(not _only_retypes(node))
            for v in dict.fromkeys(node.inputs):
                if v not in sizes or v.name or v in kept or not v.owner:
                    continue
                is_plumbing = v in counting or (len(users[v]) == 1 and _only_retypes(v.owner))
                is_part = len(users[v]) == 1 and _belongs(v.owner, sizes[v], node)
                fits = self.fold and is_part and size + sizes[v] <= MOST_IN_A_BOX
                if (is_plumbing and not self.plumbing) or fits or _only_checks(v.owner):
                    self.folded[v] = node
                    size += 0 if v in counting else sizes[v]
            if len(node.outputs) == 1 and not isinstance(node.op, _APART):
                sizes[node.output] = size
                counts = all(v in counting or isinstance(v, Constant) for v in value_inputs(node))
                if counts and (node.output.type.is_integer or isinstance(node.op, Cast)):
                    counting.add(node.output)

    def _steps(self) -> Iterator[Step]:
        trace, algebra = self.trace, self._algebra
        translation = _AsWritten(algebra, self._symbols, self.plumbing)
        meanings = {
            output: term
            for node in trace.nodes
            for output, term in zip(node.outputs, translation.visit(node), strict=True)
        }
        # Where a derivative repeats the formula of a value, it shows that value's name instead. An
        # unnamed integer is the exception, because len(y) says more than v3 does.
        known = {
            v: symbol for v, symbol in self._symbols.items() if v.name or not v.type.is_integer
        }
        algebra.names |= {meanings[v]: symbol for v, symbol in known.items() if meanings[v].parts}
        lengths = Lengths(topological_order([move.expression for move in trace.moves]))
        rates = {v: self._rate(v) for v in trace.tangents if v not in self.folded}
        known |= {trace.tangents[v]: symbol for v, symbol in rates.items()}
        received = {(move.sweep, move.node): move.adjoints for move in trace.moves if move.adjoints}

        for move in trace.moves:
            if (variable := move.variable) in self.folded:
                continue
            target, adjoints = algebra.symbol(variable), {}
            if move.kind == "tangent":
                target = rates[variable]
            elif move.kind == "backward":
                cost, host = trace.cost, move.node and self.host(move.node)
                given = move.adjoints
                if host and move.node and host is not move.node:
                    # The line passes through folded variables. It starts at the node that holds
                    # them, so it has that node's adjoints and is named after that node's rule.
                    given = received.get((move.sweep, host), {})
                    move = replace(move, rule=move.rule.replace(move.node.op.name, host.op.name, 1))
                adjoints = {g: algebra.symbol(v, cost) for v, g in given.items() if v is not cost}
                target = algebra.symbol(variable, cost)
            if move.kind == "forward":
                term = meanings[variable]
            else:
                simplification = Simplification(algebra, ChainMap(adjoints, known), lengths, RULES)
                term = simplification.translate(move.expression)
            written = Formula([term], trace.names)
            yield Step(**vars(move), target=Formula([target], trace.names), formula=written)

    def _rate(self, variable: Variable) -> Term:
        """The symbol for the tangent of `variable`, such as dv/dx.

        The algebra gives the symbol dv/dx the shape of x, which is right for an adjoint. But a
        tangent has the shape of v. So the x here is a new variable, with x's name and v's type.
        """
        mover = variable.type()
        self.trace.names[mover] = self.trace.mover
        return self._algebra.symbol(mover, variable)


class _AsWritten(Translation):
    """Translates with no simplifying, but leaves out copies and, without `plumbing`, casts too."""

    def __init__(self, algebra: Algebra, symbols: dict[Variable, Term], plumbing: bool) -> None:
        super().__init__(algebra, symbols)
        self.plumbing = plumbing

    def called(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Term:
        if _only_checks(node):
            return parts[-1]
        if type(node.op) is Identity or (not self.plumbing and _only_retypes(node)):
            return parts[0]
        return super().called(output, node, parts)


def _only_retypes(node: Apply) -> bool:
    """Whether `node` changes only a type, as a cast to float or a new leading axis does."""
    op = node.op
    if isinstance(op, DimShuffle):
        ndim = node.inputs[0].ndim
        return op.order == ("x",) * (node.output.ndim - ndim) + (*range(ndim),)
    return isinstance(op, Rebroadcast) or (isinstance(op, Cast) and node.output.type.is_float)


def _only_checks(node: Apply) -> bool:
    """Whether `node` returns its last operand, an array of integers, after checking it.

    A cross-entropy has two such nodes: it checks that no label is negative, and it computes
    fill(y, arange(len(p))) to check that each row has one label. Neither gets a line or a box.
    """
    is_check = isinstance(node.op, CheckedLabels | Fill) and node.output.type.is_integer
    return is_check and node.output.type == node.inputs[-1].type


def _belongs(part: Apply, size: int, user: Apply) -> bool:
    """Whether `part`, a formula of `size` operations, reads well inside the formula of `user`.

    An activation such as tanh(dot(x, W)) does not: it ends a layer, so it gets a line of its own.
    """
    is_function = isinstance(part.op, Elementwise) and not part.op.symbol
    is_activation = size > 1 and (is_function or isinstance(part.op, Softmax))
    is_plain = len(user.outputs) == 1 and not isinstance(user.op, _APART)
    return is_plain and not is_activation and part.origin.scope == user.origin.scope
