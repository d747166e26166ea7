import csv

import numpy as np
import pytest

pytestmark = pytest.mark.slow


def test_occupancy_with_no_other_flags(example, data):
    done = example("classify_table", "--data", data / "datatraining.txt", pictures=["confusion"])
    assert done.test_accuracy >= 0.975 and np.sum(done.confusion_matrix) == 1629
    assert "Left out column 'date'" in done.printed and "Left out the row names" in done.printed


@pytest.mark.parametrize(
    ("name", "n_test"), [("horseColicTraining.txt", 60), ("admissions.csv", 80)]
)
def test_the_other_tables(example, data, name, n_test):
    done = example("classify_table", "--data", data / name)
    assert np.trace(done.confusion_matrix) / n_test == done.test_accuracy


def test_train_and_then_predict(example, refusal, tmp_path):
    assert "Train one" in refusal("classify_table", "--predict", "n")
    rng = np.random.RandomState(0)
    sizes, coats = (
        rng.choice([-1, 1], 100) * rng.uniform(1, 2, 100),
        rng.choice(["fur", "bald"], 100),
    )
    kinds = np.where(coats == "bald", "$\\frog$", np.where(sizes > 0, "dog", "cat"))
    rows = "".join(f"{k};{s:.2f};{c}\n" for k, s, c in zip(kinds, sizes, coats, strict=True))
    (tmp_path / "pets.csv").write_text(f"Kind;size;coat\n{rows}".replace(".", ","))
    done = example("classify_table", "--data", "pets.csv", "--label", "kind")
    order = np.random.RandomState(0).permutation(100)
    assert done.test_accuracy == 1
    assert done.baseline_accuracy == np.mean(kinds[order[80:]] == "$\\frog$")

    (tmp_path / "new.csv").write_text("coat,size\nfur,1.5\nfur,-1.5\nbald,1\n")
    assert example("classify_table", "--predict", "new.csv").test_accuracy == 1  # still there
    rows = list(csv.DictReader((done.out / "predictions.csv").read_text().splitlines()))
    assert [row["label"] for row in rows] == ["dog", "cat", "$\\frog$"]
    assert all(float(row[f"p({row['label']})"]) > 0.9 for row in rows)

    before = {path: path.read_bytes() for path in done.out.iterdir()}
    for flags, message in [
        (["--data", "new.csv"], "new.csv: "),
        (["--data", "pets.csv", "--label", "kind", "--model", "pets.csv"], "would overwrite"),
        (["--data", "pets.csv", "--label", "kind", "--model", "new.csv"], "would overwrite"),
    ]:
        assert message in refusal("classify_table", *flags)
    assert {path: path.read_bytes() for path in done.out.iterdir()} == before


def test_predicting_refuses_what_it_would_ignore(command, refusal, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "1.5,a\n2.5,b\n" * 9)
    command("example", "classify_table", "--data", "t.csv", "--epochs", 1)
    predict = "example", "classify_table", "--predict", "t.csv"
    command(*predict, "--label", "Y")
    assert "predicts 'y'" in refusal(*predict[1:], "--label", "x")
    assert "--ignore is for training" in command(*predict, "--ignore", "x", status=2).stderr
