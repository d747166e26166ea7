"""Stage 1: variables and nodes."""

from graph import Constant, Variable, exp
from graph.arithmetic import plus, sub
from graph.node import Apply
from graph.shapes import Shape
from graph.variables import as_variable
from tools import m, v, x, y


def test_as_variable():
    three = as_variable([3])
    assert isinstance(three, Constant) and three.data == 3, (
        "as_variable must make a Constant of any plain value: a number, a list or an array."
    )
    assert three.type.is_integer, "as_variable must keep integers as they are: an index needs them."
    assert as_variable(three) is three, "as_variable must return a variable as it is."


def test_a_node_makes_its_outputs():
    """Apply.__init__ must set self.outputs."""
    node = Apply(plus, [], types=[m.type, v.type, v.type])
    assert isinstance(node.outputs, tuple), "Set self.outputs to a tuple."
    assert [*map(type, node.outputs)] == [Variable] * 3, "Make one Variable for each of `types`."
    last = node.outputs[2]
    assert last.owner is node, "An output's `owner` must be the node that makes it."
    assert last.type == v.type, "Each output must have its type from `types`."
    assert last.name is None, "A new output has no name."
    assert last.index == 2, "Each output's `index` is its place, even if two have equal types."


def test_calling_an_op_adds_a_node():
    """Op.__call__ must pass each input through as_variable, because some are plain values."""
    out = exp(x)
    assert isinstance(out, Variable), f"Op.__call__ must return the node's output, not {out!r}."
    assert (out.owner.op, out.owner.inputs) == (exp, (x,)), "exp(x) needs a node of exp on x."
    Shape()(1.0)


def test_subtraction_keeps_its_operands_in_order():
    for difference in (x - y, 1 - x):
        assert isinstance(difference, Variable), "__sub__ and __rsub__ must return a variable."
        assert difference.owner.op is sub, "__sub__ and __rsub__ must use arithmetic.sub."
    assert (x - y).owner.inputs == (x, y), "x - y has its operands the wrong way round."
    assert (1 - x).owner.inputs[1] is x, (
        "1 - x has its operands the wrong way round. In __rsub__, self stands on the right."
    )
