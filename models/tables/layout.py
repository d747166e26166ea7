"""Turn a grid into a table: named columns, and only the rows that hold data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .cells import fold, is_date, is_number, name_key, tidy
from .grid import SAMPLE_ROWS, Grid, read_grid, usual_width
from .header import find_start, has_row_names
from .settings import TableError, TableSettings, counted, listed, shown

TOTAL = re.compile(r"(grand )?(totals?|sum):?")


@dataclass
class Table:
    """The rows of data in a file, with what was learnt while reading it."""

    cells: pd.DataFrame  # text, by line in the file and by column name
    has_header: bool
    separator: str
    settings: TableSettings
    notes: list[str]  # what the report should tell the user
    expects_decimal_commas: bool = False  # True if the model's training table had them

    @property
    def names(self) -> list[str]:
        """The names of the columns, in the file's order."""
        return list(self.cells.columns)

    def matches(self, wanted: str) -> list[str]:
        """The columns with exactly this name or, if there are none, with a similar spelling."""
        for spelling in (str, fold, name_key):
            if found := [name for name in self.names if spelling(name) == spelling(wanted)]:
                return found
        return []

    def find(self, wanted: str) -> str:
        """The name of the column that a user gave by name, or by number from 1."""
        found = self.matches(wanted)
        if not found and wanted.strip().isdecimal() and 1 <= int(wanted) <= len(self.names):
            return self.names[int(wanted) - 1]
        if len(found) > 1:
            raise TableError(f"{wanted!r} could be any of the columns {listed(found)}.")
        if not found and self.has_header:
            raise TableError(f"There is no column {wanted!r}. There are: {listed(self.names, 30)}.")
        if not found:
            raise TableError(
                f"There is no column {wanted!r}: the table has no header, so its columns have the "
                f"numbers 1 to {len(self.names)}.",
                "If its first row does name them, pass --header.",
            )
        return found[0]


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put the file's name in front of the message of any `TableError` from the block."""
    try:
        yield
    except TableError as error:
        error.args, error.cause = (f"{path}: {error}",), f"{path}: {error.cause}"
        raise


def read_table(
    path: str | Path,
    settings: TableSettings,
    expected: Collection[str] = (),
    lone_name: str | None = None,
) -> Table:
    """Read the file at `path`, once.

    `expected` are names that the header should have, and help to find it. `lone_name` is a column
    that may be the only one.
    """
    grid = read_grid(Path(path).expanduser(), settings, lone_name)
    is_remark = grid.cells[0].str.startswith("#") & (grid.cells[0] != "#N/A")
    sample = grid.widths[: 2 * SAMPLE_ROWS]
    width = usual_width(list(sample[~is_remark[: 2 * SAMPLE_ROWS]]) or list(sample))
    header_line, start = find_start(grid, width, settings.header, expected)

    header = None if header_line is None else list(grid.cells.loc[header_line])
    _note(grid, grid.cells.index[grid.cells.index < (header_line or start)], "above the table")
    rows = _data_rows(grid, start, width, header, is_remark)
    if rows.empty:
        raise TableError("The table has no rows of data.")

    # Separators at the ends of the lines make no columns.
    is_used = (rows[grid.widths[rows.index] == width] != "").any()
    extent = max((k + 1 for k in rows if is_used[k] or (header and header[k])), default=width)
    _check_widths(grid, rows, extent, width)
    if header_line is None or header is None:
        grid.notes.append("There is no header, so the columns go by their numbers.")
        names = [""] * extent
    else:
        names = header[:extent]
        names[0] = re.sub(r"^#\s*(?=[^\W\d])", "", names[0])
        if has_row_names(grid, rows, header_line, extent, width, settings.row_names):
            grid.notes.append("Left out the row names: the header has no name for the first cells.")
            rows = rows.iloc[:, 1:]
            names = names if names[-1] else names[:-1]
    return Table(
        _named(rows, names, grid.notes), header is not None, grid.separator, settings, grid.notes
    )


