"""What a graph means: visit its nodes in order, and have each op compute its result."""

from graph import Constant
from graph.traverse import leaves, topological_order


def evaluate(outputs, given):
    """A list with the value of each of `outputs`.

    `given` is a dict with an array for every leaf that is not a constant. It is left as it is.
    """
    values = {leaf: leaf.data for leaf in leaves(outputs) if isinstance(leaf, Constant)} | given
    for node in topological_order(outputs):
        values[node.output] = node.op.compute(*[values[operand] for operand in node.inputs])
    return [values[output] for output in outputs]


class Interpreter:
    """Stands in for the code writer in stage 8, so that a `Function` can run before stage 9."""

    def compile(self, program, parameters):
        def code(*arrays):
            results = evaluate(program.results, dict(zip(parameters, arrays, strict=True)))
            return [result.copy() for result in results]

        return code
