"""Keep the `MRG_RandomStreams` in an old pickle working, by loading it as a `MersenneStreams`.

The version of minitheano that wrote pickles of format 1 had no MRG generator, and its
`MRG_RandomStreams` drew from NumPy's generator, the Mersenne Twister.

A saved stream must continue with the numbers that it would have given, so that behaviour is kept
here. New streams never use this file.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from minitheano.graph.arithmetic import log
from minitheano.graph.elementwise import cast, is_python_number
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.logic import clip
from minitheano.ops.random.from_uniform import count_hits
from minitheano.ops.random.state import RandomStateVariable
from minitheano.ops.random.streams import RandomStreams, float_dtype, stretched
from minitheano.ops.random.streams_mrg import check_choice_arguments, refuse, rows_of_chances
from minitheano.ops.reductions.sorting import argsort
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange


class MersenneStreams:
    """The methods of `MRG_RandomStreams`, on NumPy's Mersenne Twister.

    That generator has a single stream, whatever `nstreams` says.
    """

    def __init__(self, seed: Any = 12345) -> None:
        self.streams = RandomStreams(seed)

    @property
    def state_updates(self) -> list[tuple[RandomStateVariable, Variable]]:
        return self.streams.state_updates

    def updates(self) -> list[tuple[RandomStateVariable, Variable]]:
        return self.streams.updates()

    def seed(self, seed: Any = None) -> None:
        """Restart all variables, including those made later, as if the stream had this `seed`."""
        streams = self.streams
        streams.gen_seedgen.seed(streams.default_instance_seed if seed is None else seed)
        streams.restart(streams.gen_seedgen)

    def uniform(
        self,
        size: Any,
        low: Operand = 0.0,
        high: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
        nstreams: int | None = None,
    ) -> Variable:
        """low + (high - low) * u, where u is never quite 0 or 1, so its logarithm is finite."""
        dtype = float_dtype(dtype, low, high)
        margin = float(np.finfo(dtype).epsneg)
        unit = clip(self.streams._draw("uniform", size, ndim, dtype), margin, 1 - margin)
        return self._result(stretched(unit, high - low, low), dtype)

    def normal(
        self,
        size: Any,
        avg: Operand = 0.0,
        std: Operand = 1.0,
        ndim: int | None = None,
        dtype: Any = None,
        nstreams: int | None = None,
    ) -> Variable:
        dtype = float_dtype(dtype, avg, std)
        standard = self.streams._draw("normal", size, ndim, dtype)
        return self._result(stretched(standard, std, avg), dtype)

    def binomial(
        self,
        size: Any = None,
        n: Operand = 1,
        p: Operand = 0.5,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
    ) -> Variable:
        if not (is_python_number(n) and n == 1):
            return self.streams.binomial(size, n, p, ndim, dtype)
        size = lengths_of(as_variable(p)) if size is None else size
        return self._result(self.streams._draw("uniform", size, ndim, "float64") < p, dtype)

    def multinomial(
        self,
        size: Any = None,
        n: Operand = 1,
        pvals: Operand = None,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
    ) -> Variable:
        """For each row of probabilities, how often each outcome comes up in `n` trials."""
        refuse("multinomial", size=size)
        chances = cast(rows_of_chances(pvals, "pvals"), "float64")
        unit = self.streams._draw("uniform", (n, chances.shape[0]), 2, "float64")
        return self._result(count_hits(chances, unit * chances.sum(axis=1)), dtype)

    def choice(
        self,
        size: Operand = 1,
        a: None = None,
        replace: bool = True,
        p: Operand = None,
        ndim: int | None = None,
        dtype: Any = "int64",
        nstreams: int | None = None,
    ) -> Variable:
        """For each row of probabilities, the positions of `size` different outcomes.

        Each outcome gets a random waiting time, from an exponential distribution whose rate is the
        outcome's probability. The outcomes with the shortest times are picked.
        """
        check_choice_arguments(replace, a=a)
        chances = rows_of_chances(p, "p")
        waits = -log(self.uniform(lengths_of(chances), dtype="float64")) / chances
        return self._result(argsort(waits)[:, arange(size)], dtype)

    def _result(self, values: Variable, dtype: Any) -> Variable:
        return self.streams.with_state(cast(values, dtype))
