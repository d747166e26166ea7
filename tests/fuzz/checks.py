"""What must hold of every random graph."""

import pickle
import warnings
from random import Random
from unittest.mock import patch

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano.autodiff.backward import jumped_over
from minitheano.compiler import tables
from minitheano.compiler.evaluate import FAULTS, evaluate
from minitheano.graph.traverse import ancestors
from tests.fuzz.builder import NUMPY
from tests.fuzz.recipe import cost_of, theano_names
from tests.fuzz.reference import numpy_names

WIDE = numpy_names(wide=True)


class Graph:
    """A recipe on minitheano, as one function with its outputs, updates and derivatives."""

    def __init__(self, recipe):
        self.recipe = recipe
        self.leaves, self.inputs, givens = {}, {}, {}
        for leaf in recipe.leaves:
            name, value, pattern = leaf["name"], leaf["value"], leaf["broadcastable"]
            declare = T.TensorType(value.dtype, pattern)
            if leaf["kind"] == "shared":
                self.leaves[name] = theano.shared(value, name, broadcastable=pattern)
                continue
            self.leaves[name] = self.inputs[name] = declare(name)
            if leaf["kind"] == "given":
                self.inputs[name] = declare(f"{name} given")
                givens[self.leaves[name]] = self.inputs[name][None][0]
        names = theano_names("minitheano")
        self.variables = recipe.run(names, self.leaves)
        self.states = names["states"]
        self.first_states = {state: state.storage for state in self.states.values()}

        self.outputs = [self.variables[name] for name in recipe.outputs]
        self.floats = [name for name, leaf in self.leaves.items() if leaf.type.is_float]
        wrt = [self.leaves[name] for name in self.floats]
        self.cost = cost = cost_of(T, self.outputs)
        gradients = T.grad(cost, wrt, disconnected_inputs="ignore")
        forward = theano.Rop(cost, wrt, [direction(T, leaf) for leaf in wrt])
        self.updates = {
            self.leaves[old]: self.variables[new] for old, new in recipe.updates.items()
        }
        self.function = theano.function(
            list(self.inputs.values()),
            [*self.outputs, *gradients, forward],
            self.updates | names["loop_updates"],
            givens,
            on_unused_input="ignore",
        )

    def call(self, values):
        """Outputs and then new shared values, or the kind of error. Both ways must agree."""
        shared = {name: leaf for name, leaf in self.leaves.items() if name not in self.inputs}
        for name, leaf in shared.items():
            leaf.set_value(values[name], borrow=True)
        self.rewind()
        arguments = [values[name] for name in self.inputs]
        program = self.function.program
        plain = attempt(
            lambda: evaluate(program.results, dict(zip(program.inputs, arguments, strict=True)))
        )
        got = attempt(lambda: self.function(*arguments))
        if plain is None or got is None:
            assert plain is got, "only one of the plain evaluator and the generated code fails"
            assert all(leaf.storage is values[name] for name, leaf in shared.items())
            return None, None
        got += [leaf.storage for leaf in program.updates]
        for variable, value in zip(program.results, got, strict=True):
            assert_has_type(value, variable)
            assert value.shape == np.shape(plain[variable]), "the evaluator gives another shape"
        return got, [plain[variable] for variable in program.results]

    def rewind(self):
        """Have the next call make the first draws again."""
        for state, first in self.first_states.items():
            state.storage = first.copy()

    def has_advanced_to(self, expected):
        """Whether each source that the function updates has given as many numbers as NumPy's."""
        return all(
            upcoming(state.get_value()) == upcoming(expected[key])
            for key, state in self.states.items()
            if state in self.function.program.updates
        )


def upcoming(state):
    return state.uniform() if isinstance(state, np.random.RandomState) else state


def attempt(action):
    try:
        return action()
    except FAULTS:
        return None


def direction(T, x):
    return T.cast(T.cos(x * 37 + 1), x.dtype)


def assert_has_type(value, variable):
    assert (value.dtype, value.ndim) == (variable.dtype, variable.ndim), f"type of {variable}"
    lengths = zip(variable.type.shape, value.shape, strict=True)
    assert all(static in (None, n) for static, n in lengths), f"static shape of {variable}"


def reference(recipe, values, names=NUMPY, noise=None):
    """Every value by NumPy. `noise` moves each result by a few of its rounding errors."""

    def after(text, value):
        value = np.array(value)
        if noise is not None and value.dtype.kind == "f":
            size = 4 * rounding(recipe)
            return np.array(
                value + size * noise.normal(size=value.shape) * (abs(value) + 0.1), value.dtype
            )
        return value

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return recipe.run(names, values, after)


def rounding(recipe):
    return 1.2e-7 if "float32" in str(recipe) else 2.3e-16


def close(got, want, tolerance):
    if np.shape(got) != np.shape(want):
        return False
    with np.errstate(all="ignore"):
        scale = np.abs(np.where(np.isfinite(want), want, 0), dtype=float).max(initial=1)
        return np.allclose(got, want, rtol=0, atol=tolerance * scale, equal_nan=True)


def is_delicate(recipe, values, tolerance):
    """Whether rounding alone can move a value that far, as at a tie or a jump of floor."""
    exact, noise = reference(recipe, values), np.random.default_rng(0)
    for _ in range(20):
        moved = attempt(lambda: reference(recipe, values, noise=noise))
        if moved is None or not all(close(moved[n], exact[n], tolerance / 20) for n in exact):
            return True
    return False


