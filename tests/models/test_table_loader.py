"""From columns to inputs, and from a saved model to the labels of new rows."""

import csv
import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from models import LrSegEngine
from models.files import InputError
from models.tables import features as table_features
from models.tables import grid as table_grid
from models.tables.features import Dummies, Standardised
from models.tables.loader import TableLoader
from models.tables.model import TableModel, TableSchema, save_predictions
from models.tables.settings import TableSettings

N = 40
TRAIN, VALID, TEST = np.split(np.random.RandomState(0).permutation(N), [24, 32])
X, Y = np.random.RandomState(1).randn(N).round(2), ["no", "yes"] * (N // 2)


@pytest.fixture
def load(tmp_path):
    """Loads the given columns between x and the label y. Returns the loader and the sets."""

    def run(flags=None, x=X, y=Y, **columns):
        with open(tmp_path / "t.csv", "w", newline="") as file:
            rows = zip(x, *columns.values(), y, strict=True)
            csv.writer(file).writerows([["x", *columns, "y"], *rows])
        loader = TableLoader(TableSettings(**flags or {}))
        sets = loader.load_data(tmp_path / "t.csv")
        loader.report = "\n".join(loader.notes)
        return loader, [(x.get_value(), y.eval()) for x, y in sets]

    return run


def test_a_missing_number_becomes_the_training_mean(load):
    x = X.astype(object)
    x[TRAIN[0]], x[TEST[0]], x[TEST[1]] = "", "n/a", -999.0
    loader, (train, _, test) = load({"missing": ["-999"]}, x=x)
    known = X[TRAIN[1:]]
    assert_allclose(test[0][:, 0], [0, 0, *(X[TEST[2:]] - known.mean()) / known.std()])
    assert train[0][0, 0] == 0 and "Filled 3 missing cells in column 'x'" in loader.report


def test_categories_come_from_the_training_rows(load):
    town = np.array(["Oslo", "Rome"] * (N // 2), dtype=object)
    town[TRAIN[0]], town[TEST[0]] = "?", "Lima"
    loader, (train, _, test) = load(town=town)
    assert loader.schema.features[1] == Dummies("town", ["", "Oslo", "Rome"])
    assert train[0][0, 1:].tolist() == [1, 0, 0] and test[0][0, 1:].tolist() == [0, 0, 0]
    assert "No training row has Lima" in loader.report and f"line {TEST[0] + 2}." in loader.report


def test_a_column_that_is_constant_in_the_training_rows_is_left_out(load):
    dose = np.full(N, 0.1)
    dose[TEST[0]] = 2
    loader, (train, _, _) = load(dose=dose, nothing=[""] * N)
    assert train[0].shape == (24, 1)
    assert "'dose': it is constant" in loader.report and "'nothing': it is empty" in loader.report


@pytest.mark.parametrize(
    ("flags", "want"),
    [
        ({}, {"x": 1, "rank": 1, "doors": 3}),
        ({"categorical": ["RANK"]}, {"x": 1, "rank": 4, "doors": 3}),
        ({"features": ["id,rank"]}, {"id": 1, "rank": 1}),
        ({"ignore": ["1", "doors"]}, {"rank": 1}),
    ],
)
def test_flags_choose_the_features(load, flags, want):
    doors = np.resize(["2", "4", "5+"], N)
    loader, _ = load(flags, id=range(N), rank=[1, 2, 3, 4] * 10, doors=doors)
    assert {feature.name: feature.n_inputs for feature in loader.schema.features} == want
    assert ("'5+' in line 4" in loader.report) == ("doors" in want)


def test_what_only_looks_a_little_like_an_id_or_a_time_is_kept(load):
    whole = np.random.RandomState(2).permutation(900)[:N]
    loader, _ = load(paid=whole, time=whole, NO=X, room_number=whole % 4, salary=np.sort(whole))
    assert len(loader.schema.features) == 6
    assert load(x=range(N))[0].schema.features[0].name == "x"  # it is all that there is


DAYS = np.random.RandomState(3).permutation(400)[:N]


@pytest.mark.parametrize(
    "column", [{"created": 45000.25 + DAYS}, {"seen": 20240101 + DAYS % 12 * 100 + DAYS % 28}]
)
def test_dates_that_are_stored_as_numbers_are_left_out(load, column):
    loader, _ = load(**column)
    assert len(loader.schema.features) == 1 and "it holds dates" in loader.report
    assert len(load({"numeric": list(column)}, **column)[0].schema.features) == 2


@pytest.mark.parametrize("column", [{"seen": 45000 + np.sort(DAYS)}, {"time": 45000 + DAYS}])
def test_numbers_that_may_well_be_dates_need_a_flag(load, column):
    with pytest.raises(InputError, match="Line 2, .*Excel's dates.*--ignore.*--numeric"):
        load(**column)
    assert len(load({"numeric": list(column)}, **column)[0].schema.features) == 2


def test_a_slight_doubt_about_dates_is_reported(load):
    loader, _ = load(salary=45000 + DAYS, price=20240000 + 31 * DAYS)
    assert len(loader.schema.features) == 3 and loader.report.count("could be quantities") == 1


@pytest.mark.parametrize(
    ("flags", "labels", "classes"),
    [
        ({}, ["10", "2.0", "2", "-1"], ["-1", "2", "10"]),
        ({}, ["None", "mild", "Mild", "mild"], ["mild", "None"]),
        ({}, ["+", "-"], ["+", "-"]),
        ({"missing": [""]}, ["NA", "EU"], ["EU", "NA"]),
        ({}, ["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        ({"keep_case": True}, ["A", "a", "b"], ["A", "a", "b"]),
    ],
)
def test_the_classes(load, flags, labels, classes):
    loader, sets = load(flags, y=np.resize(labels, N))
    assert loader.schema.classes == classes and sum(len(y) for _, y in sets) == N
    assert set(sets[0][1]) == set(range(len(classes)))


def test_the_limits(load, monkeypatch):
    with pytest.raises(InputError, match="1,500 different values in column 'zip'.*--ignore zip"):
        load(x=[0.5] * 6000, y=Y * 150, zip=[f"z{n % 1500}" for n in range(6000)])
    monkeypatch.setattr(table_features, "MOST_CELLS", 5 * N)
    with pytest.raises(InputError, match="'town' makes 5 of the inputs"):
        load(town=list("abcde") * 8)
    monkeypatch.setattr(table_grid, "MOST_COLUMNS", 1)
    with pytest.raises(InputError, match="The limits are 1 columns"):
        load()
    monkeypatch.setattr(table_grid, "MOST_LINES", N)
    with pytest.raises(InputError, match="over the limit of 40 lines"):
        load()
    monkeypatch.setattr(table_grid, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="over the limit of .* MB"):
        load()


def test_the_engine_takes_the_loader_and_scores_every_row(load, tmp_path):
    _, (_, _, (x, y)) = load()
    engine = LrSegEngine(0.1, 3, 3, tmp_path / "t.csv", TableLoader(), None, every_row=True)
    result = engine.train()
    W, b = (param.get_value() for param in engine.classifier.params)
    assert result.test_error == pytest.approx(np.mean((x @ W + b).argmax(axis=1) != y))
    assert 0 < result.test_error < 1


PIECES = [*',,,;\t "\n\n\n#', "1", "2", "2.5", "1,234", "a", "b", "NA", "id", "1/2/2020", "\r"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["{}", "x,y\n{}", "{}1,a"]))
def test_any_text_gives_finite_inputs_or_a_message(tmp_path, pieces, frame):
    (tmp_path / "t.csv").write_text(frame.format("".join(pieces)) + "\n1,a\n2,b" * 4)
    try:
        sets = TableLoader().load_data(tmp_path / "t.csv")
    except InputError as error:
        assert str(error).startswith(str(tmp_path))
    else:
        assert all(np.isfinite(x.get_value()).all() for x, _ in sets)


FEATURES = [Standardised("Body mass", 10, 2), Dummies("town", ["Oslo", "Rome"])]
SCHEMA = TableSchema(["id", "Body mass", "y", "town"], True, "y", ["a", "b"], FEATURES, None, False)


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("Body mass,town\n13,Rome\n", {}),
        ("TOWN;extra;body_mass\nrome;x;13,0\n", {}),
        ("New rows\nid,Body mass,y,town\n7,13,,Rome\n", {}),
        ("town,Body mass,y\nRome,13,\n", {}),
        ('"Body mass" "town"\n"1" 13 "Rome"\n', {}),
        ("7,13,?,Rome\n", {"header": False}),
        ("7,13,Rome\n", {"header": False}),
    ],
)
def test_new_rows_are_matched_by_name(tmp_path, content, flags):
    (tmp_path / "new.csv").write_text(content)
    inputs, _ = SCHEMA.read_inputs(tmp_path / "new.csv", TableSettings(**flags))
    assert inputs.tolist() == [[1.5, 0, 1]]


def test_new_rows_of_a_single_column_with_decimal_commas(tmp_path):
    (tmp_path / "new.csv").write_text("Body mass\n10,5\n12,5\n")
    schema = dataclasses.replace(SCHEMA, features=FEATURES[:1])
    assert schema.read_inputs(tmp_path / "new.csv", TableSettings())[0].tolist() == [[0.25], [1.25]]


@pytest.mark.parametrize("decimal", ".,")
def test_a_model_remembers_that_its_points_grouped_thousands(load, tmp_path, decimal):
    loader, _ = load({"decimal": decimal}, x=["1.000", "3.000"] * (N // 2))
    TableModel(loader.schema, np.zeros((1, 2)), np.zeros(2)).save(tmp_path / "model.json")
    schema, new = TableModel.load(tmp_path / "model.json").schema, tmp_path / "new.csv"
    new.write_text("x\n1.250\n")
    if decimal == ",":
        with pytest.raises(InputError, match="Line 2, .*--decimal"):
            schema.read_inputs(new, TableSettings())
    inputs, _ = schema.read_inputs(new, TableSettings(decimal="," if decimal == "," else None))
    (x,) = schema.features
    assert_allclose(inputs * x.deviation + x.mean, 1250 if decimal == "," else 1.25)


def test_no_new_row_is_dropped_for_its_missing_cells(tmp_path):
    (tmp_path / "new.csv").write_text("town,Body mass\nOslo,\n,8\nRome,\nLima,\n")
    inputs, notes = SCHEMA.read_inputs(tmp_path / "new.csv", TableSettings())
    assert inputs.tolist() == [[0, 1, 0], [-1, 0, 0], [0, 0, 1], [0, 0, 0]] and len(notes) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,town\n1,Rome\n", "needs the column Body mass"),
        ("Body mass,town,town\n1,Rome,Oslo\n", "needs the column town"),
        ("13,Rome\n14,Rome\n", "no header.*--no-header"),
        ("Body mass,town\nheavy,Rome\n", "Line 2, column 'Body mass': 'heavy'"),
        ("Body mass,town\n13%,Rome\n", "Line 2, .* had no unit"),
    ],
)
def test_new_rows_that_do_not_fit(tmp_path, content, message):
    (tmp_path / "new.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        SCHEMA.read_inputs(tmp_path / "new.csv", TableSettings())


def test_a_saved_model_gives_the_softmax_of_its_weights(tmp_path):
    path, W, b = tmp_path / "model.json", np.arange(6.0).reshape(3, 2) ** 2 / 9, np.array([1.0, 0])
    TableModel(SCHEMA, W, b).save(path)
    model, x = TableModel.load(path), np.array([[1.5, 0, 1]])
    assert model.schema == SCHEMA
    assert_allclose(model.probabilities(x), np.exp(x @ W + b) / np.exp(x @ W + b).sum())

    whole = json.loads(path.read_text())
    for damaged in ["{", "[]", json.dumps(whole | {"b": [0]}), json.dumps(whole | {"version": 2})]:
        path.write_text(damaged)
        with pytest.raises(InputError, match="not a whole model"):
            TableModel.load(path)


def test_class_names_stay_text_in_the_predictions(tmp_path):
    save_predictions(np.eye(4), ["=1+1", "-1", 'a,"b"', "é"], tmp_path / "p.csv")
    rows = list(csv.reader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))
    assert [row[1] for row in rows] == ["label", "'=1+1", "-1", 'a,"b"', "é"]
    assert_array_equal(np.array([row[2:] for row in rows[1:]], float), np.eye(4))
