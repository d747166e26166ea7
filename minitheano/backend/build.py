"""`function`: turn Theano's arguments into a program, and refuse the ones that make no sense."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from minitheano.backend.compound import free_copy
from minitheano.backend.function import Function
from minitheano.backend.mode import get_mode
from minitheano.backend.program import Program
from minitheano.backend.replacements import as_replacements, as_updates, chained, stand_in
from minitheano.backend.specs import In, Out
from minitheano.errors import MissingInputError, UnusedInputError
from minitheano.graph.convert import convert
from minitheano.graph.traverse import leaves, substitute, topological_order
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.random_state import next_states
from minitheano.rewrite.guards import settled
from minitheano.settings import config

THEANO_ORDER = [
    "mode",
    "updates",
    "givens",
    "no_default_updates",
    "accept_inplace",
    "name",
    "rebuild_strict",
    "allow_input_downcast",
    "profile",
    "on_unused_input",
]


def function(
    inputs: Sequence[Variable | In], outputs: Any = None, *more: Any, **options: Any
) -> Function:
    """Compile a graph: `function(inputs, outputs, updates, givens)`.

    `outputs` is one variable or a list. `updates` gives shared variables their new values, and
    `givens` replaces variables of the graph; each is a dict or a list of pairs. The other
    keywords are `name`, `mode`, `allow_input_downcast`, `on_unused_input` ("raise", "warn" or
    "ignore"), `no_default_updates`, `profile`, and `rebuild_strict`, without which a given may
    have another dtype. `accept_inplace` admits ops that overwrite their operands, and we have none.

    Theano's own order, with `mode` third, works too.
    """
    third_is_updates = bool(more) and isinstance(more[0], Iterable) and not isinstance(more[0], str)
    order = THEANO_ORDER[1:] if third_is_updates else THEANO_ORDER
    if len(more) > len(order):
        raise TypeError("function was given too many positional arguments.")
    for keyword, value in zip(order, more, strict=False):
        if keyword in options:
            raise TypeError(f"function was given {keyword} twice.")
        options[keyword] = value
    if unknown := set(options) - set(THEANO_ORDER):
        raise TypeError(f"function has no argument {min(unknown)!r}. It has {THEANO_ORDER}.")

    specs = _checked_inputs(inputs, options.get("allow_input_downcast"))
    results, packing = _checked_outputs(outputs)
    givens = as_replacements(options.get("givens"), "givens", options.get("rebuild_strict", True))
    fixed = {spec.variable: _default_of(spec) for spec in specs if spec.implicit}
    specs = [spec for spec in specs if not spec.implicit]
    program = build_program(
        [spec.variable for spec in specs],
        results,
        as_updates(options.get("updates")),
        fixed | givens,
        _checked_exceptions(options.get("no_default_updates", False)),
    )
    _check_leaves(program, options.get("on_unused_input") or config.on_unused_input)
    _check_float64(program)
    specs = [replace(spec, variable=v) for spec, v in zip(specs, program.inputs, strict=True)]
    profile = config.profile if options.get("profile") is None else bool(options["profile"])
    mode = get_mode(options.get("mode"))
    return Function(program, specs, packing, mode, options.get("name"), profile)


def build_program(
    inputs: list[Variable],
    outputs: list[Variable],
    updates: dict[SharedVariable, Variable],
    givens: dict[Variable, Variable],
    no_default_updates: bool | Sequence[SharedVariable] = False,
) -> Program:
    """Apply `givens`, and add the default update of each shared variable that is read."""
    # An intermediate variable that is an input is cut from the expression that made it.
    cut = {variable: free_copy(variable) for variable in inputs if variable.owner}
    givens = chained(givens)
    replacements = cut | dict(zip(givens, substitute(list(givens.values()), cut), strict=True))

    updates = dict(updates)
    while True:  # a default update may read further shared variables, with defaults of their own
        results = settled(substitute([*outputs, *updates.values()], replacements))
        written = [*outputs, *updates.values(), *replacements.values()]
        drawn = next_states(topological_order(written, stop=replacements))
        defaults = {
            leaf: stand_in(drawn.get(leaf, leaf.default_update), leaf, "default update of")
            for leaf in [*leaves(results), *updates]
            if isinstance(leaf, SharedVariable)
            and leaf.default_update is not None
            and leaf not in updates
            and no_default_updates is not True
            and leaf not in (no_default_updates or ())
        }
        if not defaults:
            break
        updates |= defaults
    return Program(
        inputs=[cut.get(variable, variable) for variable in inputs],
        outputs=results[: len(outputs)],
        updates=as_updates(zip(updates, results[len(outputs) :], strict=True)),
    )


def _checked_inputs(inputs: Any, allow_downcast: bool | None) -> list[In]:
    if isinstance(inputs, Variable | In):
        raise TypeError(f"The inputs go in a list, even if there is only one: [{inputs}].")
    checked: dict[Variable, In] = {}
    for given in inputs:
        spec = given if isinstance(given, In) else In(given)
        variable = spec.variable
        if not isinstance(variable, Variable):
            raise TypeError(
                f"An input must be a symbolic variable, not {type(variable).__name__}. "
                "Declare one with T.matrix() or its kin, and pass the values when you call."
            )
        if isinstance(variable, SharedVariable | Constant):
            raise TypeError(
                f"{variable} has a value of its own, so it cannot be an input. Leave it out, "
                "or put a new input in its place with givens."
            )
        if variable in checked:
            raise UnusedInputError(f"{variable} appears twice among the inputs.")
        downcast = allow_downcast if spec.allow_downcast is None else spec.allow_downcast
        name = spec.name or (variable.name if spec.autoname else None)
        checked[variable] = replace(spec, name=name, allow_downcast=downcast)
    return list(checked.values())


def _default_of(spec: In) -> Variable:
    value = convert(spec.value, spec.variable, spec.allow_downcast, spec.strict)
    return Constant(value, type=spec.variable.type)


def _checked_exceptions(no_default_updates: Any) -> bool | list[SharedVariable]:
    if no_default_updates is None or isinstance(no_default_updates, int):
        return bool(no_default_updates)
    if isinstance(no_default_updates, Variable | str):
        raise TypeError(
            "no_default_updates is True, False or a list of shared variables, "
            f"not {no_default_updates!r} alone."
        )
    return list(no_default_updates)


def _checked_outputs(outputs: Any) -> tuple[list[Variable], str | list[Any]]:
    """The outputs as a list, and the form in which a call is to return them."""
    packing: str | list[Any]
    if isinstance(outputs, dict):
        outputs, packing = list(outputs.values()), list(outputs)
    elif outputs is None or isinstance(outputs, list | tuple):
        outputs, packing = outputs or [], "list"
    else:
        outputs, packing = [outputs], "one"
    variables = [output.variable if isinstance(output, Out) else output for output in outputs]
    for variable in variables:
        if not isinstance(variable, Variable):
            fix = "Several go in one flat list."
            if isinstance(variable, bool | dict):
                is_comparison = isinstance(variable, bool)
                fix = (
                    "Use T.eq, not ==." if is_comparison else "Write outputs, updates = scan(...)."
                )
            found = type(variable).__name__
            raise TypeError(f"An output must be a symbolic variable, not {found}. {fix}")
    return variables, packing


def _check_leaves(program: Program, on_unused_input: str) -> None:
    """The inputs must be exactly those leaves of the graph that have no value of their own."""
    if on_unused_input not in ("raise", "warn", "ignore"):
        raise ValueError(
            f"on_unused_input is 'raise', 'warn' or 'ignore', not {on_unused_input!r}."
        )
    needed = {
        v: None for v in leaves(program.results) if not isinstance(v, Constant | SharedVariable)
    }
    given = set(program.inputs)
    if missing := [variable for variable in needed if variable not in given]:
        raise MissingInputError(_missing_message(missing, program))
    unused = [variable for variable in program.inputs if variable not in needed]
    message = (
        f"No output or update depends on the inputs {unused}. "
        "Leave them out, or pass on_unused_input='ignore'."
    )
    if unused and on_unused_input == "raise":
        raise UnusedInputError(message)
    if unused and on_unused_input == "warn":
        warnings.warn(message, stacklevel=3)


def _check_float64(program: Program) -> None:
    """`config.warn_float64` finds what keeps a float32 model from being float32 throughout."""
    if config.warn_float64 == "ignore":
        return
    ends = dict.fromkeys([*program.inputs, *program.shared, *program.results])
    if wide := [variable for variable in ends if variable.dtype == "float64"]:
        message = f"{wide} are float64, and config.warn_float64 is {config.warn_float64!r}."
        if config.warn_float64 != "warn":
            raise TypeError(message)
        warnings.warn(message, stacklevel=3)


def _missing_message(missing: list[Variable], program: Program) -> str:
    nodes = reversed(topological_order(program.results))
    first_use = {operand: node.origin for node in nodes for operand in node.inputs}
    lines = ["The function needs values for variables that are not among its inputs:"]
    for variable in missing:
        origin = first_use.get(variable)
        where = f", used at {origin}" if origin and origin.file else ""
        lines.append(f"  {variable}: {variable.type}{where}")
    if {v.name for v in missing if v.name} & {v.name for v in program.inputs}:
        lines.append("An input has the same name, but is another variable: was it declared twice?")
    return "\n".join([*lines, "Add them to the inputs, or supply them through givens."])
