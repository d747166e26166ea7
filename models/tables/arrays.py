"""Read a table whose columns are known, for the examples that come with their data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..files import InputError
from ..support.command_line import examples_extra
from .settings import TableError, TableSettings

with examples_extra():
    from .column import Array, Column
    from .layout import naming, read_table


def read_arrays(path: Path, features: Sequence[str], label: str) -> tuple[Array, Array]:
    """The numbers of `features`, and the labels, 0 or 1. Columns go by name, or by number."""
    try:
        with naming(path):
            table = read_table(path, TableSettings(), expected=[*features, label])
            columns = [Column(table, table.find(name)) for name in [*features, label]]
            *x, y = [column.numbers() for column in columns]
            for column in columns:
                if column.is_blank.any():
                    line, _ = column.first_cell(column.is_blank)
                    raise TableError(f"Line {line}, {column}: the number is missing.")
            if len(y) < 2 or not np.isin(y, (0, 1)).all():
                raise TableError(f"The label, {columns[-1]}, must be 0 or 1, in at least two rows.")
    except TableError as error:  # its advice is about flags that only classify_table has
        raise InputError(error.cause) from None
    for note in table.notes:
        if note.startswith("Skipped"):
            print(f"{path}: {note}")
    return np.column_stack(x), y.astype("int64")
