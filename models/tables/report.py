"""The report that classify_table prints."""

import pandas as pd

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
    classes = range(n_classes)
    return (
        pd.crosstab(true, predicted)
        .reindex(index=classes, columns=classes, fill_value=0)
        .to_numpy()
    )


def print_confusion(counts: Array, classes: list[str]) -> None:
    """Print the confusion matrix, if it fits on a screen."""
    if len(classes) > MOST_PRINTED_CLASSES:
        print("The confusion matrix is too large to print. It is in metrics.json.")
        return
    print("Confusion matrix (a row for each true class, a column for each predicted one):")
    names = [shown(name, 20) for name in classes]
    row_names = [name.rjust(max(map(len, names))) for name in names]
    print(pd.DataFrame(counts, row_names, names).to_string())
