"""Write the pickles of the current format: python -m tests.saved.make_fixtures

Run it once, when FORMAT_VERSION goes up. Fixtures are what users have saved, so none is rewritten.
"""

import pickle
from pathlib import Path

import numpy as np
from hypothesis import given, settings

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile.nanguardmode import NanGuardMode
from minitheano.pickling import FORMAT_VERSION
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.tensor.shared_randomstreams import RandomStreams
from models import LogisticRegression
from tests.helpers import compiled, variable_for
from tests.ops.test_every_op import CASES


def largest_of_a_few(strategy):
    """Arrays of one entry would hide a parameter that came back wrong."""
    drawn = []
    seeded = settings(max_examples=10, derandomize=True, database=None, deadline=None)
    seeded(given(strategy)(lambda case: drawn.append(case)))()
    return max(drawn, key=lambda case: min(sum(array.size for array in case.arrays), 12))


def every_op():
    """For each op: a function, its arguments, and what NumPy makes of them."""
    saved = {}
    for name, strategy in CASES.items():
        case = largest_of_a_few(strategy)
        inputs = [variable_for(array) for array in case.arrays]
        saved[name] = (
            compiled(inputs, case.ours(*inputs)),
            case.arrays,
            case.reference(*case.arrays),
        )
    return saved


def classifier():
    model = LogisticRegression(T.dmatrix("x"), 2, 2)
    model.W.set_value([[-1, 1], [1, -1]])
    model.b.set_value([0, 0.5])
    return model


def training():
    """A step of descent through a loop, with named and default inputs, and random streams."""
    xs, rate, w = T.dvector("xs"), T.dscalar("rate"), theano.shared(2.0, "w")
    with theano.name_scope("loop"):
        totals, updates = theano.scan(lambda x, total: total * w + x, xs, 0.0)
    updates[w] = w - rate * T.grad(totals[-1], w)
    inputs = [xs, theano.In(rate, value=0.5)]
    step = theano.function(inputs, {"total": totals[-1]}, updates, mode=NanGuardMode())
    streams, other = RandomStreams(234), MRG_RandomStreams(1)
    draws = theano.function([], [streams.uniform((2,)), other.uniform((2,))])
    return {"step": step, "w": w, "updates": updates, "draws": draws, "streams": [streams, other]}


def mrg_streams():
    """A stream with each kind of draw, and a function that has been called once."""
    s, p = MRG_RandomStreams(7), np.array([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]])
    few = {"nstreams": 2}  # to keep the file small
    draws = [s.uniform((2,), -1, 3, **few), s.normal((2,), 1, 2, **few)]
    draws += [s.binomial((4,), p=0.5, **few), s.binomial((2,), n=9, **few)]
    draws += [s.multinomial(pvals=p, n=5, **few), s.choice(2, p=p, replace=False, **few)]
    f = theano.function([], draws)
    f()
    return s, f


if __name__ == "__main__":
    folder = Path(__file__).parent / f"format_{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for make in (every_op, classifier, training, mrg_streams):
        content = pickle.dumps(make(), protocol=4)
        with (folder / f"{make.__name__}.pkl").open("xb") as file:
            file.write(content)
