import numpy as np
import pytest

import minitheano.tensor as T
from models import LogisticRegression, LrSegEngine, SegLoader
from models.files import InputError, load_model, save_model


class ThreeCorners(SegLoader):
    def load_data(self, dataset):
        return [self.shared_dataset((dataset * np.eye(3), [2, 0, 1]))] * 3


def test_a_new_problem_needs_only_a_new_load_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    engine = LrSegEngine(n_epochs=20, dataset=5.0, loader=ThreeCorners())
    assert engine.train() == (20, 0, 0)
    assert engine.run(np.eye(3)).tolist() == [2, 0, 1]
    assert (tmp_path / "best_model.pkl").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"batch_size": 7}, "smaller batch size"),
        ({"n_epochs": 0}, "at least 1"),
        ({"loader": ThreeCorners(), "dataset": np.nan}, "not finite"),
    ],
)
def test_training_that_cannot_work_saves_nothing(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        LrSegEngine(model_path=tmp_path / "model.pkl", **settings).train()
    assert not any(tmp_path.iterdir())


def test_errors_needs_a_vector_of_integers():
    classifier = LogisticRegression(T.matrix("x"), 2, 2)
    with pytest.raises(TypeError):
        classifier.errors(T.imatrix())
    with pytest.raises(NotImplementedError):
        classifier.errors(T.dvector())


def test_a_failed_save_leaves_the_old_model(tmp_path):
    save_model("old", tmp_path / "model.pkl")
    with pytest.raises(TypeError):
        save_model((n for n in "unpicklable"), tmp_path / "model.pkl")
    assert load_model(tmp_path / "model.pkl") == "old" and len(list(tmp_path.iterdir())) == 1
