import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import minitheano.tensor as T
from minitheano.graph.subscripts import SLOT
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.indexing import SurvivingWrites
from tests.ops.cases import Case, floats, shapes, stretching_to


def on_one(ours, reference, min_dims=0):
    return shapes(min_dims).flatmap(floats).map(lambda x: Case(ours, reference, [x]))


@st.composite
def subscripts(draw, shape):
    """Basic subscripts, or ones with index arrays (which repeat) and masks."""
    if not shape or draw(st.booleans()):
        items = np.index_exp[draw(basic_indices(shape, allow_newaxis=True))]
        # Without the dots, a new axis would drop the broadcastable axes at the end, as in Theano.
        return (*items, ...) if None in items and ... not in items else items
    if draw(st.integers(0, 4)) == 0:
        covered = shape[: draw(st.integers(1, len(shape)))]
        return np.arange(np.prod(covered)).reshape(covered) % 2 == 0
    items = []
    for length in shape:
        index = st.integers(-length, length - 1)
        array = st.lists(index, min_size=4, max_size=4).map(np.array)
        column = st.lists(index, min_size=2, max_size=2).map(lambda v: np.array(v)[:, None])
        items.append(draw(st.one_of(array, column, index, st.slices(length))))
    if draw(st.booleans()):
        items.insert(draw(st.integers(0, len(items))), draw(st.sampled_from([None, Ellipsis])))
    return tuple(items)


@st.composite
def reading(draw):
    x = draw(shapes().flatmap(floats))
    where = draw(subscripts(x.shape))
    return Case(lambda v: v[where], lambda a: a[where], [x])


@st.composite
def writing(draw, ours, write):
    x = draw(shapes().flatmap(floats))
    where = draw(subscripts(x.shape))
    y = draw(stretching_to(x[where].shape).flatmap(floats)).astype(x.dtype)

    def reference(a, b):
        result = np.array(a)
        write(result, where, b)
        return result

    return Case(lambda u, v: ours(u[where], v), reference, [x, y])


@st.composite
def shuffling(draw):
    x = draw(shapes().flatmap(floats))
    kept = [axis for axis in range(x.ndim) if x.shape[axis] > 1 or draw(st.booleans())]
    order = draw(st.permutations(kept + ["x"] * draw(st.integers(0, 2))))
    sources = [axis for axis in order if axis != "x"]
    shape = [1 if axis == "x" else x.shape[axis] for axis in order]
    return Case(
        lambda v: v.dimshuffle(order),
        lambda a: np.moveaxis(a, sources, range(len(sources))).reshape(shape),
        [x],
    )


@st.composite
def reshaping(draw):
    x = draw(shapes().flatmap(floats))
    shape = draw(st.sampled_from([(-1,), (1, -1), (-1, 1), x.shape[::-1], (1, x.size, 1)]))
    return Case(lambda v: v.reshape(shape), lambda a: a.reshape(shape), [x])


@st.composite
def flattening(draw):
    x = draw(shapes().flatmap(floats))
    ndim = draw(st.integers(1, max(x.ndim, 1)))
    return Case(lambda v: v.flatten(ndim), lambda a: a.reshape(*a.shape[: ndim - 1], -1), [x])


@st.composite
def joining(draw):
    shape = draw(shapes(1))
    axis = draw(st.integers(0, len(shape) - 1))
    lengths = draw(st.lists(st.integers(0, 3), min_size=1, max_size=3))
    parts = [draw(floats((*shape[:axis], n, *shape[axis + 1 :]))) for n in lengths]
    return Case(lambda *v: T.concatenate(v, axis), lambda *a: np.concatenate(a, axis), parts)


@st.composite
def allocating(draw):
    shape = draw(shapes())
    value = draw(stretching_to(shape).flatmap(floats))
    return Case(lambda v: T.alloc(v, *shape), lambda a: np.broadcast_to(a, shape), [value])


CASES = {
    "subtensor": reading(),
    "inc_subtensor": writing(T.inc_subtensor, np.add.at),
    "set_subtensor": writing(T.set_subtensor, np.ndarray.__setitem__),
    "surviving_writes": floats((3,)).map(
        lambda x: Case(
            lambda v: SurvivingWrites((SLOT,))(v, T.constant([2, 0, 2])),
            lambda a: np.array([False, True, True]),
            [x],
        )
    ),
    "dimshuffle": shuffling(),
    "reshape": reshaping(),
    "flatten": flattening(),
    "concatenate": joining(),
    "alloc": allocating(),
    "shape": on_one(T.shape, lambda a: np.array(a.shape, "int64")),
    "length": on_one(Length(0), len, min_dims=1),
    "specify_shape": on_one(lambda v: T.specify_shape(v, v.shape), np.copy),
    "rebroadcast": on_one(lambda v: T.addbroadcast(T.unbroadcast(v[None], 0), 0)[0], np.copy),
}
