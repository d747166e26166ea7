"""The report that classify_table prints."""

import numpy as np

from .column import Array
from .features import Dummies
from .model import TableSchema
from .settings import listed, shown

MOST_PRINTED_CLASSES = 25


def print_notes(notes: list[str]) -> None:
    """Print each note once, in order."""
    for note in dict.fromkeys(notes):
        print(note)


def print_columns(schema: TableSchema) -> None:
    """Print the label and its classes, and then the features by kind."""
    print(f"Label: {shown(schema.label)}, with the classes {listed(schema.classes)}")
    dummies = [feature for feature in schema.features if isinstance(feature, Dummies)]
    numbers = [feature.name for feature in schema.features if not isinstance(feature, Dummies)]
    if numbers:
        print(f"Numbers: {listed(numbers, 25)}")
    for feature in dummies:
        names = listed(name or "(missing)" for name in feature.categories)
        print(f"Categories of {shown(feature.name)}: {names}")


def confusion_matrix(true: Array, predicted: Array, n_classes: int) -> Array:
    """Entry (i, j) counts the rows of class i that were labelled j."""
    counts = np.zeros((n_classes, n_classes), dtype="int64")
    np.add.at(counts, (true, predicted), 1)
    return counts


def print_confusion(counts: Array, classes: list[str]) -> None:
    """Print the confusion matrix, if it fits on a screen."""
    if len(classes) > MOST_PRINTED_CLASSES:
        print("The confusion matrix is too large to print. It is in metrics.json.")
        return
    print("Confusion matrix (a row for each true class, a column for each predicted one):")
    names = [shown(name, 20) for name in classes]
    rows = [
        ["", *names],
        *([name, *map(str, row)] for name, row in zip(names, counts, strict=True)),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)))
