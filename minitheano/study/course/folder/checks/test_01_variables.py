"""Stage 1: variables and nodes."""

from graph import Constant, Variable, exp, matrix, scalar, vector
from graph.arithmetic import plus, sub
from graph.node import Apply
from graph.variables import as_variable


def test_as_variable():
    x, three = scalar("x"), as_variable(3.0)
    assert isinstance(three, Constant), "as_variable(3.0) must be a Constant."
    assert three.data == 3.0, "as_variable(3.0) must hold the value 3.0."
    assert as_variable(x) is x, "as_variable must return a variable as it is."


def test_a_node_makes_its_outputs():
    node = Apply(plus, [matrix("x"), vector("y")])
    outputs = getattr(node, "outputs", None)
    assert isinstance(outputs, tuple), "Apply.__init__ must set self.outputs to a tuple."
    assert [type(v) for v in outputs] == [Variable], "Make one Variable for each of `types`."
    assert node.output.owner is node, "An output's `owner` must be the node that makes it."
    assert node.output.type == matrix().type, "Each output must have its type from `types`."
    assert node.output.name is None, "A new output has no name."
    pair = Apply(plus, [], types=[scalar().type, vector().type]).outputs
    assert [v.index for v in pair] == [0, 1], "Each output's `index` is its place among them."


def test_calling_an_op_adds_a_node():
    x = vector("x")
    y = exp(x)
    assert isinstance(y, Variable), f"Op.__call__ must return the node's output, not {y!r}."
    assert (y.owner.op, y.owner.inputs) == (exp, (x,)), "exp(x) needs a node of exp on x."


def test_an_op_takes_plain_values_too():
    from graph.shapes import Shape

    try:
        (operand,) = Shape()([1.0, 2.0]).owner.inputs
    except AttributeError:
        operand = None
    assert isinstance(operand, Constant), "Op.__call__ must pass each input through as_variable."


def test_subtraction_keeps_its_operands_in_order():
    x, y = scalar("x"), scalar("y")
    for difference in (x - y, 1 - x):
        assert isinstance(difference, Variable), "__sub__ and __rsub__ must return a variable."
        assert difference.owner.op is sub, "__sub__ and __rsub__ must use arithmetic.sub."
    assert (x - y).owner.inputs == (x, y), "x - y has its operands the wrong way round."
    assert (1 - x).owner.inputs[1] is x, (
        "1 - x has its operands the wrong way round. In __rsub__, self stands on the right."
    )
