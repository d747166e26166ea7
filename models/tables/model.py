"""A classifier with all that it needs to label a new table. It is saved as plain JSON."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

import minitheano as theano
import minitheano.tensor as T

from ..files import InputError, replace_file, save_json
from ..logistic_regression import LogisticRegression
from .cells import is_number, name_key
from .column import Array, Column
from .features import Dummies, Feature, Standardised, check_size
from .layout import Table, naming, read_table
from .settings import TableError, TableSettings, counted, listed

FORMAT, VERSION = "minitheano table model", 1


@dataclass
class TableSchema:
    """How the training table was read."""

    columns: list[str]  # all of them, in the file's order
    has_header: bool
    label: str
    classes: list[str]
    features: list[Feature]
    missing: list[str] | None
    keep_case: bool
    decimal_commas: bool = False  # then 1.250 in a new table may well be 1250

    def has_label(self, wanted: str) -> bool:
        """Whether `wanted` gives the label's column, by its name or its number."""
        return name_key(wanted) in (name_key(self.label), str(self.columns.index(self.label) + 1))

    def read_inputs(self, path: str | Path, settings: TableSettings) -> tuple[Array, list[str]]:
        """The inputs for each row of a new table, and the notes on reading it."""
        if settings.missing is None:
            settings = replace(settings, missing=self.missing)
        settings = replace(settings, keep_case=self.keep_case)
        is_lone = len(self.features) == 1 and settings.header is not False
        lone_name = self.features[0].name if is_lone else None
        with naming(path):
            table = read_table(path, settings, self.columns if self.has_header else (), lone_name)
            table.expects_decimal_commas = self.decimal_commas
            check_size(len(table.cells), self.features)
            names = self._match(table)
            blocks = []
            for feature in self.features:
                if isinstance(feature, Dummies):
                    column = Column(table, names[feature.name])
                    blocks.append(feature.encode(column, column.categories()))
                else:
                    column = Column(table, names[feature.name], feature.unit)
                    blocks.append(feature.encode(column, column.numbers()))
        return np.hstack(blocks), table.notes

    def _match(self, table: Table) -> dict[str, str]:
        """The new table's name for each feature."""
        needed = [feature.name for feature in self.features]
        if self.has_header and table.has_header:
            if absent := [name for name in needed if not table.matches(name)]:
                raise TableError(
                    f"The model needs the column {listed(absent)}, but the table has only: "
                    f"{listed(table.names, 30)}."
                )
            names = {name: table.find(name) for name in needed}
            if len(set(names.values())) < len(names):
                raise TableError(f"Spell the names of the columns exactly: {listed(needed, 30)}.")
            return names
        if self.has_header and table.settings.header is None:
            raise TableError(
                f"The table has no header, so its columns cannot be matched by name. The model "
                f"needs: {listed(needed, 30)}.",
                "Add a header, or pass --no-header if they are in the order of the training table.",
            )
        without_label = [name for name in self.columns if name != self.label]
        for order in (self.columns, without_label):
            if len(order) == len(table.names):
                table.notes.append("Matched the columns by their order in the training table.")
                return dict(zip(order, table.names, strict=True))
        raise TableError(
            f"The table has {counted(len(table.names), 'column')}. With no names, it needs "
            f"the {len(self.columns)} of the training table, or those without the label."
        )


@dataclass
class TableModel:
    """The weights of a `LogisticRegression`, and the schema that makes its inputs."""

    schema: TableSchema
    W: Array
    b: Array

    def probabilities(self, inputs: Array) -> Array:
        """softmax(inputs W + b): each row's probability of each class."""
        classifier = LogisticRegression(T.matrix("x"), *self.W.shape)
        floatX = theano.config.floatX
        classifier.W.set_value(self.W.astype(floatX))
        classifier.b.set_value(self.b.astype(floatX))
        return theano.function([classifier.input], classifier.p_y_given_x)(inputs.astype(floatX))

    def save(self, path: Path) -> None:
        """Write the schema and the weights as JSON, whole or not at all."""
        weights = {"W": self.W.tolist(), "b": self.b.tolist()}
        schema = asdict(self.schema)
        if not self.schema.decimal_commas:
            del schema["decimal_commas"]  # the key is optional
        save_json({"format": FORMAT, "version": VERSION, **schema, **weights}, path)

    @classmethod
    def load(cls, path: Path) -> "TableModel":
        """Read what `save` wrote, and check that the weights fit the columns."""
        try:
            saved = json.loads(path.read_bytes())
            if (saved.pop("format"), saved.pop("version")) != (FORMAT, VERSION):
                raise ValueError("another format, or a later version")
            W, b = np.array(saved.pop("W"), float), np.array(saved.pop("b"), float)
            features: list[Feature] = [
                Dummies(**feature) if "categories" in feature else Standardised(**feature)
                for feature in saved.pop("features")
            ]
            schema = TableSchema(**saved, features=features)
            shape = sum(feature.n_inputs for feature in features), len(schema.classes)
            if W.shape != shape or b.shape != shape[1:] or not np.isfinite(W + b).all():
                raise ValueError("the weights do not fit the columns")
        except FileNotFoundError:
            raise InputError(
                f"There is no model at {path}. Train one with --data FILE, or name it with --model."
            ) from None
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"{path} is not a whole model of classify_table ({error}). Train it again."
            ) from None
        return cls(schema, W, b)


def save_predictions(probabilities: Array, classes: list[str], path: Path) -> None:
    """A line for each row of data: its number, its label, and each class's probability."""
    rows = pd.RangeIndex(1, len(probabilities) + 1, name="row")
    frame = pd.DataFrame(probabilities, rows, [f"p({name})" for name in classes])
    labels = np.array([_inert(name) for name in classes], dtype=object)
    frame.insert(0, "label", labels[probabilities.argmax(axis=1)])
    content = frame.to_csv(float_format="%.8g", na_rep="nan", lineterminator="\n")
    replace_file(path, content.encode("utf-8" if content.isascii() else "utf-8-sig"))  # for Excel


def _inert(name: str) -> str:
    """Put an apostrophe before a text such as =A1, which a spreadsheet would run as a formula."""
    is_formula = len(name) > 1 and name[0] in "=+-@" and not is_number(name)
    return f"'{name}" if is_formula else name
