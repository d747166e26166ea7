"""`MRG_RandomStreams`, Theano's second class for making random variables.

It is used like `RandomStreams` in `streams.py`, but has its own generator, which is explained in
`mrg31k3p.py`. That generator makes only uniform numbers, so each method here builds on `uniform`.
"""

from __future__ import annotations

import math
import operator
from itertools import starmap
from typing import Any

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Constant, SharedVariable, Variable, as_variable
from minitheano.ops.leaves.shared import shared
from minitheano.ops.random.from_uniform import PickDistinct, count_hits, standard_normals
from minitheano.ops.random.mrg31k3p import M1, M2, MRGUniform, spaced_states
from minitheano.ops.random.sampling import Draw
from minitheano.ops.random.state import latest_update
from minitheano.ops.random.streams import draw_lengths, float_dtype, parameter, stretched
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.lengths import as_lengths

MOST_STREAMS = 15360
TRUNCATED_STD = 0.87962566103423978  # of a standard normal distribution that is cut off at ±2

# A random variable's state, its next state, and the `size` and `nstreams` that it was asked for.
StateUpdate = tuple[SharedVariable, Variable, Any, int | None]


class MRG_RandomStreams:
    """Makes random variables, whose draws are those of Theano's class of this name.

    The generator defines one very long sequence of numbers, and each random variable reads its own
    part of the sequence. The parts start 2**134 steps apart, and `self.rstate` is the place where
    the next part will start. A variable divides its part into `nstreams` *streams*, 2**72 steps
    apart, and draws from them in turn. For a variable v, `v.rstate` is the shared variable that
    holds the states of those streams.

    The methods also accept the keyword `target`, which they pass to `shared`.

    >>> stream = theano.sandbox.rng_mrg.MRG_RandomStreams(seed=1)
    >>> stream.uniform((2, 3)).eval().shape
    (2, 3)
    """

    def __init__(self, seed: Any = 12345) -> None:
        self.state_updates: list[StateUpdate] = []
        self.default_instance_seed = seed
        self.set_rstate(seed)

    def updates(self) -> list[StateUpdate]:
        """The updates of the states of the random variables made so far."""
        return list(starmap(latest_update, self.state_updates))

    def set_rstate(self, seed: Any) -> None:
        """Set where the next variable starts: six integers, or one that stands for all six."""
        words = np.asarray(seed)
        if words.shape not in [(), (6,)] or words.dtype.kind not in "iu":
            raise TypeError(f"A seed is one integer below {M2}, or six, not {seed!r}.")
        words = np.broadcast_to(words, 6)
        for half, modulus in [(words[:3], M1), (words[3:], M2)]:
            if not half.any() or half.min() < 0 or int(half.max()) >= modulus:
                raise ValueError(
                    f"A seed lies between 1 and {M2 - 1}, and {seed!r} does not. Of six integers, "
                    f"the first three are below {M1}, the others below {M2}, and no three all 0."
                )
        self.rstate = words.astype("int32")

    def seed(self, seed: Any = None) -> None:
        """Restart all variables, including those made later, as if built with this `seed`."""
        self.set_rstate(self.default_instance_seed if seed is None else seed)
        for state, _, size, nstreams in self.state_updates:
            count = self.n_streams(size) if nstreams is None else nstreams
            state.set_value(self.get_substream_rstates(count, state.dtype), borrow=True)

    def inc_rstate(self) -> None:
        """Move `rstate` on to where the next variable starts."""
        self.rstate = spaced_states(self.rstate, 2, exponent=134)[1]

    def get_substream_rstates(self, n_streams: int, dtype: str, inc_rstate: bool = True) -> Array:
        """The states of one variable's streams, a row each. They are the same for every `dtype`."""
        if operator.index(n_streams) < 1:
            raise ValueError(f"nstreams must be at least 1, not {n_streams}.")
        states = spaced_states(self.rstate, n_streams, exponent=72)
        if inc_rstate:
            self.inc_rstate()
        return states

    def n_streams(self, size: Any) -> int:
        """The default number of streams for a draw of this size. A symbolic size gets the most."""
        if not isinstance(size, list | tuple) or not all(isinstance(n, int) for n in size):
            return MOST_STREAMS
        count: int = math.prod(size)
        return min(count // 6, MOST_STREAMS) if count > 6 else max(count, 1)

    def uniform(
        self,
        size: Any,
        low: Operand = 0.0,
        high: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """low + (high - low) * u, where u is never quite 0 or 1, so its logarithm is finite."""
        dtype = float_dtype(dtype, low, high)
        if not dtype.startswith("float"):
            raise TypeError(f"The dtype of this draw must be a float, not {dtype}.")
        if unknown := set(kwargs) - {"target"}:
            raise TypeError(f"A draw has no argument {min(unknown)!r}.")
        low, high = parameter(low, dtype), parameter(high, dtype)
        lengths = _lengths(size, ndim, low, high)
        count = self.n_streams(size) if nstreams is None else nstreams
        state = shared(self.get_substream_rstates(count, dtype), "rstate", borrow=True, **kwargs)
        state.tag.is_rng = True
        state.default_update, unit = Apply(MRGUniform(dtype), [state, *lengths]).outputs
        self.state_updates.append((state, state.default_update, size, nstreams))
        return self._result(stretched(unit, high - low, low), dtype)

    def normal(
        self,
        size: Any,
        avg: Operand = 0.0,
        std: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
        nstreams: int | None = None,
        truncate: bool = False,
        **kwargs: Any,
    ) -> Variable:
        """avg + std * z for a standard draw z, which `truncate` keeps between -2 and 2."""
        dtype = float_dtype(dtype, avg, std)
        avg, std = parameter(avg, dtype), parameter(std, dtype)
        lengths = _lengths(size, ndim, avg, std)

        def uniforms(count: Variable, low: float) -> Variable:
            return self.uniform((count,), low, dtype=dtype, nstreams=nstreams, **kwargs)

        count = math.prod(lengths, start=cast(1, "int64"))
        standard = standard_normals(count, uniforms, truncate).reshape(lengths)
        return self._result(stretched(standard, std, avg), dtype)

    def truncated_normal(
        self,
        size: Any,
        avg: Operand = 0.0,
        std: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """A truncated `normal`, widened so that `std` is its deviation after the truncation."""
        wider = as_variable(std) / TRUNCATED_STD
        return self.normal(size, avg, wider, ndim, dtype, nstreams, truncate=True, **kwargs)

    def binomial(
        self,
        size: Any = None,
        n: Operand = 1,
        p: Operand = 0.5,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """The number of successes in `n` trials. Without `size`, the parameters give the shape."""
        if not isinstance(n, Variable) and np.ndim(n) == 0 and n == 1:
            size = lengths_of(as_variable(p)) if size is None else size
            darts = self.uniform(size, ndim=ndim, nstreams=nstreams, **kwargs)
            return self._result(darts < p, dtype)
        # Theano allows only n = 1. For other n, fill the state of a NumPy generator with random
        # numbers, and draw from that generator. Such a state is 624 *words*, or integers of 32
        # bits, and then three entries that we set as a new seed would: see state.py.
        words = self.uniform((624,), high=2**32, dtype="float64", nstreams=nstreams, **kwargs)
        state = concatenate([cast(words, "int64"), np.array([624, 0, 0], "int64")])
        parameters = [cast(n, "int64"), cast(p, "float64")]
        inputs = [state, *parameters, *draw_lengths(size, ndim, parameters)]
        return self._result(Apply(Draw("binomial", 2, "int64"), inputs).outputs[1], dtype)

    def multinomial(
        self,
        size: Any = None,
        n: Operand = 1,
        pvals: Operand = None,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """For each row of probabilities, how often each outcome comes up in `n` trials."""
        refuse("multinomial", size=size, ndim=ndim)
        chances = rows_of_chances(pvals, "pvals")
        counts = count_hits(chances, self._darts(n, chances, nstreams, kwargs))
        return self._result(counts, chances.dtype if dtype == "auto" else dtype)

    def choice(
        self,
        size: Operand = 1,
        a: None = None,
        replace: bool = True,
        p: Operand = None,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """For each row of probabilities, the positions of `size` different outcomes."""
        check_choice_arguments(replace, a=a, ndim=ndim)
        chances = rows_of_chances(p, "p")
        picked = PickDistinct()(chances, self._darts(size, chances, nstreams, kwargs))
        return self._result(picked, "int64" if dtype == "auto" else dtype)

    def multinomial_wo_replacement(
        self,
        size: Any = None,
        n: Operand = 1,
        pvals: Operand = None,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
        **kwargs: Any,
    ) -> Variable:
        """The older name of `choice`."""
        refuse("multinomial_wo_replacement", size=size)
        return self.choice(n, None, False, pvals, ndim, dtype, nstreams, **kwargs)

    def _darts(
        self, trials: Operand, chances: Variable, nstreams: int | None, kwargs: dict[str, Any]
    ) -> Variable:
        """A uniform number for each trial and each row of `chances`."""
        return self.uniform((trials, lengths_of(chances)[0]), nstreams=nstreams, **kwargs)

    def _result(self, values: Variable, dtype: Any) -> Variable:
        """Cast `values`, and set their `rstate` and `update` from the state that was added last."""
        values, update = cast(values, dtype), self.state_updates[-1][:2]
        vars(values).update(rstate=update[0], update=update)
        return values


def _lengths(size: Any, ndim: int | None, *parameters: Operand) -> list[Variable]:
    """The shape of a draw: `size`, or else the shape that the parameters broadcast to."""
    if size is None:
        return draw_lengths(size, ndim, list(map(as_variable, parameters)))
    lengths = as_lengths(size, ndim)
    if any(isinstance(length, Constant) and length.data < 0 for length in lengths):
        raise ValueError(f"The size {size} has a negative length.")
    return lengths


_ADVICE = "For other draws, use T.shared_randomstreams.RandomStreams."


def refuse(method: str, **arguments: Any) -> None:
    """Raise an error if any of these arguments was given. Theano has them, and refuses them too."""
    for name, value in arguments.items():
        if value is not None:
            raise ValueError(f"MRG_RandomStreams.{method} takes no {name}. {_ADVICE}")


def check_choice_arguments(replace: bool, **left_out: Any) -> None:
    """As in Theano, `MRG_RandomStreams.choice` can only draw without replacement."""
    if replace:
        raise NotImplementedError(f"MRG_RandomStreams.choice needs replace=False. {_ADVICE}")
    refuse("choice", **left_out)


def rows_of_chances(given: Operand, name: str) -> Variable:
    """Check that the argument called `name` is a matrix, with probabilities in each row."""
    usage = f"{name} must be a matrix, with a row of probabilities for each draw. {_ADVICE}"
    if given is None:
        raise TypeError(usage)
    chances = as_variable(given)
    if chances.ndim != 2:
        raise NotImplementedError(usage)
    return chances
