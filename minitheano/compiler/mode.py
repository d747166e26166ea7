"""`Mode`: which of the compiler's passes a function uses, and what checks its values.

A *pass* is one improvement that the compiler makes, such as "stabilize" or "inplace". A mode is
little more than the set of the passes and rewrite rules that are switched off. `NanGuardMode` and
`MonitorMode` also add a *watcher*: an object that is shown each value as it is computed.
"""

from __future__ import annotations

import copy
from typing import Any

from minitheano.compiler.passes import APPROXIMATIONS, RULES, left_out_by, our_names
from minitheano.compiler.rewrites.engine import UsersRule
from minitheano.compiler.watching import Hook, Monitor, NanGuard, Watcher
from minitheano.settings import CHOICES, config


class Mode:
    """`Mode(optimizer=None)` turns every pass off. `excluding` turns off passes or single rules.

    `optimizer` is a name such as "fast_compile", or another mode whose passes to copy. The default
    is `config.optimizer`. In Theano, `linker` chooses between C code and Python code. Both compute
    the same values, so here it changes nothing.

    >>> x = T.dscalar("x")
    >>> list(theano.function([x], 1 * x, mode=theano.Mode(optimizer=None)).rewrites)
    []
    """

    def __init__(self, linker: Any = None, optimizer: Mode | str | None = "default") -> None:
        chosen = config.optimizer if optimizer == "default" else optimizer
        left_out = chosen.excluded if isinstance(chosen, Mode) else left_out_by(chosen)
        self.excluded: frozenset[str] = frozenset(left_out)
        self.rules: dict[str, UsersRule] = chosen.rules if isinstance(chosen, Mode) else {}
        self.guard: NanGuard | None = None

    def excluding(self, *tags: str) -> Mode:
        """A copy of this mode without the passes that have these names."""
        return self._with(excluded=self.excluded.union(our_names(tags)))

    def including(self, *tags: str) -> Mode:
        """A copy of this mode with the passes that have these names."""
        if rough := [tag for tag in tags if tag in APPROXIMATIONS]:
            raise NotImplementedError(
                f"minitheano has no {rough[0]}, which makes Theano approximate each sigmoid. "
                "Leave it out, or write T.nnet.hard_sigmoid in the model."
            )
        wanted, excluded = set(our_names(tags)), self.excluded
        for group, rules in RULES.items():
            if group in wanted:
                wanted.update(rules)
            elif group in excluded and wanted.intersection(rules):
                # Switch the pass on, and each of its rules off. The wanted ones come back below.
                excluded = excluded.union(rules) - {group}
        return self._with(excluded=excluded - wanted)

    def with_rules(self, *rules: UsersRule) -> Mode:
        """A copy of this mode that applies your own rewrite rules first, before any pass.

        A rule takes a node, and returns an equal expression, or None to leave the node alone.
        `f.rewrites` shows it under its function's name.
        """
        named = dict(self.rules)
        for rule in rules:
            if not callable(rule):
                raise TypeError(f"A rule is a function of a node, not {rule!r}.")
            name = getattr(rule, "__name__", type(rule).__name__)
            if named.setdefault(name, rule) != rule:
                raise ValueError(f"Two rules are called {name}. Give each a name of its own.")
        return self._with(rules=named)

    def includes(self, *names: str) -> bool:
        """Whether all of these passes are switched on."""
        return self.excluded.isdisjoint(names)

    def watchers(self) -> list[Watcher]:
        """The objects that a function in this mode shows its values to: see `watching.py`."""
        return [copy.copy(self.guard)] if self.guard else []

    def _with(self, **attributes: Any) -> Mode:
        mode = copy.copy(self)
        vars(mode).update(attributes)
        return mode


class NanGuardMode(Mode):
    """Stop at the first NaN, infinity or number beyond 1e10, and say where it came from.

    The defaults of the three switches are in `config.NanGuardMode`.
    """

    def __init__(
        self,
        nan_is_error: bool | None = None,
        inf_is_error: bool | None = None,
        big_is_error: bool | None = None,
        optimizer: Mode | str | None = "default",
        linker: Any = None,
    ) -> None:
        super().__init__(linker, optimizer)
        defaults = config.NanGuardMode
        self.guard = NanGuard(
            bool(defaults.nan_is_error if nan_is_error is None else nan_is_error),
            bool(defaults.inf_is_error if inf_is_error is None else inf_is_error),
            bool(defaults.big_is_error if big_is_error is None else big_is_error),
        )


class DebugMode(Mode):
    """Stop at a NaN or an infinity if `check_isfinite`, whose default is in `config.DebugMode`.

    The other switches choose how Theano checks its own optimiser and C code, and change nothing.
    """

    def __init__(
        self,
        optimizer: Mode | str | None = "fast_run",
        stability_patience: int | None = None,
        check_c_code: bool | None = None,
        check_py_code: bool | None = None,
        check_isfinite: bool | None = None,
        check_preallocated_output: Any = None,
        require_matching_strides: int | None = None,
        linker: Any = None,
    ) -> None:
        super().__init__(linker, optimizer)
        if config.DebugMode.check_finite if check_isfinite is None else check_isfinite:
            self.guard = NanGuard(True, True, False)


class MonitorMode(Mode):
    """Call `pre_func(i, node, fn)` before each operation, and `post_func` likewise after it.

    `i` counts the operations of a call. `fn.inputs[k][0]` and `fn.outputs[k][0]` are their values.
    """

    def __init__(
        self,
        pre_func: Hook | None = None,
        post_func: Hook | None = None,
        optimizer: Mode | str | None = "default",
        linker: Any = None,
    ) -> None:
        super().__init__(linker, optimizer)
        self.pre_func, self.post_func = pre_func, post_func

    def watchers(self) -> list[Watcher]:
        """Each function gets a monitor of its own, which counts that function's operations."""
        return [Monitor(self.pre_func, self.post_func)]


predefined_optimizers = {name: Mode(optimizer=name) for name in (None, *CHOICES["optimizer"])}


def get_mode(orig_string: Mode | str | None) -> Mode:
    """The mode that a `mode` argument stands for."""
    match orig_string:
        case Mode():
            return orig_string
        case None:
            return get_default_mode()
        case "FAST_RUN" | "FAST_COMPILE":
            return Mode(optimizer=orig_string.lower())
        case "NanGuardMode":
            return NanGuardMode()
        case "DebugMode" | "DEBUG_MODE":
            return DebugMode("default")
        case "Mode":
            return Mode()
    raise ValueError(f"mode is a Mode or one of {CHOICES['mode']}, not {orig_string!r}.")


def get_default_mode() -> Mode:
    """`config.mode`, as changed by `config.optimizer_including` and `config.optimizer_excluding`.

    Each of those two settings lists passes with colons between them, as in "inplace:merge".
    """
    included = filter(None, config.optimizer_including.split(":"))
    excluded = filter(None, config.optimizer_excluding.split(":"))
    return get_mode(config.mode).including(*included).excluding(*excluded)


def mode_for(stabilize: bool) -> Mode:
    """The mode in which `check_grad`, `explain` and `draw` compile a graph.

    It has all the rewrites or, if `stabilize` is False, all but those that prevent overflow.
    """
    mode = get_mode("FAST_RUN")
    return mode if stabilize else mode.excluding("stabilize")
