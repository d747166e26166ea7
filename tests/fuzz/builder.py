"""Grow a well-typed random graph, one line at a time. NumPy decides which lines make sense."""

import re
import warnings

import numpy as np
from hypothesis import strategies as st

import minitheano.tensor as T
from minitheano.ops.elementwise.dtypes import is_mask
from tests.fuzz.moves import MOVES, table_step
from tests.fuzz.recipe import Recipe, theano_names
from tests.fuzz.reference import numpy_names

OURS, NUMPY = theano_names("minitheano"), numpy_names()
DTYPES = ["float64"] * 8 + ["float32"] * 2 + ["int64", "int32", "int16", "int8", "uint8", "bool"]


class NoSuchOperand(Exception):
    pass


class Builder:
    def __init__(self, random):
        self.random, self.choice, self.shuffle = random, random.choice, random.shuffle
        self.recipe = Recipe()
        self.values = {}
        self.variables = {}  # only to see which axes are declared broadcastable

    def chance(self, probability):
        return self.random.random() < probability

    def integer(self, low, high):
        return self.random.randint(low, high)

    def lengths(self, ndim):
        return tuple(self.choice([1, 1, 2, 2, 2, 3, 3, 3] * 3 + [0]) for _ in range(ndim))

    def shape(self, name):
        return self.values[name].shape

    def ndim(self, name):
        return len(self.shape(name))

    def dtype(self, name):
        return self.values[name].dtype.name

    def stretches(self, name):
        return self.variables[name].broadcastable

    def axis(self, name):
        return self.integer(-self.ndim(name), self.ndim(name) - 1)

    def leaf(self, shape, dtype=None, broadcastable=None, value=None):
        dtype = dtype or self.choice(["float64", "float64", "float32"])
        if value is None:
            value = np.random.default_rng(self.integer(0, 2**31)).uniform(-2, 2, shape)
            value = value > 0 if dtype == "bool" else abs(value) if dtype == "uint8" else value
        if broadcastable is None:
            broadcastable = tuple(n == 1 and self.chance(0.6) for n in shape)
        name, kind = (
            f"x{len(self.recipe.leaves)}",
            self.choice(["input", "input", "shared", "given"]),
        )
        self.values[name] = value = np.array(value).astype(dtype)
        self.variables[name] = T.TensorType(dtype, broadcastable)(name)
        self.recipe.leaves.append(
            {"name": name, "kind": kind, "value": value, "broadcastable": broadcastable}
        )
        return name

    def narrow(self, shape, broadcastable):
        """Integers so near the ends of their dtype that a square or a negation wraps around."""
        dtype = self.choice(["int8", "uint8", "int16"])
        ends = {"int8": [-128, -100, 3, 127], "uint8": [1, 20, 255], "int16": [-300, 2, 200]}[dtype]
        value = np.random.default_rng(self.integer(0, 2**31)).choice(ends, shape)
        return self.leaf(shape, dtype, broadcastable, value)

    def index(self, length, shape=()):
        value = np.random.default_rng(self.integer(0, 2**31)).integers(-length, length, shape)
        return self.leaf(shape, self.choice(["int64", "int32"]), value=value)

    def pick(self, kinds="fiub", min_ndim=0, max_ndim=4, also=lambda name: True):
        """One of the variables so far. The latest is the likeliest, so that graphs grow deep."""
        names = [
            name
            for name, value in self.values.items()
            if value.dtype.kind in kinds and min_ndim <= value.ndim <= max_ndim and also(name)
        ]
        if not names:
            raise NoSuchOperand
        return names[-1] if self.chance(0.5) else self.choice(names)

    def aligned(self, x, kinds):
        """`x`, and an operand that broadcasts against it, by declared axes alone."""

        def fits(name):
            axes = zip(
                *(reversed(of(v)) for v in (x, name) for of in (self.shape, self.stretches)),
                strict=False,
            )
            return all(m == n or one or other for m, one, n, other in axes)

        if self.chance(0.7):
            return x, self.pick(kinds, also=fits)
        shape = self.shape(x)[self.integer(0, self.ndim(x)) :]
        stretches = tuple(self.chance(0.3) for _ in shape)
        shape = tuple(1 if one else n for n, one in zip(shape, stretches, strict=True))
        return x, self.leaf(shape, broadcastable=stretches)

    def grow(self, move=None):
        """Try one move. It stands if NumPy gives it a small result with moderate values."""
        leaves = len(self.recipe.leaves)
        move = move or self.random.choices(list(MOVES), list(MOVES.values()))[0]
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                text = move(self)
                value = np.array(eval(text, {**NUMPY, **self.values}))
            stands = (
                value.ndim <= 4 and value.size <= 200 and (abs(value.astype(float)) < 100).all()
            )
        except (NoSuchOperand, ValueError, IndexError, TypeError, OverflowError):
            stands = False
        if not stands:
            for leaf in self.recipe.leaves[leaves:]:
                del self.values[leaf["name"]], self.variables[leaf["name"]]
            del self.recipe.leaves[leaves:]
            return
        name = f"v{len(self.recipe.lines)}"
        self.recipe.lines.append((name, text))
        try:
            self.variables[name] = eval(text, {**OURS, **self.variables})
        except Exception as error:
            raise AssertionError(
                f"NumPy runs this, and we cannot build it:\n{self.recipe}"
            ) from error
        if self.variables[name].dtype != value.dtype and self.leaves_numpys_rules(text):
            self.recipe.lines[-1] = name, f'T.cast({text}, "{value.dtype}")'
            self.variables[name] = T.cast(self.variables[name], value.dtype)
        self.values[name] = value

    def leaves_numpys_rules(self, text):
        """Unsigned data and masks take Theano's dtypes, so NumPy can judge only their values."""
        operands = [self.variables[name] for name in re.findall(r"\b[xv]\d+\b", text)]
        return any("uint" in x.dtype or (is_mask(x) and x.dtype != "bool") for x in operands)


def random_recipe(random):
    b = Builder(random)
    b.leaf(b.lengths(b.integer(1, 3)), "float64")
    for _ in range(b.integer(0, 2)):
        b.leaf(b.lengths(b.integer(0, 3)), b.choice(DTYPES))
    size = b.integer(2, 7)
    for _ in range(10 * size):
        if len(b.recipe.lines) < size:
            b.grow()

    names = [name for name, _ in b.recipe.lines] or ["x0"]
    b.recipe.outputs = [names[-1], *(b.choice(list(b.values)) for _ in range(b.integer(0, 2)))]
    for leaf in b.recipe.leaves:
        same_type = [n for n, v in b.variables.items() if v.type == b.variables[leaf["name"]].type]
        if leaf["kind"] == "shared" and b.chance(0.7):
            b.recipe.updates[leaf["name"]] = b.choice(same_type)
    if b.chance(0.15):
        add_a_table(b)
    return b.recipe


def add_a_table(b):
    """Add a shared table, an update that changes some of its rows, and perhaps a read of that."""
    table = b.leaf((5, *b.lengths(b.integer(0, 2))), "float64")
    b.recipe.leaves[-1]["kind"], lines = "shared", len(b.recipe.lines)
    b.grow(lambda b: table_step(b, table))
    for new, _ in b.recipe.lines[lines:]:
        b.recipe.updates[table] = new
        if b.chance(0.4):
            b.grow(lambda b, new=new: f"{new}[{b.index(5, (2,))}]")
            b.recipe.outputs.append(b.recipe.lines[-1][0])


recipes = st.randoms(use_true_random=True).map(random_recipe)
