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
    """What recipes may use, from minitheano or from Theano."""

    def module(name):
        return import_module(f"{package}.{name}")

    top, T = import_module(package), module("tensor")
    return {
        "T": T,
        "set_at": lambda x, where, y: T.set_subtensor(x[where], y),
        "add_at": lambda x, where, y: T.inc_subtensor(x[where], y),
        "s_": np.s_,
        "scan": lambda *arguments, **options: top.scan(*arguments, **options)[0],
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
