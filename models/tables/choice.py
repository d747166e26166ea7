"""Choose the label and the features, and tell the user why any other column is left out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .cells import name_words, names_an_id
from .column import Array, Column, in_order
from .layout import Table
from .settings import MOST_CATEGORIES, TableError, counted, listed, shown

DATE_WORDS = {"date", "datetime", "timestamp", "created", "updated"}
TIME_WORDS = DATE_WORDS | {"time", "ts", "epoch"}
STORED_DATES = {  # the numbers that stand for 1990 and for 2040
    "Excel's dates": (32_874, 51_136),
    "Unix times": (631_152_000, 2_208_988_800),
    "Unix times in milliseconds": (631_152_000_000, 2_208_988_800_000),
}


def read_labels(table: Table) -> tuple[str, Array]:
    """The name of the label's column, and each row's class. Drops the rows that have no class."""
    wanted = table.settings.label
    column = Column(table, table.names[-1] if wanted is None else table.find(wanted))
    another = "Name the column to predict with --label."
    is_vouched_for = column.name in find_all(table, table.settings.categorical)
    if len(column.texts) > 5 * MOST_CATEGORIES:  # too many, however their spellings merge
        raise _too_many(column, len(column.texts), another)

    labels = column.categories()
    has_label = labels != ""
    classes = in_order(labels[has_label])
    if len(classes) < 2:
        holds = f"only the class {shown(classes[0])!r}" if classes else "no class"
        raise TableError(f"The label, {column}, has {holds}. It needs at least two.", another)
    is_continuous = len(classes) > 20 and column.holds_numbers() and not column.has_whole_numbers()
    if not is_vouched_for and (is_continuous or len(classes) > max(3, has_label.sum() / 2)):
        raise TableError(
            f"The label, {column}, has {len(classes):,} different values in {len(labels):,} rows, "
            "so it looks like a measurement or an id, and not like a class.",
            f"{another} If these are classes, pass --categorical {column.flag_name}.",
        )
    if len(classes) > MOST_CATEGORIES:
        raise _too_many(column, len(classes), another)
    if not is_vouched_for and column.holds_numbers():
        column.numbers(f"If it is a class, pass --categorical {column.flag_name}.")

    if not has_label.all():
        lines, texts = table.cells.index[~has_label], set(table.cells[column.name][~has_label])
        words = listed(sorted(texts - {""}))
        table.notes.append(
            f"Left out {counted(len(lines), 'row')} with no label: line {listed(lines)}."
            + (f" If {words} is a class, pass --missing ''." if words else "")
        )
        table.cells = table.cells[has_label]
    return column.name, labels[has_label]


def choose_features(table: Table, label: str) -> Iterator[tuple[Column, bool]]:
    """Each column to learn from, and whether it holds categories."""
    settings = table.settings
    chosen, ignored = find_all(table, settings.features), find_all(table, settings.ignore)
    categorical = find_all(table, settings.categorical)
    numeric = find_all(table, settings.numeric)
    if both := [name for name in numeric if name in categorical]:
        raise TableError(f"{listed(both)} cannot be both --numeric and --categorical.")
    if label in chosen or label in numeric:
        raise TableError(f"{shown(label)!r} is the label, so it cannot be a feature too.")
    names = [name for name in chosen or table.names if name != label and name not in ignored]

    for name in names:
        column = Column(table, name)
        is_asked_for = name in chosen or name in categorical or name in numeric
        if not is_asked_for and (reason := _reason_to_leave_out(column, is_alone=len(names) == 1)):
            table.notes.append(f"Left out {column}: {reason}.")
        elif name in categorical or not (name in numeric or column.holds_numbers()):
            if len(column.texts) > MOST_CATEGORIES:
                raise _too_many(column, len(column.texts), f"Pass --ignore {column.flag_name}.")
            if name not in categorical and column.is_number.any():
                line, text = column.first_cell(column.is_word)
                table.notes.append(
                    f"Took {column} as categories, since it has words among its numbers: "
                    f"{text!r} in line {line}. If that marks a missing cell, pass --missing."
                )
            yield column, True
        else:
            if not is_asked_for:
                _question_stored_dates(column)
            yield column, False


def find_all(table: Table, wanted: Sequence[str]) -> list[str]:
    """The names of the columns that a flag lists, with spaces or commas between them."""
    words = [
        part for word in wanted for part in ([word] if table.matches(word) else word.split(","))
    ]
    return list(dict.fromkeys(table.find(word) for word in words if word.strip()))


def _reason_to_leave_out(column: Column, is_alone: bool) -> str | None:
    """Why the column is no use as a feature, or None if it is usable.

    A column such as an id tells the rows apart without describing them. A model could memorise the
    training rows by it, but would learn nothing about new rows.
    """
    n_cells, n_distinct = column.counts[~column.is_blank].sum(), (~column.is_blank).sum()
    if not n_cells:
        return "it is empty"
    if column.holds_dates():
        return "it holds dates or times"
    is_whole = column.has_whole_numbers()
    if names_an_id(column.name) and is_whole and n_distinct > max(2, 0.8 * n_cells):
        return "it looks like an id"
    if not column.holds_numbers():
        is_unique = n_distinct == n_cells > 3 or n_distinct > max(10, n_cells / 2)
        return "it holds names or free text, which seldom repeat" if is_unique else None

    values = column.with_point[column.is_number]  # in the order of the rows
    words = set(name_words(column.name))
    if words & TIME_WORDS and values.min() > (1e4 if "date" in words else 1e9):
        return "it holds dates or times"
    if (words & DATE_WORDS and _kind_of_stored_date(values)) or _spell_dates(values):
        return "it holds dates or times"
    if is_whole and n_distinct == n_cells > 5 and not is_alone:
        steps = np.diff(values)
        is_sorted = (steps > 0).all() or (steps < 0).all()
        if is_sorted and values.min() > 1e9 and len(values) > 10:
            return "it holds dates or times"
        is_a_run = np.ptp(values) == n_cells - 1 and (is_sorted or values.min() in (0, 1))
        if is_a_run or (is_sorted and n_cells >= 20 and np.median(abs(steps)) == 1):
            return "it seems to number the rows (name it in --features to use it)"
    return None


def _spell_dates(values: Array) -> bool:
    """Whether the digits of each number are a year, a month and a day, as in 20240131."""
    if len(values) <= 5 or not ((values > 1900_00_00) & (values < 2100_00_00)).all():
        return False
    digits = [f"{value:.15g}" for value in values]
    return bool(pd.to_datetime(digits, format="%Y%m%d", errors="coerce").notna().all())


def _kind_of_stored_date(values: Array) -> str | None:
    low, high = values.min(), values.max()
    return next(
        (kind for kind, span in STORED_DATES.items() if span[0] <= low < high < span[1]), None
    )


def _question_stored_dates(column: Column) -> None:
    """Tell the user about numbers that may be dates: 45292 is a salary, or Excel's 1 January 2024.

    If the numbers are also sorted, or the column's name suggests a time, stop and ask the user.
    """
    values = np.fmax(column.with_point, column.with_comma)[column.is_number]  # in the rows' order
    if len(values) <= 5 or not (kind := _kind_of_stored_date(values)):
        return
    line, text = column.first_cell(column.is_number)
    doubt = f"Line {line}, {column}: {text} and the other numbers could be quantities or {kind}."
    advice = f"Pass --ignore {column.flag_name} for dates, or else --numeric {column.flag_name}."
    steps = np.diff(values)
    if (steps >= 0).all() or (steps <= 0).all() or TIME_WORDS & set(name_words(column.name)):
        raise TableError(doubt, advice)
    column.table.notes.append(f"{doubt} Took them as quantities. {advice}")


def _too_many(column: Column, n: int, advice: str) -> TableError:
    return TableError(
        f"There are {n:,} different values in {column}. The limit is {MOST_CATEGORIES:,} "
        "categories in a column.",
        advice,
    )
