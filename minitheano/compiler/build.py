"""`function`, with the arguments that it has in Theano.

This file checks those arguments, and turns them into a `Program`: inputs, outputs and updates.
`Function` then compiles the program.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec

from minitheano.compiler.compound import free_copy
from minitheano.compiler.function import Function
from minitheano.compiler.mode import get_mode
from minitheano.compiler.names import suggestions
from minitheano.compiler.program import Program, has_no_effects
from minitheano.compiler.replacements import (
    as_replacements,
    as_updates,
    chained,
    default_updates,
)
from minitheano.compiler.rewrites.guards import settled
from minitheano.compiler.specs import In, Out
from minitheano.graph.traverse import leaves, substitute, topological_order
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.errors import MissingInputError, UnusedInputError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.arguments import check_choice
from minitheano.ops.leaves.shared import convert
from minitheano.settings import CHOICES, config
from minitheano.transforms.checkpointing import recomputed

Arguments = ParamSpec("Arguments")


def _updates_may_come_third(build: Callable[Arguments, Function]) -> Callable[Arguments, Function]:
    """Accept `function(inputs, outputs, updates)`, although the third argument is `mode`.

    A mode is never a dict or a list, so a dict or a list in that place must be meant as `updates`.
    """
    known = list(signature(build).parameters)

    @wraps(build)
    def either_way(*arguments: Any, **named: Any) -> Function:
        third = arguments[2] if len(arguments) > 2 else None
        if isinstance(third, Iterable) and not isinstance(third, str):
            arguments = (*arguments[:2], named.pop("mode", None), *arguments[2:])
        if unknown := named.keys() - known:
            raise TypeError(f"function has no argument {min(unknown)!r}. It has {known}.")
        return build(*arguments, **named)

    return either_way


@_updates_may_come_third
def function(
    inputs: Sequence[Variable | In],
    outputs: Any = None,
    mode: Any = None,
    updates: Any = None,
    givens: Any = None,
    no_default_updates: Any = False,
    accept_inplace: bool = False,
    name: str | None = None,
    rebuild_strict: bool = True,
    allow_input_downcast: bool | None = None,
    profile: bool | None = None,
    on_unused_input: str | None = None,
) -> Function:
    """Compile the graph that leads from `inputs` to `outputs` into a function that calls NumPy.

    >>> x, total = T.dscalar("x"), theano.shared(0.0)
    >>> f = theano.function([x], 2 * x, updates={total: total + x})
    >>> f(3), total.get_value()
    (array(6.), array(3.))

    `outputs` is a variable, a list or a dict, and a call returns the same form. `updates` gives
    shared variables their next values, and `givens` replaces variables of the graph. Each is a dict
    or a list of pairs. They may be passed by position, as `function(inputs, outputs, updates,
    givens)`, with `mode` left out.

    - `mode` chooses which improvements the compiler makes: see `Mode`.
    - A shared variable, such as a random state, may have a *default update*, which is applied by
      every function that reads the variable. `no_default_updates=True` turns all of them off, and
      a list turns off those of the listed variables.
    - With `rebuild_strict=False`, an expression in `givens` may differ in dtype from its key.
    - `allow_input_downcast` lets a call lose precision, as from float64 to float32.
    - `profile` times each operation.
    - `on_unused_input` is "raise", "warn" or "ignore".
    - In Theano, `accept_inplace` admits ops that overwrite their operands. We have no such ops.
    """
    with building_for(Purpose.OWN):
        specs = _checked_inputs(inputs, allow_input_downcast)
        results, packing = _checked_outputs(outputs)
        fixed = {spec.variable: _default_of(spec) for spec in specs if spec.implicit}
        specs = [spec for spec in specs if not spec.implicit]
        program = _program(
            [spec.variable for spec in specs],
            results,
            as_updates(updates),
            fixed | as_replacements(givens, "givens", rebuild_strict),
            no_default_updates,
        )
    _check_leaves(program, on_unused_input or config.on_unused_input)
    _check_float64(program)
    specs = [replace(spec, variable=v) for spec, v in zip(specs, program.inputs, strict=True)]
    return Function(program, specs, packing, get_mode(mode), name, profile)


def _program(
    inputs: list[Variable],
    outputs: list[Variable],
    updates: dict[SharedVariable, Variable],
    givens: dict[Variable, Variable],
    no_default_updates: Any,
) -> Program:
    """Apply `givens`, and add the default update of each shared variable that is read.

    A *default update* is one that the variable carries with it: see replacements.py.
    """
    if isinstance(no_default_updates, Variable | str):
        raise TypeError(
            "no_default_updates is True, False or a list of shared variables, "
            f"not {no_default_updates!r} alone."
        )
    is_list = isinstance(no_default_updates, Iterable)
    skipped = set(no_default_updates if is_list else ())

    # An input may be a computed variable, as h is in function([h], h + 1) for h = tanh(x). The
    # graph is then cut there: a new input takes the place of h, and x is no longer needed.
    cut = {variable: free_copy(variable) for variable in inputs if variable.owner}
    givens = chained(givens)
    replacements = cut | dict(zip(givens, substitute(list(givens.values()), cut), strict=True))

    # In the generated code, a replacement goes by the name of the variable that it replaces.
    suggestions.update({new: old.name for old, new in replacements.items() if old.name})

    while True:  # a default update may read further shared variables, with defaults of their own
        written = Program([cut.get(variable, variable) for variable in inputs], outputs, updates)
        # A gradient may hold a formula twice: as written, and in a form that cannot overflow. The
        # second is wrong if `givens` replaces a part of the formula, so `settled` chooses between
        # them only now. See rewrites/guards.py.
        results = settled(substitute(written.results, replacements))
        # Copy the nodes that `checkpoint` has marked, for the backward pass to compute again. This
        # also removes the marks, which make each result seem to need every input of its block.
        results = recomputed(results, has_no_effects)
        nodes = topological_order([*written.results, *replacements.values()], stop=replacements)
        wanted = [
            leaf
            for leaf in leaves(results)
            if leaf not in updates and (leaf not in skipped if is_list else not no_default_updates)
        ]
        defaults = default_updates(wanted, nodes)
        if not defaults:
            outputs, updates = written.split(results)
            return Program(written.inputs, outputs, as_updates(updates))
        updates |= defaults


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
    """The constant that takes the place of an *implicit* input.

    That is an input given as `In(x, value=3, implicit=True)`: a call does not pass it, so it always
    has its default value. See specs.py.
    """
    value = convert(spec.value, spec.variable, spec.allow_downcast, spec.strict)
    return Constant(value, type=spec.variable.type)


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
            if isinstance(variable, dict):
                fix = "Write outputs, updates = scan(...)."
            elif repr(variable) in ("True", "False"):  # whatever == or != gave
                fix = "Use T.eq, not ==."
            found = type(variable).__name__
            raise TypeError(f"An output must be a symbolic variable, not {found}. {fix}")
    return variables, packing


def _check_leaves(program: Program, on_unused_input: str) -> None:
    """Raise an error if the graph needs an input that is not listed, and report unused inputs."""
    check_choice("on_unused_input", on_unused_input, CHOICES["on_unused_input"])
    needed = dict.fromkeys(program.free_variables())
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
        warnings.warn(message, stacklevel=4)


def _check_float64(program: Program) -> None:
    """If `config.warn_float64` asks for it, report float64 inputs, shared values and results."""
    if config.warn_float64 == "ignore":
        return
    ends = dict.fromkeys([*program.inputs, *program.shared, *program.results])
    if wide := [variable for variable in ends if variable.dtype == "float64"]:
        message = f"{wide} are float64, and config.warn_float64 is {config.warn_float64!r}."
        if config.warn_float64 != "warn":
            raise TypeError(message)
        warnings.warn(message, stacklevel=4)


def _missing_message(missing: list[Variable], program: Program) -> str:
    nodes = reversed(program.toposort())
    first_use = {operand: node.origin for node in nodes for operand in node.inputs}
    lines = ["The function needs values for variables that are not among its inputs:"]
    for variable in missing:
        origin = first_use.get(variable)
        where = f", used at {origin}" if origin and origin.file else ""
        lines.append(f"  {variable}: {variable.type}{where}")
    if {v.name for v in missing if v.name} & {v.name for v in program.inputs}:
        lines.append("An input has the same name, but is another variable: was it declared twice?")
    return "\n".join([*lines, "Add them to the inputs, or supply them through givens."])
