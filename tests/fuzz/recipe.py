"""A random graph as lines of Python, which any engine can run. This runs on Python 3.8 too."""

from dataclasses import dataclass, field
from importlib import import_module

import numpy as np


@dataclass
class Recipe:
    # Each leaf is a dict: name, value, broadcastable, and a kind (input, shared or given).
    leaves: list = field(default_factory=list)
    lines: list = field(default_factory=list)  # pairs of a name and an expression
    outputs: list = field(default_factory=list)
    updates: dict = field(default_factory=dict)  # from the name of a shared leaf to another name

    def run(self, engine, leaves, after=lambda text, value: value):
        """Every variable by name, given the leaves and the names (`T`, `scan`) of an engine."""
        scope = {**engine, **leaves}
        for name, text in self.lines:
            scope[name] = after(text, eval(text, scope))
        return {name: scope[name] for name in [*leaves, *dict(self.lines)]}

    def __str__(self):
        leaves = [
            "{name} = {kind}({value!r}, broadcastable={broadcastable})".format(**leaf)
            for leaf in self.leaves
        ]
        lines = [f"{name} = {text}" for name, text in self.lines]
        return "\n".join([*leaves, *lines, f"outputs: {self.outputs}, updates: {self.updates}"])


def theano_names(package):
    """What recipes may use, from minitheano or from Theano.

    `noise(key)` and `counter(key)` each give a function that multiplies by the next number of a
    source. The shared variable behind each key is noted in `states`, and the updates of the loops
    in `loop_updates`.
    """

    def module(name):
        return import_module(f"{package}.{name}")

    top, T = import_module(package), module("tensor")
    states, loop_updates = {}, {}

    def noise(key):
        def scaled(x):
            streams = module("tensor.shared_randomstreams").RandomStreams(key)
            draw = streams.uniform(x.shape, ndim=x.ndim, dtype="float64")
            ((states[key], _),) = streams.updates()
            return x * T.patternbroadcast(T.cast(draw, x.dtype), x.broadcastable)

        return scaled

    def counter(key):
        count = states[key] = top.shared(np.float64(0.5))
        count.default_update = count + 0.25
        return lambda x: x * T.cast(count, x.dtype)

    def looping(loop):
        def rows(*arguments, **options):
            stack, updates = loop(*arguments, **options)
            loop_updates.update(updates)
            return stack

        return rows

    def jacobian(f, x):
        x = x.copy()  # so that only the uses within f count
        return T.jacobian(f(x), x, disconnected_inputs="ignore")

    def rop(f, x):
        x = x.copy()
        return T.Rop(f(x), x, T.cos(x))

    return {
        "T": T,
        "states": states,
        "loop_updates": loop_updates,
        "noise": noise,
        "counter": counter,
        "jacobian": jacobian,
        "rop": rop,
        "set_at": lambda x, where, y: T.set_subtensor(x[where], y),
        "add_at": lambda x, where, y: T.inc_subtensor(x[where], y),
        "s_": np.s_,
        "logaddexp": getattr(T, "logaddexp", lambda x, y: T.log(T.exp(x) + T.exp(y))),
        "scan": looping(top.scan),
        "checkpoints": looping(top.scan_checkpoints),
        "until": module("scan_module").until,
        "ifelse": module("ifelse").ifelse,
        "pool_2d": module("tensor.signal.pool").pool_2d,
        "nlinalg": module("tensor.nlinalg"),
        "slinalg": module("tensor.slinalg"),
        "xlogx": module("tensor.xlogx"),
        "grad_scale": module("gradient").grad_scale,
        "shuffle": lambda x, order: x.dimshuffle(order),
    }


def cost_of(T, outputs):
    """Each entry counts with a weight of its own."""
    flat = [T.cast(T.reshape(output, (-1,)), "float64") for output in outputs]
    return sum(T.sum(v * T.cos(T.arange(v.shape[0]) + k)) for k, v in enumerate(flat))
