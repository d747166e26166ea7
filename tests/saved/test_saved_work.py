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
