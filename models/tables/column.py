"""Read one column of a table as numbers, or as categories. Each distinct text is read once."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import (
    CURRENCIES,
    MISSING,
    MISSING_NUMBER,
    Number,
    fold,
    is_date,
    is_number,
    read_number,
    tidy,
)
from .grid import SAMPLE_ROWS
from .layout import Table
from .settings import TableError, listed, shown

Array = NDArray[Any]
LARGEST = 1e30  # squares of larger numbers, summed, could overflow


class Column:
    """The distinct texts of a column, what each can mean, and the values of its rows."""

    def __init__(self, table: Table, name: str, unit: str = "") -> None:
        """`unit` is the one that the numbers are expected to have."""
        self.table, self.name, self.expected_unit = table, name, unit
        self.codes, texts = pd.factorize(table.cells[name])  # row i holds texts[codes[i]]
        self.texts: list[str] = texts.tolist()
        self.counts = np.bincount(self.codes)
        self.readings = [read_number(text) for text in self.texts]
        self.with_point = np.array([number.with_point for number in self.readings])
        self.with_comma = np.array([number.with_comma for number in self.readings])

    def __str__(self) -> str:
        return (
            self.name if re.fullmatch(r"column \d+", self.name) else f"column {shown(self.name)!r}"
        )

    @property
    def flag_name(self) -> str:
        """How to give this column on a command line."""
        is_simple = re.fullmatch(r"[^\W\d]\w*", self.name)
        return self.name if is_simple else str(self.table.names.index(self.name) + 1)

    def first_cell(self, among: Array) -> tuple[int, str]:
        """The line and the text of the first cell whose text is marked True in `among`."""
        row = int(np.argmax(among[self.codes]))
        return self.table.cells.index[row], shown(self.texts[self.codes[row]])

    # What the texts are. Each array has one entry per distinct text.

    @cached_property
    def unit(self) -> str:
        """A sign such as % or $, or a word such as kg that nearly all the numbers carry."""
        units = Counter(number.unit for number in self.readings)
        if self.expected_unit and self.expected_unit in units:
            return self.expected_unit
        n_numbers = np.count_nonzero(self._has_digits)
        for unit, n in units.most_common():
            is_common = n > 5 and n >= 0.9 * n_numbers
            if unit in CURRENCIES or (unit == "%" and 2 * n > n_numbers) or (unit and is_common):
                return unit
        return ""

    @cached_property
    def _has_digits(self) -> Array:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @cached_property
    def is_blank(self) -> Array:
        """For each text, whether it would count as missing in a column of numbers."""
        flagged = set(map(fold, self.table.settings.missing or ()))
        blank = np.zeros(len(self.texts), bool)
        for k in range(len(blank)) if flagged else np.flatnonzero(~self._has_digits):
            blank[k] = (text := fold(self.texts[k])) in MISSING_NUMBER or text in flagged
        for word in flagged:  # -999 also covers -999.0
            blank |= self.with_point == read_number(word).with_point
        return blank

    @cached_property
    def is_number(self) -> Array:
        """For each text, whether it is a number with the column's unit."""
        units = {self.unit, ""} if self.unit in CURRENCIES else {self.unit}
        has_unit = np.array([number.unit in units for number in self.readings])
        return self._has_digits & has_unit & ~self.is_blank

    @property
    def is_word(self) -> Array:
        """For each text, whether it is neither a number nor missing."""
        return ~self.is_number & ~self.is_blank

    def holds_dates(self) -> bool:
        """Whether most of its texts are dates or times."""
        words = np.flatnonzero(self.is_word)
        sample = [is_date(self.texts[k]) for k in words[:SAMPLE_ROWS]]
        return len(words) > self.is_number.sum() and 2 * sum(sample) > len(sample)

    def holds_numbers(self) -> bool:
        """Whether this is a column of numbers, so that any word in it would be a mistake."""
        numbers, words = self.counts[self.is_number], self.counts[self.is_word]
        if not len(words):
            return len(numbers) > 0
        if len(numbers) <= 10 and words.min() > 1 and self.has_whole_numbers():
            return False  # grades such as 0, 1, 2, 3+
        if len(words) > 5 and words.sum() > 0.1 * self.counts.sum():
            return False  # codes such as 1601, PC 17599
        return bool(numbers.sum() >= words.sum() or len(numbers) > 10)

    def has_whole_numbers(self) -> bool:
        """Whether no number has a digit other than 0 after a point or a comma."""
        return not any(
            re.search(r"[.,]\d*[1-9]", self.texts[k]) for k in np.flatnonzero(self.is_number)
        )

    def has_decimal_commas(self) -> bool:
        """Whether a number is read with a decimal comma, or with a point that groups thousands."""
        return bool((self._values != self.with_point)[self.is_number].any())

    # The column's values, one for each row.

    def numbers(self, advice: str = "") -> Array:
        """The number in each row, or NaN if it is missing. A word raises a `TableError`."""
        if self.is_word.any():
            line, text = self.first_cell(self.is_word)
            more = self.counts[self.is_word].sum() - 1
            kind = f"a number with the unit {shown(self.unit)}" if self.unit else "a number"
            raise TableError(
                f"Line {line}, {self}: {text!r} is not {kind}, unlike other cells there."
                + (f" Nor are {more:,} more." if more else ""),
                f"Correct it, or pass --missing {text!r} or --skip {line}. {advice}",
            )
        values = np.where(self.is_number, self._values, np.nan)
        if (abs(values) > LARGEST).any():
            line, text = self.first_cell(abs(values) > LARGEST)
            raise TableError(f"Line {line}, {self}: {text} is beyond the limit of {LARGEST:g}.")
        return values[self.codes]

    @cached_property
    def _values(self) -> Array:
        point, comma = self.with_point, self.with_comma
        unclear = (point != comma) & ~np.isnan(point) & ~np.isnan(comma) & self.is_number
        if unclear.any() and self._decimal_mark(unclear) == ",":
            return np.where(np.isnan(comma), point, comma)
        return np.where(np.isnan(point), comma, point)

    def _decimal_mark(self, unclear: Array) -> str:
        """Decide whether the decimal mark is "." or ",", for unclear numbers such as 1,500.

        Other numbers of the column may show which it is, or else numbers elsewhere in the table.
        """
        if self.table.settings.decimal:
            return self.table.settings.decimal
        line, text = self.first_cell(unclear)
        marks = _marks(self.readings[k] for k in np.flatnonzero(self.is_number))
        if not marks:
            top = pd.unique(self.table.cells.head(SAMPLE_ROWS).to_numpy().ravel())
            marks = _marks(read_number(cell) for cell in top if is_number(cell))
        has_commas = any("," in self.texts[k] for k in np.flatnonzero(unclear))
        separator = self.table.separator
        if not marks and separator == ";":  # such files usually have decimal commas
            marks = {","} if has_commas and (unclear == self.is_number).all() else set()
        elif not has_commas and separator == "," and "." in marks:
            marks = {"."}
        elif not has_commas and not marks and not self.table.expects_decimal_commas:
            marks = {"."}  # nothing suggests decimal commas
        if len(marks) != 1:
            raise TableError(
                f"Line {line}, {self}: the mark in {text!r} could set off decimals or thousands.",
                "Say which mark sets off decimals: --decimal point or --decimal comma.",
            )
        mark = marks.pop()
        if has_commas or mark == ",":
            value = read_number(text)[".,".index(mark)]
            self.table.notes.append(f"Read {text} in {self} as {value}, and so on.")
        return mark

    def categories(self) -> Array:
        """Each row's category, in the spelling that is most common. A missing one is ""."""
        settings = self.table.settings
        missing = MISSING if settings.missing is None else {"", *map(fold, settings.missing)}
        is_missing = (
            self.is_blank if self.holds_numbers() else [fold(t) in missing for t in self.texts]
        )
        given = {
            text.casefold() for text, gap in zip(self.texts, is_missing, strict=True) if not gap
        }
        # If the categories differ only in case, like the genotypes AA, Aa and aa, keep them apart.
        is_all_case = len(given) == 1 and len(min(given)) <= 2
        spellings: dict[str, Counter[str]] = {}
        keys = []
        for k, text in enumerate(self.texts):
            name = "" if is_missing[k] else tidy(text)
            if (
                name
                and self._has_digits[k]
                and not self.readings[k].unit
                and re.search("[.,]", name)
            ):
                name = f"{self._values[k]:.15g}"  # 1.0 and 1,00 are the category 1
            keys.append(category_key(name, settings.keep_case or is_all_case))
            spellings.setdefault(keys[-1], Counter())[name] += self.counts[k]

        names = {key: max(sorted(found), key=found.__getitem__) for key, found in spellings.items()}
        if merged := [" = ".join(sorted(found)) for found in spellings.values() if len(found) > 1]:
            self.table.notes.append(
                f"Merged spellings in {self}: {listed(merged, 3)}. --keep-case keeps cases apart."
            )
        return np.array([names[key] for key in keys], dtype=object)[self.codes]


def category_key(name: str, keep_case: bool) -> str:
    """A key that is the same for two spellings of one category, such as Yes and yes."""
    if re.fullmatch(r"[-+]?\d{1,18}", name):
        return str(int(name))
    name = name.rstrip(".") or name  # "yes." is "yes"
    return name if keep_case else name.casefold()


def in_order(categories: Iterable[str]) -> list[str]:
    """The distinct categories, sorted: first numbers by size, and then words alphabetically."""

    def place(name: str) -> tuple[float, str, str]:
        size = read_number(name).with_point
        return np.inf if np.isnan(size) else size, name.casefold(), name

    return sorted(set(categories), key=place)


def _marks(numbers: Iterable[Number]) -> set[str]:
    """The decimal marks of those numbers that can be read in one way only."""
    ways = {(math.isnan(point), math.isnan(comma)) for point, comma, _ in numbers}
    return {mark for mark, way in [(".", (False, True)), (",", (True, False))] if way in ways}