def _data_rows(
    grid: Grid, start: int, width: int, header: list[str] | None, is_remark: pd.Series
) -> pd.DataFrame:
    rows = grid.cells.loc[start:]
    is_odd = (grid.widths.loc[start:] != width) | ((rows != "").sum(axis=1) == 1) & (width > 1)
    remarks = is_remark.loc[start:] & (is_odd | rows[0].str.startswith("# "))
    repeats = (rows == header).all(axis=1) if header and width > 1 else remarks & False
    _note(grid, rows.index[remarks], "as comments")
    _note(grid, rows.index[repeats], "where the header comes again")
    rows = rows[~remarks & ~repeats]

    end = len(rows)
    while end > 1 and _is_footer(rows, end - 1, grid.widths[rows.index[end - 1]] == width):
        end -= 1
    _note(grid, rows.index[end:], "below the table")
    return rows.iloc[:end]


def _is_footer(rows: pd.DataFrame, position: int, fits: bool) -> bool:
    """Whether the row is a total or a remark below the table. `fits`: it has the usual width.

    Either kind starts with a text that occurs nowhere else in its column.
    """
    row = list(rows.iloc[position])
    k, first = next((k, cell) for k, cell in enumerate(row) if cell)
    if is_number(first) or is_date(first) or (rows[k] == first).sum() > 1:
        return False
    if TOTAL.fullmatch(fold(first)):
        return True
    if fits:  # a spreadsheet has padded the remark, or else this is data with cells missing
        is_alone = row.count("") == len(row) - 1 > 0
        return is_alone and (":" in first or len(first.split()) > 2 or _follows_gap(rows, position))
    is_prose = ":" in first or " " in first or not any(map(is_number, row))
    return is_prose and sum(map(is_number, row)) <= 1


def _follows_gap(rows: pd.DataFrame, position: int) -> bool:
    """Whether the only blank line among the rows is just above this one."""
    steps = np.diff(rows.index[: position + 1])
    return bool(steps[-1] > 1 and (steps[:-1] == 1).all())


def _check_widths(grid: Grid, rows: pd.DataFrame, extent: int, width: int) -> None:
    """Refuse a row with too few or too many cells: we cannot tell which column each belongs to."""
    widths = grid.widths[rows.index]
    wrong = rows.index[(widths < extent) | (rows.iloc[:, extent:] != "").any(axis=1)]
    if len(wrong):
        line = wrong[0]
        hint = "A cell with a separator in it needs quotes. " if widths[line] > width else ""
        raise TableError(
            f"Line {line} has {counted(widths[line], 'cell')}, but most rows have {width}."
            + (f" Other such lines: {listed(wrong[1:])}." if len(wrong) > 1 else ""),
            f"{hint}Correct it, or pass --skip {line}.",
        )


def _named(rows: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Give each column a unique name. Drop any column that has no name and is mostly empty."""
    rows = rows.iloc[:, : len(names)].set_axis(range(len(names)), axis=1)
    has_header = any(names)
    if has_header:
        share = (rows != "").mean()
        margins = [k for k, name in enumerate(names) if not name and share[k] < 0.5]
        if remarks := [k + 1 for k in margins if share[k]]:
            notes.append(f"Left out column {listed(remarks)}: no name, and mostly empty.")
        rows = rows.drop(columns=margins)

    names = [
        tidy(names[k]).strip("'") or ("Unnamed: 0" if has_header and not k else f"column {k + 1}")
        for k in rows
    ]
    total, seen = Counter(names), Counter[str]()
    for k, name in enumerate(names):
        while total[name] > 1 and names[k] in total:
            seen[name] += 1
            names[k] = f"{name} ({seen[name]})"
    if seen:
        notes.append(f"Numbered the columns that share a name: {listed(seen)}.")
    return rows.set_axis(names, axis=1)


def _note(grid: Grid, lines: pd.Index, where: str) -> None:
    if len(lines):
        text = shown(" ".join(filter(None, grid.cells.loc[lines[0]])))
        grid.notes.append(f"Skipped line {listed(lines)} {where}: {text}")
