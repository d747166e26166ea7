"""The lines that a random graph can grow by. Each move takes a `Builder` and gives an expression.

A move may give nonsense for the operands that it happens to pick. NumPy then refuses the line,
and the builder tries another.
"""

import re
from itertools import pairwise

# {x} is any variable, {f} a float one, {n} one that is not bool, and {c} a small number.
UNARY = """
-{n}; abs({n}); T.sgn({n}); T.sqr({n}); {n} ** 2; {f} ** 3; T.inv({f} * {f} + 1); {n} * 1; 1 * {x}
{f} + {c}; {c} - {n}; {n} * {c}; {f} / 1; {f} * 0; {x} + 0; {n} // 2; {n} % 3; 2 ** T.tanh({f})
T.exp(T.sin({x})); T.exp2(T.cos({x})); T.expm1({f}); T.tanh({x}); T.sinh({f}); T.cosh({f})
T.log(abs({f}) + 0.5); T.log2({f} ** 2 + 2); T.log10({f} ** 2 + 2); T.log1p({f} ** 2)
T.sqrt({f} ** 2 + 0.5); T.tan(T.tanh({f})); T.arcsin(T.sin({f}) / 2); T.arccos(T.cos({f}) / 2)
T.arctan({x}); T.arcsinh({f}); T.arccosh({f} ** 2 + 2); T.arctanh(T.sin({f}) / 2); T.erf({f})
T.erfc({f}); T.deg2rad({f}); T.rad2deg({f} / 50); T.floor({f}); T.ceil({f}); T.trunc({f})
T.round({f}, "half_to_even"); T.round({f}, "half_away_from_zero"); T.isnan({f}); T.isinf({f})
T.gamma(T.sin({f}) + 2); T.gammaln({f} ** 2 + 1); xlogx.xlogx({f} ** 2 + 0.5); {f} > 0; ~({x} < 1)
T.nnet.sigmoid({x}); T.nnet.softplus({f}); T.nnet.relu({f}); T.clip({f}, -0.5, 0.75)
T.log(T.nnet.sigmoid({f})); T.log(1 - T.nnet.sigmoid(T.sin({f}))); 1 / (1 + T.exp(-{f}))
T.exp({f}) / (1 + T.exp({f})); T.log(1 + T.exp({f})); T.exp({f}) - 1; 1 - T.exp({f}); T.log({f})
grad_scale({f}, 1); T.log(1 + {f}); T.exp({f}); 1 + {f}; 1 - {f}
T.log(T.sum(T.exp({f}))); T.sum({f} ** 2); nlinalg.norm(T.flatten(T.cos({f}) + 2, 1), 3)
T.switch({f} > 0, T.sqrt({f}), 3 * {f}); T.switch({f} > 0.25, {f} * T.log({f}), 0)
T.cast({x}, "float32"); T.cast({x}, "float64"); T.cast({x}, "int32"); T.maximum({f}, 0)
({f} > 0) * ({f} > 0) * {f}; T.log(1 + T.exp({f} > 0)); T.log(T.nnet.sigmoid({f} > 0))
T.cast(T.flatten({x}, 1), "float32")[::-1]
T.zeros_like({x}); T.ones_like({x}); T.shape({x}); T.arange(T.sum(T.ones_like({f}) > 0) % 4)
"""
# {g} is a second float variable, and {m} any number: both broadcast against the first operand.
BINARY = """
{n} + {m}; {f} + {g}; {n} - {m}; {f} - {g}; {x} * {m}; {f} * {g}; {f} / ({g} ** 2 + 1); {f} + -{g}
({f} ** 2 + 0.5) ** T.tanh({g}); T.arctan2({f}, {g} ** 2 + 0.5); T.maximum({n}, {m}); {f} - -{g}
T.minimum({f}, {g}); {x} < {m}; {x} <= {m}; {f} >= {g}; T.eq({x}, {m}); T.neq({x}, {m})
({f} > 0) & ({g} > 0); ({f} > 0) | ({g} < 1); ({f} > 0) ^ ({g} > 0); {f} % ({g} ** 2 + 1)
T.switch({f} > {g}, {f}, {g}); T.switch({f} > 0, {g}, 0); T.switch({x}, 0, {m}); T.fill({x}, {m})
{f} / (1 + T.exp({g})); xlogx.xlogy0({f}, {g} ** 2 + 0.5); 0.5 * (0.25 * {f} + 3 * {g})
{f} - (0.25 * {f} + {g}); T.sum(-{f} * {g}); T.mean(-{f}) - {g}; logaddexp({f}, {g})
T.switch({g} > 0, {f} * T.log({g}), {f}); ifelse(T.sum({f}) > 0, {f} * {g}, {f} - {g})
T.switch({g} > 0, ifelse(T.sum({f}) > 0, T.sqrt({g}) * {f}, {f} + T.log({g})), 0)
"""
# {k} is an integer of 8 or 16 bits, which is never 0.
NARROW = """
T.arctan2({f}, {k}); T.arctan2({k}, {f}); {f} / {k}; {k} / ({f} ** 2 + 4); {f} * {k} / 300
T.sin({f} - {k}); T.sin({k} - {f}); (1 + T.sin({f}) / 200) ** {k}; T.sin({f} % {k})
T.maximum({k}, 1) ** (T.sin({f}) / 2); T.minimum(50 * {f}, {k}) / 9; T.sin({k} % ({f} ** 2 + 40))
T.switch({f} > 0, {k}, {f}) / 9; xlogx.xlogy0({k}, T.sin({f}) / 9 + 1); T.mean({k} * T.sin({f}))
T.dot(T.reshape({k}, (-1,)), T.reshape({f}, (-1,))) / 300
"""
LINEAR_ALGEBRA = """
nlinalg.matrix_inverse({a}); nlinalg.det({a}); slinalg.solve({a}, {x}); slinalg.cholesky({a})
T.diag({a}); T.tril({x}); T.log(nlinalg.det({a})); T.log(abs(nlinalg.det(-{a})))
"""


