"""The moves of a trace as lines on a board: `target = formula`.

A view may leave some variables *folded*: such a variable has no line and no box of its own, but is
written out inside the formula that uses it, as the product is in h = tanh(dot(x, W)).
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from minitheano.compiler.compound import Compound
from minitheano.control.branches import IfElse
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.shapes.broadcasting import Rebroadcast
from minitheano.ops.traits import value_inputs
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.rules import RULES
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import Algebra, Term
from minitheano.study.maths.translate import Translation
from minitheano.study.maths.writer import Formula
from minitheano.study.trace import Move, Trace
from minitheano.study.unroll import CUT_OFF, Stack

_APART = Compound | IfElse | Stack  # these always have a box to themselves
MOST_IN_A_BOX = 7  # operations: enough for a gate, sigmoid(dot(x, W) + dot(h, U) + b)


@dataclass(frozen=True, kw_only=True)
class Step(Move):
    """One line on the board: `target = formula`, or `target += formula` if it `adds`."""

    target: Formula
    formula: Formula

    @property
    def sign(self) -> str:
        return "+=" if self.adds else "="

    def __str__(self) -> str:
        return f"{self.target} {self.sign} {self.formula}"


class Board:
    """The `steps` of a trace. Without `plumbing`, lengths, aranges and casts are folded.

    With `fold`, so are the unnamed results that only one operation uses.
    """

    def __init__(self, trace: Trace, plumbing: bool = True, fold: bool = False) -> None:
        self.trace, self.plumbing, self.fold = trace, plumbing, fold
        self.folded: dict[Variable, Apply] = {}  # with a node that uses it
        self._choose_folded()
        self._algebra = Algebra()
        self._symbols = {
            v: self._algebra.symbol(v) for v in trace.variables if v.owner and v not in self.folded
        }
        self.steps = list(self._steps())

    def host(self, node: Apply) -> Apply:
        """The node in whose formula `node` is written."""
        while node.outputs[0] in self.folded:
            node = self.folded[node.outputs[0]]
        return node

    def operands(self, node: Apply) -> list[Variable]:
        """The variables that stand in the formula of `node`."""
        return [v for v in ancestors(node.inputs, self._symbols) if v not in self.folded]

    def frame(self, step: Step) -> str:
        """The step of a loop that a line belongs to, such as "step 2", or else nothing."""
        scope = step.node.origin.scope if step.node else ()
        frames = self.trace.graph.frames
        titles = [name for k, name in enumerate(scope, 1) if scope[:k] in frames]
        return ", ".join(title.removesuffix(CUT_OFF) for title in titles)

    def with_headings(self) -> Iterator[tuple[str, Step]]:
        """Each step, with a heading if it is the first of its pass or of its frame."""
        last = ("", 0, "")
        for step in self.steps:
            is_forward = step.kind == "forward" or self.trace.is_forward
            name, _, frame = now = (
                "forward" if is_forward else "backward",
                step.sweep,
                self.frame(step),
            )
            if now[:2] != last[:2]:
                yield f"{name} {frame}".strip(), step
            else:
                yield "" if now == last else f"  {frame or 'outside'}", step
            last = now

    def _choose_folded(self) -> None:
        trace = self.trace
        users: dict[Variable, set[Apply]] = defaultdict(set)
        for node in trace.nodes:
            for operand in node.inputs:
                users[operand].add(node)
        kept = {*trace.outputs, *trace.wrt, *trace.ends, *trace.graph.cut}
        counting: set[Variable] = set()  # the integers that come from shapes alone
        sizes: dict[Variable, int] = {}  # how many operations each result's formula has
        for node in trace.nodes:
            size = int(not _only_retypes(node))
            for v in dict.fromkeys(node.inputs):
                if v not in sizes or v.name or v in kept or not v.owner:
                    continue
                is_plumbing = v in counting or (len(users[v]) == 1 and _only_retypes(v.owner))
                is_part = len(users[v]) == 1 and _belongs(v.owner, sizes[v], node)
                if (is_plumbing and not self.plumbing) or (
                    self.fold and is_part and size + sizes[v] <= MOST_IN_A_BOX
                ):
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
        # Counting and indexing read better written out, and a value found again goes by its name.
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
                cost, host = trace.outputs[0], move.node and self.host(move.node)
                given = move.adjoints if host is move.node else received.get((move.sweep, host), {})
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
        """The symbol for a tangent, such as dv/dx. Its stand-in for x has the shape of v."""
        mover = variable.type()
        self.trace.names[mover] = self.trace.mover
        return self._algebra.symbol(mover, variable)


class _AsWritten(Translation):
    """Word for word, but a copy reads as what it copies. So does a cast, without `plumbing`."""

    def __init__(self, algebra: Algebra, symbols: dict[Variable, Term], plumbing: bool) -> None:
        super().__init__(algebra, symbols)
        self.plumbing = plumbing

    def called(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Term:
        if type(node.op) is Identity or (not self.plumbing and _only_retypes(node)):
            return parts[0]
        return super().called(output, node, parts)


def _only_retypes(node: Apply) -> bool:
    """Whether the node leaves its operand's entries as they are, and where they are."""
    op = node.op
    if isinstance(op, DimShuffle):
        ndim = node.inputs[0].ndim
        return op.order == ("x",) * (node.output.ndim - ndim) + (*range(ndim),)
    return isinstance(op, Rebroadcast) or (isinstance(op, Cast) and node.output.type.is_float)


def _belongs(part: Apply, size: int, user: Apply) -> bool:
    """Whether `part` reads well inside `user`. An activation, tanh(dot(x, W)), ends a formula."""
    is_function = isinstance(part.op, Elementwise) and not part.op.symbol
    is_activation = size > 1 and (is_function or isinstance(part.op, Softmax))
    is_plain = len(user.outputs) == 1 and not isinstance(user.op, _APART)
    return is_plain and not is_activation and part.origin.scope == user.origin.scope
