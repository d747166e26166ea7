"""The HTML page of an explanation: its lines beside its picture, in `page.html`."""

import warnings
from html import escape
from importlib.resources import files
from string import Template

from minitheano.compiler.program import Program
from minitheano.graph.variables import Variable
from minitheano.study.canvas import NO_GRAPHVIZ, blank_canvas, rendered
from minitheano.study.maths.plain import Partial
from minitheano.study.picture import Picture
from minitheano.study.trace import Step, Trace
from minitheano.study.values import summary


def page(cost: Variable, trace: Trace, check_lines: list[str]) -> str:
    graph = blank_canvas(len(trace.nodes))
    picture = Picture(graph, Program([], [cost], {}), trace, brief=True)
    if svg := rendered(graph, "svg"):
        drawing = svg[svg.index(b"<svg") :].decode()
    else:
        warnings.warn(f"The page has the steps, but no picture. {NO_GRAPHVIZ}", stacklevel=3)
        drawing = f"<p>{escape(NO_GRAPHVIZ)}</p>"

    rows = [_row(step, picture) for step in trace.steps]
    rows += [
        f'<tr class="check" data-lights="" data-note="The gradient beside finite differences.">'
        f'<td colspan="4">{escape(line)}</td></tr>'
        for line in check_lines
    ]
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    title = escape(f"Backpropagation through {trace.names[cost]}")
    return template.substitute(title=title, rows="\n".join(rows), picture=drawing)


def _row(step: Step, picture: Picture) -> str:
    cells = [
        step.target.written(Partial),
        f"{step.sign} {step.formula.written(Partial)}",
        step.rule,
        "" if step.value is None else summary(step.value),
    ]
    has_total = step.kind == "backward" and step.value is not None
    total = summary(step.value, with_shape=False) if has_total else ""
    return (
        f'<tr class="{step.kind}" data-lights="{" ".join(_lights(step, picture))}" '
        f'data-total="{total}" data-note="{escape(_note(step, picture.trace))}">'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
    )


def _lights(step: Step, picture: Picture) -> list[str]:
    """The ids of the parts of the picture that a step is about. The first is its result."""
    ids = picture.ids
    if step.variable not in ids:
        return []
    box = ids[step.variable]
    if step.kind == "backward":
        arrows = [f"{ids[step.node.outputs[0]]}-{box}"] if step.node else []
        return [f"a_{box}-adjoint-{step.variable.index}", *arrows]  # Graphviz adds the "a_"
    operands = step.node.inputs if step.node and step.kind == "forward" else ()
    return [box, *(f"{ids[operand]}-{box}" for operand in operands if operand in ids)]


def _note(step: Step, trace: Trace) -> str:
    name = trace.names[step.variable]
    if step.kind == "forward":
        return f"Forward: compute {name}."
    if step.kind == "shortcut":
        return f"As written, {name} can overflow or lose its digits. Differentiate this equal form."
    if step.node is None:
        return "Backward: the derivative of the cost by itself is 1."
    source = ", ".join(trace.names[v] for v in step.node.outputs if v in trace.names)
    note = (
        f"Backward: pass the adjoint of {source} on to {name}, by the rule for {step.node.op.name}."
    )
    return f"{note} {name} is used more than once, so its shares add up." if step.adds else note
