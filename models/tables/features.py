"""How a column becomes inputs of the model. All of it is learnt from the training rows alone."""

from dataclasses import dataclass

import numpy as np

from .column import Array, Column, category_key, in_order
from .settings import MOST_CELLS, TableError, counted, listed, shown


@dataclass
class Standardised:
    """One input: the number's distance from the mean, in standard deviations."""

    name: str
    mean: float
    deviation: float
    unit: str = ""

    @property
    def n_inputs(self) -> int:
        """How many inputs of the model it fills."""
        return 1

    def encode(self, column: Column, values: Array) -> Array:
        """A matrix of one column, in which a missing number is 0, the training mean."""
        units = {self.unit, column.unit}
        if column.is_number.any() and len(units) > 1 and ("%" in units or "" not in units):
            line, text = column.first_cell(column.is_number)
            had = f"the unit {shown(self.unit)}" if self.unit else "no unit"
            raise TableError(
                f"Line {line}, {column}: {text!r} differs from training, which had {had}."
            )
        is_missing = np.isnan(values)
        if is_missing.any():
            column.table.notes.append(
                f"Filled {_cells(column, is_missing)} with the training mean, {self.mean:.4g}."
            )
        scaled = np.where(is_missing, 0, (values - self.mean) / self.deviation)
        return scaled.clip(-1e15, 1e15)[:, None]  # clipping this far out changes no label


@dataclass
class Dummies:
    """One input for each category, which is 1 in the rows of that category. "" means missing."""

    name: str
    categories: list[str]

    @property
    def n_inputs(self) -> int:
        """How many inputs of the model it fills."""
        return len(self.categories)

    def encode(self, column: Column, values: Array) -> Array:
        """A matrix with a column for each category. A new category has no 1 in its row."""
        places = positions(values, self.categories, column.table.settings.keep_case)
        is_known, is_missing = places >= 0, values == ""
        notes = column.table.notes
        if is_missing.any():
            effect = (
                "a category of their own" if "" in self.categories else "none of the categories"
            )
            notes.append(f"Counted {_cells(column, is_missing)} as {effect}.")
        if (is_new := ~is_known & ~is_missing).any():
            lines = column.table.cells.index[is_new]
            notes.append(
                f"No training row has {listed(in_order(values[is_new]))} in {column}, so that "
                f"counts as none of the categories: line {listed(lines)}."
            )
        return places[:, None] == np.arange(len(self.categories))


Feature = Standardised | Dummies


def fit(column: Column, training: Array) -> Feature | None:
    """The feature for a column with these values in the training rows, if they vary."""
    if training.dtype == object:
        categories = in_order(training)
        return Dummies(column.name, categories) if len(categories) > 1 else None
    known = training[~np.isnan(training)]
    if not len(known) or not np.ptp(known) or not known.std():
        return None
    return Standardised(column.name, float(known.mean()), float(known.std()), column.unit)


def check_size(n_rows: int, features: list[Feature]) -> None:
    """Refuse inputs that would have too many cells, before they are built."""
    width = sum(feature.n_inputs for feature in features)
    if n_rows * width > MOST_CELLS:
        widest = max(features, key=lambda feature: feature.n_inputs)
        raise TableError(
            f"{n_rows:,} rows of {width:,} or more inputs are over the limit of {MOST_CELLS:,} "
            f"cells. The column {shown(widest.name)!r} makes {widest.n_inputs:,} of the inputs.",
            "Use fewer rows, or train with --ignore for such columns.",
        )


def positions(values: Array, categories: list[str], keep_case: bool) -> Array:
    """Where each value stands in `categories`, or -1."""
    places = {category_key(name, keep_case): k for k, name in enumerate(categories)}
    found = {value: places.get(category_key(value, keep_case), -1) for value in set(values)}
    found |= {name: k for k, name in enumerate(categories)}  # an exact spelling wins
    return np.array([found[value] for value in values], dtype="int64")


def _cells(column: Column, is_missing: Array) -> str:
    lines = column.table.cells.index[is_missing]
    return f"{counted(len(lines), 'missing cell')} in {column} (line {listed(lines, 3)})"