def options(table):
    return [option.strip() for option in table.replace("\n", ";").split(";") if option.strip()]


def elementwise(b, table):
    text = b.choice(options(table))
    kinds = "f" if "{f}" in text else "fiu" if "{n}" in text else "fiub"
    x = b.pick(kinds)
    others = {}
    for key, wanted in [("g", "f"), ("m", "fiu")]:
        if f"{{{key}}}" in text:
            x, others[key] = b.aligned(x, wanted)
    return text.format(x=x, f=x, n=x, c=b.choice([2, -1, 0.5, 3.0]), **others)


def unary(b):
    return elementwise(b, UNARY)


def binary(b):
    return elementwise(b, BINARY)


def beside_narrow_integers(b):
    x = b.pick("f")
    return b.choice(options(NARROW)).format(f=x, k=b.narrow(b.shape(x), b.stretches(x)))


def source(b):
    """Random numbers, or a count that a default update advances: see `theano_names`."""
    return f"{b.choice(['noise', 'noise', 'counter'])}({b.integer(1, 2**30)})"


def drawing(b):
    return f"{source(b)}({b.pick('f')})"


def reduction(b):
    x = b.pick()
    axes = tuple(k for k in range(b.ndim(x)) if b.chance(0.5))
    name = b.choice(["sum", "sum", "mean", "prod", "max", "min", "var", "any", "all"])
    axis = b.choice([None, axes or None, b.axis(x)]) if b.ndim(x) else None
    return f"T.{name}({x}, axis={axis}, keepdims={b.chance(0.4)})"


def along_an_axis(b):
    x = b.pick("fi", min_ndim=1)
    k = b.axis(x)
    return b.choice(
        [
            *(f"T.{name}({x}, axis={k})" for name in ("argmax", "argmin", "cumsum", "cumprod")),
            *(f"T.{name}({x}, axis={k})" for name in ("sort", "argsort")),
            f"T.repeat({x}, 2, axis={k})",
            f"T.roll({x}, {b.integer(-2, 2)}, axis={k})",
            f"T.tile({x}, {[b.integer(1, 2) for _ in range(b.ndim(x))]})",
            f"T.shape({x})[{k}]",
            f"T.nonzero({x} > 0)[0]",
            f"T.extra_ops.searchsorted(T.sort(T.flatten({x}, 1)), T.flatten({x}, 1) + 0.1)",
        ]
    )