def slope(recipe, values, floats):
    """The derivative of the cost along `direction`. None where it has none, as at a kink."""

    def cost(step):
        moved = {
            n: v.astype(float) + step * direction(NUMPY["T"], values[n]) if n in floats else v
            for n, v in values.items()
        }
        results = reference(recipe, moved, WIDE)
        return cost_of(WIDE["T"], [results[name] for name in recipe.outputs])

    costs = attempt(lambda: [cost(step) for step in (-1e-6, 0, 1e-6)])
    if costs is None:
        return None
    left, right = np.diff(costs) / 1e-6
    return (left + right) / 2 if abs(left - right) < 1e-3 * (1 + abs(left)) else None


def agrees_when_replaced(graph, values, tolerance):
    """Replace an intermediate after `grad`. Where `stabilize=False` is finite, both must agree."""
    parts = [v for v in ancestors(graph.outputs) if v.owner and v.type.is_float]
    if not parts:
        return True
    jumped = jumped_over([graph.cost], ())
    part = Random(str(graph.recipe)).choice([v for v in parts if v in jumped] or parts)
    graph.rewind()
    given = {graph.leaves[name]: values[name] for name in graph.leaves}
    other = attempt(lambda: evaluate([part], given)[part] * 0.9)
    if other is None:
        return True  # it lies in a branch that is not taken
    wrt, results = [*(graph.leaves[name] for name in graph.floats), part], []
    for stabilize in (True, False):
        slopes = T.grad(graph.cost, wrt, disconnected_inputs="ignore", stabilize=stabilize)
        givens = {old: as_shared(value, old) for old, value in {**given, part: other}.items()}
        results.append(attempt(theano.function([], slopes, givens=givens, no_default_updates=True)))
    if None in results:  # the new value has made an index bad, for example
        return results == [None, None]
    return all(
        close(stable[np.isfinite(literal)], literal[np.isfinite(literal)], tolerance)
        for stable, literal in zip(*results, strict=True)
    )


def as_shared(value, like):
    return theano.shared(np.asarray(value, like.dtype), broadcastable=like.broadcastable)


@patch.object(tables, "LARGE", 2)  # so that the tiny tables of these graphs get sparse updates
def check(recipe):
    """Raises on a disagreement. Gives a word for how much could be compared."""
    return judged(_check, recipe)


def judged(judge, recipe):
    """What `judge` says of the recipe. Any error becomes a failure that shows the recipe."""
    try:
        return judge(recipe)
    except Exception as error:
        raise AssertionError(f"{type(error).__name__}: {error}\n{recipe}") from error


def _check(recipe):
    graph, count = Graph(recipe), len(recipe.outputs)
    values = {leaf["name"]: leaf["value"].copy() for leaf in recipe.leaves}
    names = numpy_names()
    want = reference(recipe, values, names)
    for name, variable in graph.variables.items():
        assert_has_type(want[name], variable)

    copy = pickle.loads(pickle.dumps(graph.function))
    copied = copy(*(values[name] for name in graph.inputs))
    got, plain = graph.call(values)
    assert all(close(a, b, 0) for a, b in zip(copied, got, strict=False)), "the pickled copy"
    has_advanced = graph.has_advanced_to(names["states"])

    # Later calls, with other shapes, must leave everything that was given or returned as it was.
    kept = [array.copy() for array in got]
    for changed in (resized(recipe, {3: 4, 2: 1}), resized(recipe, {3: 1, 2: 3}, only="x0")):
        graph.call(changed)
    again, _ = graph.call(values)
    for a, b in [*zip(kept, got, strict=True), *zip(kept, again, strict=True)]:
        assert close(a, b, 0), "a later call changed a result"
    assert all(close(values[leaf["name"]], leaf["value"], 0) for leaf in recipe.leaves)
    arrays = [*values.values(), *got, *again]
    for k, array in enumerate(arrays):
        assert not any(np.may_share_memory(array, other) for other in arrays[:k]), "aliasing"

    tolerance = 1e-3 if rounding(recipe) > 1e-10 else 1e-9
    gradients, forward = got[count : count + len(graph.floats)], got[count + len(graph.floats)]
    backward = sum(
        np.sum(g * direction(NUMPY["T"], values[n]), dtype=float)
        for n, g in zip(graph.floats, gradients, strict=True)
    )
    size = 1 + sum(np.abs(g).sum() for g in gradients)
    numeric = slope(recipe, values, graph.floats)
    results = got[:count] + got[count + len(graph.floats) + 1 :][: len(recipe.updates)]
    expected = [want[name] for name in (*recipe.outputs, *recipe.updates.values())]
    agreements = {
        "NumPy": all(close(a, b, tolerance) for a, b in zip(results, expected, strict=True)),
        "the number of draws": has_advanced,
        "the plain evaluator": all(close(a, b, tolerance) for a, b in zip(got, plain, strict=True)),
        "finite differences": numeric is None
        or close(backward, numeric, max(tolerance, 1e-6) * size),
        "forward mode": numeric is None or close(forward, backward, tolerance * size),
        "the literal gradient": agrees_when_replaced(graph, values, tolerance),
    }
    if all(agreements.values()):
        return "no slope" if numeric is None else "whole"
    disagreeing = [name for name, agrees in agreements.items() if not agrees]
    assert is_delicate(recipe, values, tolerance), f"differs from {disagreeing}"
    return "delicate"


def resized(recipe, new_lengths, only=None):
    """The leaves with other lengths, which the graph may or may not accept."""
    values = {}
    for leaf in recipe.leaves:
        value, changes = leaf["value"], new_lengths if only in (None, leaf["name"]) else {}
        values[leaf["name"]] = np.resize(value, [changes.get(n, n) for n in value.shape]).copy()
    return values
