"""Graphs for the tools to look at, and a reader that evaluates a printed formula with NumPy."""

import ast
import html
import re
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from models.logistic_regression import LogisticRegression

ODD_NAMES = ['say "hi"', "<script>alert(1)</script>", r"a\N\G\n", "back\\", "a -> b; }{", "$x$"]
ODD_NAMES += ["权重", "&amp; 50% #1 ^_~"]


class Model(NamedTuple):
    cost: object
    wrt: list
    values: dict


def small():
    x, y = T.dscalars("x", "y")
    u = x * y
    c = T.log(u) + x
    u.name, c.name = "u", "c"
    return Model(c, [x, y], {x: 2, y: 3})


def binary_logistic():
    """The 400 x 784 model, whose logits overflow a literal log(1 - p)."""
    rng = np.random.RandomState(0)
    x, y = T.dmatrix("x"), T.dvector("y")
    values = {x: rng.randn(400, 784), y: rng.randint(size=400, low=0, high=2) * 1.0}
    w, b = theano.shared(rng.randn(784), "w"), theano.shared(0.0, "b")
    p_1 = 1 / (1 + T.exp(-T.dot(x, w) - b))
    xent = -y * T.log(p_1) - (1 - y) * T.log(1 - p_1)
    return Model(xent.mean() + 0.01 * (w**2).sum(), [w, b], values)


def softmax_logistic():
    rng = np.random.default_rng(0)
    x, y = T.dmatrix("x"), T.ivector("y")
    model = LogisticRegression(x, 4, 3)
    model.W.set_value(rng.normal(size=(4, 3)))
    values = {x: rng.normal(size=(7, 4)), y: rng.integers(3, size=7, dtype="int32")}
    return Model(model.negative_log_likelihood(y), model.params, values)


def random_model(seed, normalising=False):
    """A random cost of tensors that broadcast against each other, with repeats and names.

    With `normalising`, half of its steps take means, maxima and softmaxes along an axis.
    """
    rng = np.random.default_rng(seed)
    shapes = {"s": (), "t": (), "v": (3,), "w": (3,), "A": (3, 3), "row": (1, 3), "col": (3, 1)}
    inputs = [T.TensorType("float64", [n == 1 for n in s])(name) for name, s in shapes.items()]
    values = {v: rng.uniform(-1.5, 1.5, shapes[v.name]) for v in inputs}

    def pick(options):
        return options[rng.integers(len(options))]

    def product(a, b):
        return T.dot(a, b) if not any(a.broadcastable + b.broadcastable) else a * b

    def reduced(a, b):
        axis = pick([None, *range(a.ndim)])
        return pick([T.sum, T.sum, T.mean])(a, axis=axis, keepdims=pick([False, True]))

    forms = [
        *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: -a),
        *(lambda a, b: a / (1 + b**2), lambda a, b: pick([2, -3, 0.5, 0.1, 0]) * a + b),
        *(lambda a, b: (1 - a) * b - a * (b + 2), lambda a, b: a ** pick([1, 2, 3])),
        *(
            lambda a, b: (a**2 + 1) ** pick([0.5, -1, -1.5]),
            lambda a, b: (2 + T.sin(a)) ** T.cos(b),
        ),
        *(lambda a, b: T.tanh(a), lambda a, b: T.nnet.sigmoid(-a), lambda a, b: T.sqrt(1 + a * a)),
        *(lambda a, b: T.log(1 - 1 / (1 + T.exp(T.tanh(a)))), lambda a, b: T.fill(a, b)),
        *(
            lambda a, b: T.switch(T.sin(a) > 0.3, a * b, -b),
            lambda a, b: a.T,
            lambda a, b: a - a + b,
        ),
        *(lambda a, b: T.log(T.nnet.softmax(a)) if a.ndim == 2 else a / 3, reduced, reduced),
        *(lambda a, b: a[::-1] if a.ndim and not a.broadcastable[0] else a * a, product, product),
        lambda a, b: a[:, None] if a.ndim == 1 else a[0] if a.ndim else a,
    ]

    def along(a, reduce):
        """A statistic of `a` that broadcasts against `a`, in one of the ways to write that."""
        if not a.ndim or rng.random() < 0.15:
            return reduce(a)
        axis, keepdims = rng.integers(a.ndim), pick([False, True])
        statistic = reduce(a, axis=axis, keepdims=keepdims)
        statistic.name = pick([None, None, f"statistic{rng.integers(1e9)}"])
        new_axis = (slice(None),) * axis + (None,)
        return (
            statistic if keepdims else pick([statistic[new_axis], T.shape_padaxis(statistic, axis)])
        )

    def standardised(a, b):
        deviations = a - along(a, T.mean)
        result = deviations / T.sqrt(along(deviations**2, T.mean) + 0.5)
        result.name = pick([None, f"hat{rng.integers(1e9)}"])
        return result

    def probabilities(a, b):
        shifted = a - along(a, pick([T.max, T.min]))
        total = along(T.exp(shifted), T.sum)
        return pick([T.exp(shifted) / total, shifted - T.log(total)])

    if normalising:
        forms += 5 * [standardised, probabilities, lambda a, b: b * along(a * b + b, T.sum)]
        forms += 5 * [
            lambda a, b: T.nnet.softmax(a + b, axis=-1) if a.ndim else a - along(b, T.mean)
        ]
    pool = [pick(inputs) for _ in range(3)]
    for step in range(7):
        result = pick(forms)(pick(pool[-2:]), pick(pool))
        if result.owner and rng.random() < 0.15:
            result.name = f"named{step}"
        pool.append(result)
    return Model(pool[-1].sum() + pool[0].mean(), [pool[0]], values)


