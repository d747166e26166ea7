import multiprocessing
import pickle
import signal
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.pickling import FORMAT_VERSION
from tests.saved.make_fixtures import mrg_streams

every_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def fixture(version, name):
    return pickle.loads((Path(__file__).parent / f"format_{version}" / f"{name}.pkl").read_bytes())


@every_format
def test_a_saved_classifier_opens(version):
    model = fixture(version, "classifier")
    assert theano.function([model.input], model.y_pred)([[1, 1], [1, 2]]).tolist() == [1, 0]
    assert [p.name for p in model.params] == ["W", "b"]


@every_format
def test_every_saved_op_opens(version):
    saved = fixture(version, "every_op")
    assert len(saved) > 100
    for name, (f, arrays, want) in saved.items():
        assert_allclose(f(*arrays), want, rtol=1e-3, atol=1e-3, err_msg=name)


@every_format
def test_saved_training_goes_on(version):
    saved = fixture(version, "training")
    assert saved["step"]([1, 1, 1]) == {"total": 7}  # w ** 2 + w + 1, at w = 2
    assert saved["w"].get_value() == 2 - 0.5 * 5
    first = saved["draws"]()
    assert_allclose(first[0], [0.12672381, 0.97091597])  # Theano's
    saved["streams"][0].seed(234)
    assert_allclose(saved["draws"]()[0], first[0])


def test_mrg_streams_of_format_1_continue_their_own_numbers():
    """They drew from NumPy's generator. The figures are what version 0.1.0 went on to draw."""
    streams, f = fixture(1, "mrg_streams")

    def check(draws, floats, counts):
        assert_allclose(np.concatenate(draws[:2]), floats, atol=1e-8)
        assert "".join(str(count) for part in draws[2:] for count in part.ravel()) == counts

    check(f(), [0.64305262, 0.39418099, -1.28897141, 1.3389261], "1101442122301201")
    streams, f = pickle.loads(pickle.dumps((streams, f)))
    p = np.array([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]])
    further = [streams.uniform((2,), -1, 3), streams.normal((2,), 1, 2)]
    further += [streams.binomial((4,), p=0.5), streams.binomial((2,), n=9)]
    further += [streams.multinomial(pvals=p, n=5), streams.choice(2, p=p, replace=False)]
    g = theano.function([], further)
    check(g(), [2.98819366, 2.51815259, -0.14168487, 0.36981092], "1011240052302102")
    streams.seed(3)
    check(f(), [0.29701782, 1.62827047, -0.09181694, 2.14814196], "0110571134101202")


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_saved_mrg_streams_go_on(version):
    (streams, f), (new_streams, new_f) = fixture(version, "mrg_streams"), mrg_streams()
    assert streams.rstate.tolist() == new_streams.rstate.tolist()
    for got, want in zip(f(), new_f(), strict=True):
        assert_allclose(got, want)


def test_functions_run_in_other_processes():
    x, w = T.dscalar("x"), theano.shared(3.0)
    f = theano.function([x], T.grad(w * x**2, x))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(f, [1, 2]) == [6, 12]
    assert joblib.Parallel(2)(joblib.delayed(f)(v) for v in [1, 2]) == [6, 12]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals")
def test_an_interrupt_leaves_all_updates_or_none():
    counters = [theano.shared(0) for _ in range(200)]
    step = theano.function([], [], updates={c: c + 1 for c in counters})
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in np.random.default_rng(0).uniform(1e-5, 1e-3, 300):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                while True:
                    step()
            assert len({int(c.get_value()) for c in counters}) == 1
    finally:
        signal.signal(signal.SIGALRM, before)
