"""The loader for a table of your own."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..seg_loader import DataSet, SegLoader
from .choice import choose_features, read_labels
from .column import Array, in_order
from .features import Feature, check_size, fit, positions
from .layout import Table, naming, read_table
from .model import TableSchema
from .settings import TableError, TableSettings, counted, listed, shown

FEWEST_ROWS = 5  # three to train on, one to validate and one to test


@dataclass
class TableLoader(SegLoader):
    """Loads a table. Afterwards `schema` describes its columns, and `notes` has the remarks."""

    settings: TableSettings = field(default_factory=TableSettings)
    seed: int = 0

    def load_data(self, dataset: Any = None) -> list[DataSet]:
        """`dataset` is the file. Its rows are shuffled, and split 60/20/20."""
        if not isinstance(dataset, str | Path):
            raise TableError(f"The data set must be a file's path, not {type(dataset).__name__}.")
        with naming(dataset):
            asked = [*filter(None, [self.settings.label]), *self.settings.features]
            table = read_table(dataset, self.settings, expected=asked)
            self.notes = table.notes
            if len(table.names) < 2:
                raise TableError(
                    "The table has one column. It needs a label and at least one feature.",
                    "If it has more, name what separates them with --separator.",
                )
            label, labels = read_labels(table)
            parts = self._split(len(labels))
            classes = in_order(labels)
            _check_classes(table, labels, labels[parts[0]], classes)
            features, x, decimal_commas = _encode(table, label, train_rows=parts[0])

        self.schema = TableSchema(
            columns=table.names,
            has_header=table.has_header,
            label=label,
            classes=classes,
            features=features,
            missing=None if self.settings.missing is None else list(self.settings.missing),
            keep_case=self.settings.keep_case,
            decimal_commas=decimal_commas,
        )
        y = positions(labels, classes, self.settings.keep_case)
        return [self.shared_dataset((x[rows], y[rows])) for rows in parts]

    def _split(self, n: int) -> list[Array]:
        if n < FEWEST_ROWS:
            raise TableError(
                f"The table has {counted(n, 'row')} with a label. A split into training, "
                f"validation and test rows needs at least {FEWEST_ROWS}."
            )
        order = np.random.RandomState(self.seed).permutation(n)
        return np.split(order, [n * 3 // 5, n * 4 // 5])


def _check_classes(table: Table, labels: Array, training: Array, classes: list[str]) -> None:
    trained = set(training)
    if len(trained) < 2:
        raise TableError(
            f"Every training row has the class {shown(training[0])!r}, as the others are so rare.",
            "Add rows of the other classes, or try another --seed.",
        )
    counts = Counter(labels)
    for name in [name for name in classes if counts[name] == 1][:3]:
        line = table.cells.index[labels == name][0]
        table.notes.append(f"Only line {line} has the class {shown(name)!r}. Is it mistyped?")
    if untrained := [name for name in classes if name not in trained]:
        table.notes.append(
            f"No training row has the class {listed(untrained)}, so it is not learnt."
        )


def _encode(table: Table, label: str, train_rows: Array) -> tuple[list[Feature], Array, bool]:
    """The features, the inputs of all rows, and whether any feature has decimal commas."""
    features: list[Feature] = []
    blocks, decimal_commas = [], False
    for column, is_categorical in choose_features(table, label):
        name = column.flag_name
        advice = f"For the whole column, pass --categorical {name} or --ignore {name}."
        values = column.categories() if is_categorical else column.numbers(advice)
        feature = fit(column, values[train_rows])
        if feature is None:
            table.notes.append(f"Left out {column}: it is constant in the training rows.")
            continue
        features.append(feature)
        decimal_commas |= not is_categorical and column.has_decimal_commas()
        check_size(len(values), features)
        blocks.append(feature.encode(column, values))
    if not features:
        raise TableError(
            " ".join(["No column is left to learn from.", *table.notes]),
            "--features uses a column even if it looks like an id.",
        )
    return features, np.hstack(blocks), decimal_commas
