"""The names that recipes use, in NumPy alone. Expected values come from here."""

import math
from types import SimpleNamespace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def floating(x):
    x = np.asarray(x)
    return x if x.dtype.kind in "fc" else x.astype("float64")


def float_function(f):
    return lambda x: f(floating(x))


def from_math(f):
    return float_function(lambda x: np.vectorize(f, otypes=[x.dtype])(x))


def softmax(z):
    weights = np.exp(np.atleast_2d(floating(z)))
    return weights / weights.sum(-1, keepdims=True)


def writing(write):
    def written(x, where, y):
        result = np.array(x, complex if np.iscomplexobj(y) else None)
        write(result, where, np.asarray(y).astype(result.dtype))
        return result

    return written


def shuffle(x, order):
    kept = [axis for axis in order if axis != "x"]
    shape = [1 if axis == "x" else x.shape[axis] for axis in order]
    return np.moveaxis(x, kept, range(len(kept))).reshape(shape)


def conv2d(images, filters, border_mode, subsample):
    margins = [(n - 1, n - 1) if border_mode == "full" else (0, 0) for n in filters.shape[2:]]
    windows = sliding_window_view(
        np.pad(images, [(0, 0), (0, 0), *margins]), filters.shape[2:], (2, 3)
    )
    windows = windows[:, :, :: subsample[0], :: subsample[1]]
    return np.einsum("bcyxij,fcij->bfyx", windows, filters[:, :, ::-1, ::-1])


def pool_2d(x, size, ignore_border, stride, mode):
    windows = sliding_window_view(x, size, (-2, -1))[..., :: stride[0], :: stride[1], :, :]
    return {"max": np.max, "sum": np.sum}.get(mode, np.mean)(windows, axis=(-2, -1))


def scan(fn, sequences, outputs_info, non_sequences, go_backwards=False):
    """One sequence and one output. With no steps, a row has the shape of the state or the entry."""
    (sequence,), (first,), rows = sequences, outputs_info, []
    for entry in sequence[::-1] if go_backwards else sequence:
        past = [] if first is None else [rows[-1] if rows else first]
        result = fn(entry, *past, *non_sequences)
        row, stop = result if isinstance(result, tuple) else (result, False)
        rows.append(row)
        if stop:
            break
    empty = sequence if first is None else np.asarray(first)[None][:0]
    return np.array(rows) if rows else empty


def checkpoints(*arguments, save_every_N):
    rows = scan(*arguments)
    ends = [t for t in range(len(rows)) if (t + 1) % save_every_N == 0 or t + 1 == len(rows)]
    return rows[ends]


def along(f, x, direction):
    """The slope of f. f(x + ihv) is f(x) + ih f'(x) v for a tiny h, so no digits cancel."""
    return (np.imag(f(x + 1e-30j * np.asarray(direction, float))) * 1e30).astype(x.dtype)


def jacobian(f, x):
    columns = [along(f, x, unit.reshape(x.shape)) for unit in np.eye(x.size)]
    return np.moveaxis(np.array(columns, x.dtype), 0, -1).reshape(np.shape(f(x)) + x.shape)


def numpy_names(wide=False):
    """With `wide`, a cast to float32 keeps float64, for finite differences."""
    states = {}

    def noise(key):
        rng = states[key] = np.random.RandomState(np.random.RandomState(key).randint(2**30))
        return lambda x: x * rng.uniform(size=np.shape(x)).astype(np.real(x).dtype)

    def counter(key):
        states[key] = 0.5

        def scaled(x):
            states[key] += 0.25
            return x * (states[key] - 0.25)

        return scaled

    def cast(x, dtype):
        return np.asarray(x).astype("float64" if wide and dtype == "float32" else dtype)

    plain = "maximum minimum floor ceil trunc isnan isinf sum prod max min any all argmax argmin"
    plain += " mean var cumsum cumprod repeat tile roll sort concatenate stack dot outer tensordot"
    plain += " zeros ones zeros_like ones_like arange eye diag tril reshape"
    floats = "exp exp2 expm1 log log2 log10 log1p sqrt sin cos tan arcsin arccos arctan sinh cosh"
    floats += " tanh arcsinh arccosh arctanh deg2rad rad2deg"
    T = SimpleNamespace(
        **{name: getattr(np, name) for name in plain.split()},
        **{name: float_function(getattr(np, name)) for name in floats.split()},
        **{"erf": from_math(math.erf), "erfc": from_math(math.erfc)},
        **{"gamma": from_math(math.gamma), "gammaln": from_math(math.lgamma)},
        **{"eq": np.equal, "neq": np.not_equal, "switch": np.where, "sgn": np.sign},
        **{"sqr": np.square, "arctan2": np.arctan2, "clip": np.clip, "cast": cast},
        inv=lambda x: 1 / x,
        round=lambda x, mode: np.round(x) if "even" in mode else np.trunc(x + np.sign(x) / 2),
        argsort=lambda x, axis: np.argsort(x, axis, kind="stable"),
        nonzero=np.nonzero,
        extra_ops=SimpleNamespace(searchsorted=np.searchsorted),
        shape=lambda x: np.array(np.shape(x), "int64"),
        flatten=lambda x, n: np.reshape(x, (*x.shape[: n - 1], math.prod(x.shape[n - 1 :]))),
        fill=lambda model, value: np.broadcast_arrays(model, value)[1],
        alloc=lambda value, *shape: np.broadcast_to(value, shape),
        batched_dot=lambda a, b: a @ b,
        **dict.fromkeys(["addbroadcast", "unbroadcast", "specify_shape"], lambda x, *_: x),
        nnet=SimpleNamespace(
            sigmoid=float_function(lambda x: 1 / (1 + np.exp(-x))),
            softplus=float_function(lambda x: np.logaddexp(0, x)),
            relu=float_function(lambda x: x * (x > 0)),
            softmax=softmax,
            logsoftmax=lambda z: np.log(softmax(z)),
            conv2d=conv2d,
        ),
    )
    return {
        "T": T,
        "states": states,
        "noise": noise,
        "counter": counter,
        "jacobian": jacobian,
        "rop": lambda f, x: along(f, x, np.cos(x)),
        "scan": scan,
        "checkpoints": checkpoints,
        "until": bool,
        "ifelse": lambda condition, a, b: a if condition else b,
        "pool_2d": pool_2d,
        "nlinalg": SimpleNamespace(
            matrix_inverse=np.linalg.inv, det=np.linalg.det, norm=np.linalg.norm
        ),
        "slinalg": SimpleNamespace(solve=np.linalg.solve, cholesky=np.linalg.cholesky),
        "xlogx": SimpleNamespace(xlogx=lambda x: x * np.log(x), xlogy0=lambda x, y: x * np.log(y)),
        "grad_scale": lambda x, factor: x,
        "shuffle": shuffle,
        "set_at": writing(np.ndarray.__setitem__),
        "add_at": writing(np.add.at),
        "s_": np.s_,
        "logaddexp": np.logaddexp,
    }