def softmax(b):
    x = b.pick("f", min_ndim=1)
    by_hand = f"T.exp({x}) / T.sum(T.exp({x}), axis={b.axis(x)}, keepdims={b.chance(0.8)})"
    forms = [by_hand] if "True" in by_hand or len(set(b.shape(x))) == 1 else []
    if b.ndim(x) <= 2:
        forms += [f"T.nnet.softmax({x})", f"T.exp(T.nnet.logsoftmax({x}))"]
    return b.choice(["{}", "T.log({})", "T.log(({})[..., ::-1])"]).format(b.choice(forms))


def shifted(b):
    """A logsumexp or a softmax with a maximum taken out, which may be that of another axis."""
    x = b.pick("f", min_ndim=1)
    axis = b.axis(x)

    def over():
        chosen = axis if b.chance(0.85) else b.axis(x)
        # Without keepdims, NumPy might stretch an axis of length 1 that is not broadcastable.
        return f"axis={chosen}, keepdims={b.chance(0.7) or 1 in b.shape(x)}"

    terms = f"T.exp({x} - T.max({x}, {over()}))"
    total = f"T.sum({terms}, {over()})"
    return b.choice([f"T.max({x}, {over()}) + T.log({total})", f"{terms} / {total}"])


def crossentropy(b):
    x = b.pick("f", min_ndim=2, max_ndim=2)
    log_p, (rows, classes) = f"T.log(T.nnet.softmax({x}))", b.shape(x)
    if b.chance(0.5):
        each = f"{log_p}[T.arange(T.shape({x})[0]), {b.index(classes, (rows,))}]"
    else:
        each = f"T.sum({b.leaf(b.shape(x), b.dtype(x))} * {log_p}, axis=1)"
    return b.choice(["-T.mean({})", "T.mean(-{})", "T.sum(-{})", "-{}"]).format(each)


def gates(b, x, shape):
    """Functions of slices of `x`, which often lie side by side, joined to the same shape again."""
    axis = b.integer(0, len(shape) - 1)
    cuts = ["", *sorted(b.integer(0, 3) for _ in range(b.integer(1, 2))), ""]
    parts = [
        f"{b.choice(['T.nnet.sigmoid'] * 3 + ['T.tanh'])}({x}[{':, ' * axis}{start}:{stop}])"
        for start, stop in pairwise(cuts)
    ]
    return f"T.concatenate([{', '.join(parts)}], axis={axis})"


def gating(b):
    x = b.pick("f", min_ndim=1)
    return gates(b, x, b.shape(x))


def rearranging(b):
    x = b.pick()
    order = [k for k in range(b.ndim(x)) if not b.stretches(x)[k] or b.chance(0.5)]
    order += ["x"] * b.chance(0.4)
    b.shuffle(order)
    return b.choice(
        [
            f"shuffle({x}, {order})",
            f"{x}.T",
            f"T.reshape({x}, {b.choice([(-1,), (1, -1), (-1, 1), (2, -1), b.shape(x)[::-1]])})",
            f"T.flatten({x}, {b.integer(1, max(b.ndim(x), 1))})",
            f"T.alloc({x}, 2, *[T.shape({x})[k] for k in range({b.ndim(x)})])",
            f"T.unbroadcast({x}, {b.axis(x) % b.ndim(x)})" if b.ndim(x) else f"{x}.copy()",
            f"T.specify_shape({x}, {b.shape(x)})" if b.ndim(x) else f"T.ones((2, 1)) * {x}",
        ]
    )


def subscript(b, x):
    items = []
    for length in b.shape(x)[: b.integer(1, b.ndim(x))]:
        bounds = [b.choice(["", b.integer(-3, 3), b.index(3)]) for _ in range(2)]
        forms = [":", "{}:{}".format(*bounds), "::-1", "::2"]
        if length:
            listed = [b.integer(-length, length - 1) for _ in range(b.choice([1, 3, 3]))]
            forms += [str(listed), b.index(length), b.index(length, (3,)), str(listed[0])]
        items += [b.choice(forms), *["None"] * b.chance(0.1)]
    items += ["..."] * ("None" in items)  # without it, Theano drops broadcastable axes at the end
    return f"{x} > 0" if b.chance(0.1) else ", ".join(items)


