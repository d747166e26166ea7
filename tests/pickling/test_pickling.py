import copy
import io
import pickle
import pickletools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano import pickling

copies = pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)


@copies
def test_what_was_shared_stays_shared(duplicate):
    x, total = T.dscalar("x"), theano.shared(1.0, "total")
    add = theano.function([x], [], updates={total: total + x})
    add_2, read_2, total_2 = duplicate((add, theano.function([], total), total))
    add_2(5)
    assert (read_2(), total_2.get_value(), total.get_value()) == (6, 6, 1)


@copies
def test_names_tags_and_default_updates_come_along(duplicate):
    ticks = theano.shared(0, "ticks")
    later = ticks + 1
    ticks.default_update, later.name, later.tag.note = later, "later", "kept"
    out = later * 2
    out.eval()
    out_2, later_2, ticks_2 = duplicate((out, later, ticks))
    assert (later_2.name, later_2.tag.note) == ("later", "kept")
    assert duplicate(out).owner.inputs[0].tag.note == "kept"
    assert out_2.owner.inputs[0] is later_2 is ticks_2.default_update
    assert [out_2.eval(), out_2.eval()] == [4, 6]


@copies
def test_a_deep_graph_does_not_recurse(duplicate):
    x = y = T.dscalar("x")
    for _ in range(1500):
        y = y + 1
    y_2, x_2 = duplicate((y, x))
    assert y_2.eval({x_2: 0}) == 1500


@copies
def test_a_copy_is_still_stabilised_and_differentiable(duplicate):
    z = T.dscalar("z")
    z, p = duplicate((z, 1 / (1 + T.exp(-z))))
    assert_allclose(theano.function([z], [T.log(p), T.grad(T.log(p), z)])(-1000), [-1000, 1])


def noisy_layers(count):
    """An input, the layers on it, and the stream of their dropout."""
    layers, stream = [T.dvector("x")], T.shared_randomstreams.RandomStreams(1)
    for _ in range(count):
        layers.append(T.tanh(layers[-1]) * stream.binomial(layers[-1].shape, p=0.9))
    return layers[0], layers[1:], stream


@pytest.mark.parametrize(
    "part",
    [
        lambda x, layers, stream: theano.function([x], layers[-1]),
        lambda x, layers, stream: layers,
        lambda x, layers, stream: layers[::-1],
        lambda x, layers, stream: stream,
    ],
)
def test_a_pickle_grows_in_step_with_its_graph(part):
    def instructions(count):
        return sum(1 for _ in pickletools.genops(pickle.dumps(part(*noisy_layers(count)))))

    assert instructions(200) < 10.5 * instructions(20)


@copies
def test_a_loop_with_many_draws_does_not_recurse(duplicate):
    x, stream = T.dvector("x"), T.shared_randomstreams.RandomStreams(1)

    def step(h):
        return h + sum(stream.uniform(h.shape) for _ in range(200))

    last = theano.scan(step, outputs_info=x, n_steps=2)[0][-1]
    f = theano.function([x], last)
    for _, x_2, last_2 in [duplicate((stream, x, last)), duplicate((None, x, last))]:
        copied = theano.function([x_2], last_2)
        stream.seed(1)
        assert_allclose([copied([0]), copied([0])], [f([0]), f([0])])


def test_picklers_that_take_turns_each_store_the_whole_graph():
    layers = [T.dscalar("x")]
    for _ in range(1500):
        layers.append(layers[-1] + 1)
    files = [io.BytesIO(), io.BytesIO()]
    first, second = map(pickle.Pickler, files)
    first.dump(layers[1])
    second.dump((layers[-1], layers[0]))
    first.dump((layers[-1], layers[0]))
    reader = pickle.Unpickler(io.BytesIO(files[0].getvalue()))
    reader.load()
    for y, x in [reader.load(), pickle.loads(files[1].getvalue())]:
        assert y.eval({x: 0}) == 1500


def test_a_pickle_names_one_module_of_ours_and_no_file():
    x = T.dmatrix("x")
    cost = T.nnet.softmax(x)[:, 0].mean() + theano.shared(np.ones(2)).sum()
    stored = pickle.dumps(theano.function([x], T.grad(cost, x)))
    texts = {text for _, text, _ in pickletools.genops(stored) if isinstance(text, str)}
    assert {text for text in texts if "minitheano" in text or ".py" in text} == {
        "minitheano.pickling"
    }


def test_a_newer_format_is_refused_clearly(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pickling, "FORMAT_VERSION", pickling.FORMAT_VERSION + 1)
        stored = pickle.dumps(T.dscalar())
    with pytest.raises(pickle.UnpicklingError, match="Upgrade minitheano"):
        pickle.loads(stored)
