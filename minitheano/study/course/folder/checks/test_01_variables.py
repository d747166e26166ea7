"""Stage 1: variables and nodes."""

from graph import Constant, Variable, exp
from graph.arithmetic import plus, sub
from graph.node import Apply
from graph.shapes import Shape
from graph.variables import as_variable
from tools import blame, m, v, x, y


def test_as_variable():
    three = as_variable(3.0)
    assert isinstance(three, Constant) and three.data == 3, "as_variable(3.0) must be Constant 3.0."
    assert as_variable(x) is x, "as_variable must return a variable as it is."


def test_a_node_makes_its_outputs():
    node = Apply(plus, [], types=[m.type, v.type])
    assert isinstance(getattr(node, "outputs", None), tuple), "Set self.outputs to a tuple."
    assert [*map(type, node.outputs)] == [Variable] * 2, "Make one Variable for each of `types`."
    second = node.outputs[1]
    assert second.owner is node, "An output's `owner` must be the node that makes it."
    assert second.type == v.type, "Each output must have its type from `types`."
    assert second.name is None, "A new output has no name."
    assert second.index == 1, "Each output's `index` is its place among them."


def test_calling_an_op_adds_a_node():
    out = exp(x)
    assert isinstance(out, Variable), f"Op.__call__ must return the node's output, not {out!r}."
    assert (out.owner.op, out.owner.inputs) == (exp, (x,)), "exp(x) needs a node of exp on x."
    with blame(AttributeError, "Op.__call__ must pass each input through as_variable."):
        Shape()([1.0])


def test_subtraction_keeps_its_operands_in_order():
    for difference in (x - y, 1 - x):
        assert isinstance(difference, Variable), "__sub__ and __rsub__ must return a variable."
        assert difference.owner.op is sub, "__sub__ and __rsub__ must use arithmetic.sub."
    assert (x - y).owner.inputs == (x, y), "x - y has its operands the wrong way round."
    assert (1 - x).owner.inputs[1] is x, (
        "1 - x has its operands the wrong way round. In __rsub__, self stands on the right."
    )