def reading(b):
    x = b.pick(min_ndim=1)
    return f"{x}[{subscript(b, x)}]"


def writing(b):
    x = b.pick("f", min_ndim=1)
    where = subscript(b, x)
    y = b.choice([f"T.sin({x}[{where}])", f"T.sum({b.pick('f')})", "2"])
    return f"{b.choice(['set_at', 'add_at'])}({x}, s_[{where}], {y})"


def changed_rows(b, table, depth):
    """An expression in the shape of `table` that is zero, or one number, in most of its rows."""
    if depth == 0:
        return f"T.zeros_like({table})"
    first, second = (changed_rows(b, table, b.integer(0, depth - 1)) for _ in range(2))
    index = b.index(len(b.values[table]), b.choice([(), (1,), (2,), (2, 2)]))
    where = index + b.choice(["", ", ::-1", ", 0"] if b.ndim(table) > 1 else [""])
    y, rate = f"T.sin({table}[{where}])", b.leaf((), b.dtype(table))
    forms = [f"add_at({first}, s_[{where}], {y})"] * 3 + [f"set_at({first}, s_[{where}], {y})"]
    forms += [f"({first} * {rate})", f"({first} - {second})", f"T.maximum({first}, {rate})"]
    return b.choice([*forms, f"ifelse({rate} > 0, {first}, {second})"])


def table_step(b, table):
    """A new value for a shared `table`, like that of a step of gradient descent on a lookup."""
    new = b.choice(["{t} - 0.5 * {g}", "{g} + {t}", "{g} - {t}", "ifelse({c}, {t} - {g}, {t})"])
    return new.format(t=table, g=changed_rows(b, table, 3), c=f"T.sum({b.pick('f')}) > 0")


def joining(b):
    x = b.pick("fi")
    y = b.choice([x, b.leaf(b.shape(x))])
    if b.ndim(x) and b.chance(0.7):
        return f"T.concatenate([{x}, {y}, -{x}], axis={b.axis(x)})"
    return f"T.stack([{x}, {y}], axis={b.integer(0, b.ndim(x))})"


def product(b):
    x = b.pick("fi", min_ndim=1)
    shape = b.shape(x)
    form = b.integer(0, 5)
    if form == 0:
        return f"T.outer({x}, {b.pick('f', min_ndim=1)})"
    if form == 1:
        return f"T.tensordot({x}, {b.leaf((*shape[-2:], 2))}, {len(shape[-2:])})"
    if form == 2 and len(shape) == 3:
        return f"T.batched_dot({x}, {b.leaf((shape[0], shape[2], 2))})"
    other = b.choice([f"{x}.T", b.leaf((shape[-1], *b.lengths(b.integer(0, 1))))])
    forms = ["T.dot({}, {})", "0.5 * T.dot({}, {})", "T.dot({}, {})[-1]"]
    return b.choice(forms).format(x, other)


def linear_algebra(b):
    x = b.pick("f", min_ndim=2, max_ndim=2)
    positive = f"(T.dot({x}, {x}.T) + T.eye({b.shape(x)[0]}))"
    return b.choice(options(LINEAR_ALGEBRA)).format(a=positive, x=x)


def imaging(b):
    x = b.pick("f", min_ndim=2, max_ndim=3)
    images = f"shuffle({x}, {['x'] * (4 - b.ndim(x)) + list(range(b.ndim(x)))})"
    size, stride = ((b.integer(1, 2), b.integer(1, 2)) for _ in range(2))
    if b.chance(0.5):
        mode = b.choice(["max", "sum", "average_exc_pad"])
        return f"pool_2d({images}, {size}, True, {stride}, mode={mode!r})"
    filters = b.leaf((2, b.shape(x)[0] if b.ndim(x) == 3 else 1, *size), b.dtype(x))
    mode = b.choice(["valid", "full"])
    return f"T.nnet.conv2d({images}, {filters}, border_mode={mode!r}, subsample={stride})"