def chain(length):
    y = x = T.dscalar("x")
    for _ in range(length):
        y = T.sin(y)
    return Model(y, [x], {x: 0.5})


def diamonds(count):
    y = x = T.dscalar("x")
    for _ in range(count // 2):
        y = T.sin(y) + T.cos(y)
        y = y * y / 2
    return Model(y, [x], {x: 0.5})


def _softmax(z, axis=-1):
    return np.exp(z) / np.exp(z).sum(axis, keepdims=True)


def _added_at(whole, where, amount):
    result = np.array(whole, float)
    np.add.at(result, where, amount)
    return result


def _scan(step, states, steps, until=None):
    rows = []
    for t in range(steps):
        items = step(t, *states)
        rows.append(items[-1])
        if until and until(t, *states):
            break
        states = items[: len(states)]
    return np.array(rows)


FUNCTIONS = vars(np) | {
    "switch": np.where,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.log(1 + np.exp(z)),
    "softmax": _softmax,
    "logsoftmax": lambda z, axis=-1: np.log(_softmax(z, axis)),
    "one_hot": lambda labels, classes: np.eye(classes)[labels],
    "rebroadcast": lambda x: x,
    "sgn": np.sign,
    "relu": lambda z: np.maximum(z, 0),
    "logsumexp": lambda z, **where: np.log(np.sum(np.exp(z), **where)),
    "norm": lambda x, order=None: np.linalg.norm(x, order),
    "root": lambda x, degree: x ** (1 / degree),
    "det": np.linalg.det,
    "slogdet": np.linalg.slogdet,
    "matrix_inverse": np.linalg.inv,
    "scan": _scan,
    "fold": lambda *arguments, **until: _scan(*arguments, **until)[-1],
    "range": range,
}


def read(text, values):
    """The value of a printed formula, given the `values` of the names in it."""

    class Writes(ast.NodeTransformer):
        """inc_subtensor(x[i], y) needs x and i apart, and arrays have no dimshuffle."""

        def visit_Call(self, call):
            self.generic_visit(call)
            if getattr(call.func, "id", "") == "inc_subtensor":
                part, amount = call.args
                where = ast.Subscript(ast.Name("s_", ast.Load()), part.slice, ast.Load())
                return ast.Call(ast.Name("added_at", ast.Load()), [part.value, where, amount], [])
            if getattr(call.func, "attr", "") == "dimshuffle":
                return ast.Call(ast.Name("shuffled", ast.Load()), [call.func.value, *call.args], [])
            if getattr(call.func, "attr", "") == "flatten":
                return ast.Call(
                    ast.Name("flattened", ast.Load()), [call.func.value, *call.args], []
                )
            return call

    def shuffled(x, *order):
        kept = [k for k in order if k != "x"]
        moved = np.transpose(x, kept + [k for k in range(np.ndim(x)) if k not in kept])
        return moved.reshape([1 if k == "x" else x.shape[k] for k in order])

    def value(source):
        tree = ast.fix_missing_locations(Writes().visit(ast.parse(source, mode="eval")))
        found = eval(compile(tree, "formula", "eval"), names)
        return found if callable(found) else np.asarray(found)

    names = FUNCTIONS | {"added_at": _added_at, "shuffled": shuffled} | values
    names["flattened"] = lambda x, ndim: x.reshape(*x.shape[: ndim - 1], -1)
    first, *definitions = text.splitlines()
    for line in reversed(definitions):
        name, bound, source = re.fullmatch(r" +where (\w+)(?:\((.*?)\))? = (.*)", line).groups()
        names[name] = value(f"lambda {bound}: {source}" if bound else source)
    return value(first)


def texts_in(svg):
    """All the text of a picture, with the pieces of each line joined."""
    texts = [element.text or "" for element in ElementTree.parse(svg).iterfind(".//{*}text")]
    return "".join(texts).replace("\xa0", " ")


def words_in(dot):
    """The text in the labels of DOT source, without its markup."""
    text = re.sub(r"</?(b|font|sub)\b.*?>|&#8201;", "", dot)
    return html.unescape(" ".join(re.findall(r">([^<>]+)</td>", text))).replace("\xa0", " ")
