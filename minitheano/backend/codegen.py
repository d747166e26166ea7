"""Write a program as the source of one Python function, with a line of NumPy for each step.

The function is pure. It takes the inputs and the current shared values, and returns the outputs
and the new shared values. Constants and helper functions reach it by name, never as text.
"""

import itertools
import linecache
import weakref
from collections.abc import Callable, Sequence

import numpy as np

from minitheano.backend.buffers import BufferPlan
from minitheano.backend.names import Names
from minitheano.backend.program import Program
from minitheano.backend.schedule import Check, Hollow, KnownLength, Step, schedule
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise import Elementwise

_serial_numbers = itertools.count(1)


def generate(
    program: Program, parameters: Sequence[Variable], name: str, inplace: bool
) -> tuple[str, Callable[..., list[Array]]]:
    """The source of the function, and the function."""
    steps = schedule(program.results, program.replaced)
    buffers = BufferPlan(steps, program.results, inplace)
    names = Names()
    arguments = ", ".join(map(names.of, parameters))
    name = names.fresh(name)

    # Arithmetic on a NumPy scalar is many times faster than on a 0-d array.
    body = [f"{names.of(v)} = {names.of(v)}[()]" for v in program.inputs if v.ndim == 0]
    for time, step in enumerate(steps):
        body.append(_statement(step, names, buffers))
        if buffers.released[time]:
            body.append(f"del {', '.join(map(names.of, buffers.released[time]))}")
    results = [
        _as_result(result, names, copy)
        for result, copy in zip(program.results, buffers.copied, strict=True)
    ]
    body.append(f"return [{', '.join(results)}]")

    source = f"def {name}({arguments}):\n" + "".join(f"    {line}\n" for line in body)
    return source, _load(source, name, names.objects)


def _statement(step: Step, names: Names, buffers: BufferPlan) -> str:
    if isinstance(step, Check):
        first, second = _length(step.first, names), _length(step.second, names)
        return f"if {first} != {second}: raise ValueError('shapes do not match')"
    if isinstance(step, Hollow):
        shape = ", ".join(_length(length, names) for length in step.shape)
        return f"{names.of(step.variable)} = np.empty([{shape}], [])  # only its shape is used"
    return f"{', '.join(map(names.of, step.outputs))} = {_expression(step, names, buffers)}"


def _expression(node: Apply, names: Names, buffers: BufferPlan) -> str:
    op, operands = node.op, [names.of(operand) for operand in node.inputs]
    if node in buffers.overwritten and isinstance(op, Elementwise):
        ufunc = op.numpy_name or names.refer(op.function, op.name)
        return f"{ufunc}({', '.join(operands)}, out={names.of(buffers.overwritten[node])})"
    return op.code(node, names.refer, *operands)


def _length(length: KnownLength, names: Names) -> str:
    if isinstance(length, Axis):
        return f"{names.of(length.variable)}.shape[{length.number}]"
    return str(length)


def _as_result(result: Variable, names: Names, copy: bool) -> str:
    if copy or result.ndim == 0:  # NumPy gives a scalar where Theano gives a 0-d array
        return f"np.array({names.of(result)})"
    return names.of(result)


def _load(source: str, name: str, objects: dict[str, object]) -> Callable[..., list[Array]]:
    """Run the source, and let tracebacks and debuggers find it while the function lives."""
    file = f"<minitheano {name} {next(_serial_numbers)}>"
    namespace = {"np": np, **objects}
    exec(compile(source, file, "exec"), namespace)
    function = namespace.pop(name)
    assert callable(function)
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    weakref.finalize(function, linecache.cache.pop, file, None)
    # As in Theano's C code, an overflow or a NaN is a value and not a warning.
    return np.errstate(all="ignore")(function)