def arithmetic_on(b, names, depth):
    """A random formula. A step and its gradient share its parts, and both work on them in place."""
    if depth == 0:
        return b.choice(names)
    left, right = (arithmetic_on(b, names, b.integer(0, depth - 1)) for _ in range(2))
    forms = ["({} + {})", "({} - {})", "({} * {})", "(T.sin({}) * {})", "(-{} * 0.5 - {})"]
    return b.choice(forms).format(left, right)


def step_of_a_loop(b, xs, first):
    """A formula of the entry x, the state h and the non-sequence s."""
    row, dtype = b.shape(xs)[1:], b.dtype(xs)
    steps = ["T.tanh(x * s + h)", "h * x + 1", "(h + x, until(T.sum(x) > s))"]
    steps.append("ifelse(T.sum(x) > 0.1, h * x, h - s)")
    if row and row[0]:
        steps.append(f"add_at(h, s_[{b.index(row[0])}], T.sum(x * {first}[0]) + h[-1])")
        steps.append(f"set_at(add_at(h, s_[0], h[-1]), s_[{b.index(row[0])}], h[0] * x[0])")
    if row and not any(b.stretches(xs)):
        table, k = b.leaf((3, *row), dtype, (False,) * b.ndim(xs)), "T.sum(x > 0) % 3"
        b.recipe.leaves[-1]["kind"] = "shared"
        steps += [f"T.tanh({table}[{k}] * h + {table}[{k} - 1])"] * 3
        steps.append(f"(lambda z: {gates(b, 'z', row)} * h)(x + h)")
    if row:
        w = b.leaf((row[-1], row[-1]), dtype, b.stretches(xs)[-1:] * 2)
        steps += [f"T.tanh(T.dot(x, {w}) + T.dot(h, {w}.T))", f"h + T.dot(T.sin(x), {w})"] * 2
    steps += [f"(lambda z: T.tanh({arithmetic_on(b, 'xhz', 3)}))({arithmetic_on(b, 'xh', 2)})"] * 6
    return b.choice(steps)


def looping(b):
    """A loop, which may draw in its step or before it, and perhaps a derivative of that loop."""
    xs = b.pick("f", min_ndim=1)
    first, scale = (
        b.leaf(b.shape(xs)[1:], b.dtype(xs), b.stretches(xs)[1:]),
        b.leaf((), b.dtype(xs)),
    )
    step = "T.cos(x) * s" if b.chance(0.2) else step_of_a_loop(b, xs, first)
    is_drawing = b.chance(0.3)
    if is_drawing:
        step = f"(lambda x: {step})(draw(x * s))"
    sequence, fixed = (f"{source(b)}({v})" if b.chance(0.2) else v for v in (xs, scale))
    state = ("h, ", first) if re.search(r"\bh\b", step) else ("", None)
    arguments = f"lambda x, {state[0]}s: {step}, [{sequence}], [{state[1]}], [{fixed}]"
    if "until" not in step and b.chance(0.25):
        loop = f"checkpoints({arguments}, save_every_N={b.integer(1, 2)})"
    else:
        loop = f"scan({arguments}, go_backwards={b.chance(0.3)})"
    if is_drawing:
        loop = f"(lambda draw: {loop})({source(b)})"
    chosen = f"(lambda y: ifelse({scale} > 0, {b.choice(['y + 1, y', 'y, T.sin(y)'])}))({loop})"
    loop = b.choice([loop, loop, f"{loop}[-1]", chosen])
    by = b.choice([xs, xs, first, scale])
    return b.choice(
        [loop] * 3 + [f"{name}(lambda {by}: {loop}, {by})" for name in ("jacobian", "rop")]
    )


def branching(b):
    x, test = b.pick("f"), b.pick("fi")
    return f"ifelse(T.sum({test}) > 0, {x} * {x}, T.sin({x}))"


MOVES = {
    unary: 10,
    binary: 9,
    beside_narrow_integers: 2,
    drawing: 1,
    reduction: 4,
    along_an_axis: 2,
    softmax: 2,
    shifted: 1,
    crossentropy: 1,
    gating: 1,
    rearranging: 4,
    reading: 3,
    writing: 2,
    joining: 1,
    product: 3,
    linear_algebra: 1,
    imaging: 1,
    looping: 1,
    branching: 1,
}
