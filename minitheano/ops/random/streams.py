"""`RandomStreams`, which makes random variables that draw from NumPy's generator.

Each random variable has its own generator state, in a shared variable. That shared variable has a
*default update*: a new value that `function` stores after each call, without being asked. Here the
new value is the next state. So a random variable is drawn afresh at each call, and keeps that one
value throughout the call.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import starmap
from typing import Any

import numpy as np

from minitheano.graph.elementwise import cast, is_python_number
from minitheano.graph.node import Apply
from minitheano.graph.shapes import fill
from minitheano.graph.types import Operand, dtype_name
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import common_dtype, promote
from minitheano.ops.random.sampling import Draw
from minitheano.ops.random.state import RandomStateVariable, latest_update, packed_state
from minitheano.ops.reductions.sorting import take_along_axis
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.settings import config


class RandomStreams:
    """Makes random variables, whose draws are those of Theano's class of this name.

    `size` is a tuple or a symbolic shape. Without it, the parameters give the shape. A variable's
    `rng` is its state, and its `update` is the pair of that state and the next one.

    >>> noise = T.shared_randomstreams.RandomStreams(seed=1).normal((2, 3))
    >>> draw = theano.function([], noise)
    >>> draw().shape, np.array_equal(draw(), draw())
    ((2, 3), False)
    """

    def __init__(self, seed: int | None = None) -> None:
        self.default_instance_seed = seed
        self.state_updates: list[tuple[RandomStateVariable, Variable]] = []
        self.gen_seedgen = np.random.RandomState(seed)

    def updates(self) -> list[tuple[RandomStateVariable, Variable]]:
        """A pair of a state and its next value for each random variable made so far."""
        return list(starmap(latest_update, self.state_updates))

    def seed(self, seed: int | None = None) -> None:
        """Restart each variable made so far, as if this stream had been given `seed`."""
        self.restart(np.random.RandomState(self.default_instance_seed if seed is None else seed))

    def __getitem__(self, item: RandomStateVariable) -> Any:
        return item.get_value(borrow=True)

    def __setitem__(self, item: RandomStateVariable, val: Any) -> None:
        item.set_value(val, borrow=True)

    def uniform(
        self,
        size: Any = None,
        low: Operand = 0.0,
        high: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
    ) -> Variable:
        """low + (high - low) * u for a standard draw u, so gradients reach `low` and `high`.

        >>> u = T.shared_randomstreams.RandomStreams(1).uniform((100,), low=2, high=3)
        >>> T.all((2 <= u) & (u < 3)).eval()
        array(True)
        """
        width = parameter(high, "float64") - parameter(low, "float64")
        return self._scaled("uniform", size, ndim, float_dtype(dtype, low, high), low, width)

    def normal(
        self,
        size: Any = None,
        avg: Operand = 0.0,
        std: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
    ) -> Variable:
        """avg + std * z for a standard draw z, so gradients reach `avg` and `std`."""
        return self._scaled("normal", size, ndim, float_dtype(dtype, avg, std), avg, std)

    def binomial(
        self,
        size: Any = None,
        n: Operand = 1,
        p: Operand = 0.5,
        ndim: int | None = None,
        dtype: Any = "int64",
        prob: Operand = None,
    ) -> Variable:
        """The number of successes in `n` trials. `prob` is the older name of `p`.

        >>> T.shared_randomstreams.RandomStreams(1).binomial((2,), n=5, p=1).eval()
        array([5, 5])
        """
        trials = cast(n, "int64")
        return self._draw("binomial", size, ndim, dtype, trials, p if prob is None else prob)

    def poisson(
        self, size: Any = None, lam: Operand = None, ndim: int | None = None, dtype: Any = "int64"
    ) -> Variable:
        """A count whose mean is `lam`, or 1 without it."""
        return self._draw("poisson", size, ndim, dtype, 1.0 if lam is None else lam)

    def random_integers(
        self,
        size: Any = None,
        low: Operand = 0,
        high: Operand = 1,
        ndim: int | None = None,
        dtype: Any = "int64",
    ) -> Variable:
        """From `low` to `high`, both included."""
        return self._draw("randint", size, ndim, dtype, cast(low, "int64"), cast(high, "int64") + 1)

    def multinomial(
        self,
        size: Any = None,
        n: Operand = 1,
        pvals: Operand = [0.5, 0.5],  # noqa: B006
        ndim: int | None = None,
        dtype: Any = "int64",
    ) -> Variable:
        """How often each outcome comes up in `n` trials. The outcomes are along the last axis.

        >>> T.shared_randomstreams.RandomStreams(1).multinomial(n=5, pvals=[0, 1]).eval()
        array([0, 5])
        """
        trials, chances = cast(n, "int64"), as_variable(pvals)
        lengths = draw_lengths(size, ndim, [trials, chances[..., 0]])
        return self._add("multinomial", dtype, [trials, chances], lengths)

    def choice(
        self,
        size: Any = None,
        a: Operand = 2,
        replace: Operand = True,
        p: Operand = None,
        ndim: int | None = None,
        dtype: Any = None,
    ) -> Variable:
        """Entries of the vector `a`, or numbers below the integer `a`, with probabilities `p`."""
        options = as_variable(a)
        if dtype is None:
            dtype = options.dtype if options.type.is_float else "int64"
        if options.ndim > 1:
            raise ValueError(f"choice picks from a vector, but {options} is {options.type}.")
        (count,) = lengths_of(options) or as_lengths([options])
        replace = np.bool_(replace) if isinstance(replace, bool) else replace
        parameters = [count, cast(replace, "bool"), *([] if p is None else [as_variable(p)])]
        picked = self._add("choice", "int64", parameters, draw_lengths(size, ndim, []))
        return self.with_state(cast(options[picked] if options.ndim else picked, dtype))

    def permutation(
        self, size: Any = None, n: Operand = 1, ndim: int | None = None, dtype: Any = "int64"
    ) -> Variable:
        """The numbers below `n` in a random order, along a new last axis.

        >>> T.shared_randomstreams.RandomStreams(1).permutation(n=3).sort().eval()
        array([0, 1, 2])
        """
        lengths = [] if size is None else draw_lengths(size, ndim, [])
        return self._add("permutation", dtype, as_lengths([n]), lengths)

    def shuffle_row_elements(self, input: Operand) -> Variable:
        """Each row along the last axis, in an order of its own."""
        x = as_variable(input)
        *rows, length = lengths_of(x)
        order = self.permutation(rows, length)
        shuffled = take_along_axis(x, order, -1)
        vars(shuffled)["permutation"] = order
        return shuffled

    def _scaled(
        self, distribution: str, size: Any, ndim: Any, dtype: str, shift: Operand, scale: Operand
    ) -> Variable:
        """shift + scale * (a standard draw), computed in float64 as NumPy does, and then cast."""
        shift, scale = parameter(shift, "float64"), parameter(scale, "float64")
        lengths = draw_lengths(size, ndim, [as_variable(shift), as_variable(scale)])
        values = self._add(distribution, "float64", [], lengths)
        return self.with_state(cast(stretched(values, scale, shift), dtype))

    def _draw(
        self, distribution: str, size: Any, ndim: int | None, dtype: Any, *given: Operand
    ) -> Variable:
        """A draw whose parameters are `given`, and are passed on to NumPy's method.

        `streams_format_1.py` also calls this for "uniform" and "normal", with no parameters. Those
        draws come from the standard distributions.
        """
        parameters = [cast(x, "float64") if type(x) is float else as_variable(x) for x in given]
        return self._add(distribution, dtype, parameters, draw_lengths(size, ndim, parameters))

    def _add(
        self, distribution: str, dtype: Any, parameters: list[Variable], lengths: list[Variable]
    ) -> Variable:
        """Make a new state, and a node that draws from it. Returns the drawn values."""
        state = RandomStateVariable(packed_state(_spawned(self.gen_seedgen)))
        op = Draw(distribution, len(parameters), dtype_name(dtype))
        state.default_update, values = Apply(op, [state, *parameters, *lengths]).outputs
        self.state_updates.append((state, state.default_update))
        return self.with_state(values)

    def with_state(self, values: Variable) -> Variable:
        """Set `values.rng` and `values.update`, as Theano does, from the newest state."""
        vars(values).update(rng=self.state_updates[-1][0], update=self.state_updates[-1])
        return values

    def restart(self, seeds: np.random.RandomState) -> None:
        """Give each state a new generator, whose seed is drawn from `seeds`."""
        for state, _ in self.state_updates:
            state.set_value(_spawned(seeds))


def parameter(x: Operand, dtype: str) -> Operand:
    """`x` in `dtype`. A Python number stays plain, so that `stretched` can skip a 0 or a 1."""
    return float(np.asarray(x, dtype)) if is_python_number(x) else cast(x, dtype)


def stretched(values: Variable, scale: Operand, shift: Operand) -> Variable:
    """values * scale + shift, without the product for a plain 1, or the sum for a plain 0.

    A constant variable is never skipped, because the user may later replace it by another value,
    through the argument `givens` of `function`.
    """
    values = values if is_python_number(scale) and scale == 1 else values * scale
    return values if is_python_number(shift) and shift == 0 else values + shift


def _spawned(seeds: np.random.RandomState) -> np.random.RandomState:
    """A new generator, seeded from `seeds` as in Theano."""
    return np.random.RandomState(seeds.randint(2**30))


def float_dtype(dtype: Any, *parameters: Operand) -> str:
    """`dtype` if given, and otherwise the wider of `config.floatX` and the parameters' dtype."""
    if dtype is None:
        dtype = common_dtype(promote([*parameters, 1.0]), config.floatX)
    return dtype_name(dtype)


def draw_lengths(size: Any, ndim: int | None, parameters: Sequence[Variable]) -> list[Variable]:
    """The shape of a draw, with one length for each axis.

    If `size` is None, this is the shape that the parameters broadcast to. A length of -1 in `size`
    is taken from that shape too.
    """
    implied = lengths_of(reduce(fill, parameters)) if parameters else []
    if size is None:
        return implied
    if isinstance(size, list | tuple):
        size = [
            implied[k]
            if -k <= len(implied) and isinstance(length, int) and length == -1
            else length
            for k, length in enumerate(size, -len(size))
        ]
    lengths = as_lengths(size, ndim)
    if len(lengths) < len(implied):
        raise ValueError(f"The size {size} has fewer axes than the parameters {parameters}.")
    return lengths
