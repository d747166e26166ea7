"""The engine trains on what it is given, in any usual form, or says what is wrong with it."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
from models import LrSegEngine, MnistLoader, SegLoader
from models.files import InputError

RNG = np.random.RandomState(0)
X, Y = RNG.randint(-9, 9, (12, 3)), RNG.permutation(12) % 2
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


def engine(**settings):
    return LrSegEngine(0.5, 1, 12, **{"model_path": None, "verbose": False, **settings})


def giving(sets):
    return SimpleNamespace(load_data=lambda dataset: sets)


@pytest.mark.parametrize(
    "pair",
    [
        (X, Y),
        (X.tolist(), Y.tolist()),
        (X.astype("float32"), Y.astype(bool)),
        (FRAME, pd.Series(Y, dtype="category")),
        (FRAME.convert_dtypes(), pd.DataFrame({"y": Y * 1.0})),
    ],
)
def test_one_step_on_the_given_data(pair):
    want = 0.5 * X.T @ (np.eye(2)[Y] - 0.5) / 12  # from zeros, each class has probability 1/2
    shared = theano.shared(np.asarray(pair[0], float)), theano.shared(np.asarray(pair[1]))
    for settings in [
        {"dataset": [pair] * 3},
        {"loader": giving([pair] * 3)},
        {"loader": giving([shared] * 3)},
    ]:
        trained = engine(**settings)
        trained.train()
        assert_allclose(trained.classifier.W.get_value(), want)
        assert_allclose(trained.run(pair[0]), (X @ want).argmax(axis=1))


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ((X, 2 * Y - 1), "class numbers.* is -1"),
        ((X, Y + 0.5), r"class numbers.*\.5"),
        ((X, Y * 10**9), "below 65,536"),
        ((X, np.where(Y, np.nan, 0)), "class numbers.*nan"),
        ((X, np.array(["cat", "dog"])[Y]), "class numbers"),
        ((X, np.eye(2)[Y]), "one-hot"),
        ((X, Y[:-1]), "12 examples, but 11 labels"),
        ((X[:-1], Y), "11 examples, but 12 labels"),
        ((X[:, 0], Y), r"shape is \(12,\)"),
        ((X[:0], Y[:0]), "not empty"),
        ((X[:, :2], Y), r"\[3, 3, 2\] columns"),
        (([[1, 2, 3], [4]], [0, 1]), "all of one length"),
        ((X * 1j, Y), "real numbers"),
        ((np.where(X[0, 0] == X, np.nan, X), Y), r"\[0, 0\] is missing"),
        ((np.ma.masked_equal(X, X[0, 0]), Y), r"\[0, 0\] is missing"),
        ((FRAME[["b", "a", "c"]], Y), "same order"),
    ],
)
def test_a_bad_test_set_is_refused_before_training(tmp_path, pair, message):
    sets = [(FRAME, Y), (FRAME, Y), pair]
    for settings in [{"dataset": sets}, {"loader": giving(sets)}]:
        with pytest.raises(InputError, match=message):
            engine(model_path=tmp_path / "model.pkl", **settings).train()
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *[({"dataset": data}, "three pairs") for data in [(X, Y), [], "pets.csv", FRAME, X]],
        ({"loader": giving(None)}, "three pairs"),
        ({"loader": MnistLoader(), "dataset": [(X, Y)] * 3}, "from a folder"),
        ({"learning_rate": -0.1}, "learning rate"),
        ({"batch_size": 1.5}, "integers"),
    ],
)
def test_a_setting_that_cannot_be_honoured(settings, message):
    with pytest.raises(InputError, match=message):
        LrSegEngine(model_path=None, **settings).train()


def test_labels_are_checked_before_the_cast_hides_them():
    with pytest.raises(InputError, match="class numbers"):
        SegLoader().shared_dataset((X, Y + 0.5))


def test_a_saved_classifier_knows_its_columns(tmp_path, capsys):
    with pytest.raises(InputError, match="no classifier yet"):
        engine().run(X)
    engine(dataset=[(FRAME, Y)] * 3, model_path=tmp_path / "model.pkl").train()
    later = engine(model_path=tmp_path / "model.pkl")
    assert later.run(FRAME).tolist() == later.run(X).tolist() and not capsys.readouterr().out
    with pytest.raises(InputError, match="same order"):
        later.run(FRAME[["c", "b", "a"]])
