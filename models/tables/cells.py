"""Read the text of one cell, which may be a missing value, a number, a date or a word."""

import math
import re
import unicodedata
from typing import NamedTuple

# In a column of text, "None" or "-" may be the name of a category. So the further words of
# MISSING_NUMBER count as missing only in a column of numbers.
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})
MISSING_NUMBER = MISSING | {"none", "nil", "missing", "n.a.", ".", "..", "...", "-", "--", "—"}
MISSING_NUMBER |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
CURRENCIES = frozenset("$€£¥₹")

_PLAIN = re.compile(r"-?(?:\d+|0\.\d+|\d+\.(?:\d{1,2}|\d{4,}))", re.ASCII)  # unambiguous
_NUMBER = re.compile(
    r"""(?P<sign>[-+]?) [ ]? (?P<currency>[$€£¥₹]?) [ ]? (?P<late_sign>-?)
        (?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.]?) (?P<exponent>(?:[eE][-+]?\d+)?)
        (?: (?P<last_sign>-) | [ ]? (?P<unit>[^\d\s.,:()+-]\D{0,7}) )?""",
    re.VERBOSE | re.ASCII,
)
_DIGITS = {  # by decimal mark: plain, or with the thousands grouped
    ".": re.compile(r"\d*\.?\d*|[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}(?:\.\d*)?"),
    ",": re.compile(r"\d*,?\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d*)?"),
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"""(?:[a-z]{{3,9}},?[ ])?
        (?: \d{{4}}([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2(?:\d{{4}}|\d\d) | \d{{8}}t\d{{4,6}}
          | \d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}} | {_MONTH}[ ]\d\d?(?:st|nd|rd|th)?,?[ ]\d{{2,4}}
          | \d\d?:\d\d
        )(?:[ ,t:z+-].*|[ap]m)?""",
    re.VERBOSE | re.IGNORECASE,
)
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019", "--'", "\u200b\u200e\u200f\ufeff")
LONGEST_NUMBER = 400  # characters


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN where it has none.

    For example, 1,500 is 1500 with a decimal point, and 1.5 with a decimal comma.
    """

    with_point: float = math.nan
    with_comma: float = math.nan
    unit: str = ""


NO_NUMBER = Number()


def tidy(text: str) -> str:
    """Give texts that look alike the same spelling, by unifying accents, spaces and dashes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return " ".join(text.split())


def fold(text: str) -> str:
    """The tidy text in lower case, for comparing two texts."""
    return tidy(text).casefold()


def read_number(text: str) -> Number:
    """Read a number with any sign, grouped digits, exponent and unit. `NO_NUMBER` if it is none."""
    if len(text) > LONGEST_NUMBER:
        return NO_NUMBER
    if _PLAIN.fullmatch(text):
        return Number(float(text), math.nan if "." in text else float(text))
    text = tidy(text).removeprefix("=").strip("'\"")  # how spreadsheets keep digits as text
    if text.startswith("(") and text.endswith(")"):  # accountants write -5 as (5)
        text = f"-{text[1:-1]}"
    match = _NUMBER.fullmatch(text)
    if not match or (match["currency"] and match["unit"]):
        return NO_NUMBER
    sign = "-" if "-" in (match["sign"], match["late_sign"], match["last_sign"]) else ""

    def value(mark: str) -> float:
        if not _DIGITS[mark].fullmatch(match["digits"]):
            return math.nan
        digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
        return float(sign + digits + match["exponent"])

    return Number(value("."), value(","), match["currency"] or match["unit"] or "")


def is_number(text: str) -> bool:
    """Whether the text is a number. A currency or a % sign is allowed, but no other unit."""
    point, comma, unit = read_number(text)
    return not (math.isnan(point) and math.isnan(comma)) and unit in {"", "%", *CURRENCIES}


def is_date(text: str) -> bool:
    """Whether the text is a date, a time of day, or both."""
    return bool(_DATE.fullmatch(tidy(text)))


def name_words(name: str) -> list[str]:
    """The words of a column's name, whether it is PassengerId, passenger_id or Passenger ID."""
    return re.findall(r"[^\W_]+|#", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def names_an_id(name: str) -> bool:
    """Whether a column's name is like those of ids, such as PassengerId or row."""
    words = name_words(name)
    alone = {"index", "idx", "key", "row", "rownames", "serial", "obs", "unnamed 0", "rowid"}
    last = {"id", "uuid", "guid", "no", "nr", "number", "#"}
    return bool(words) and (" ".join(words) in alone or words[-1] in last or words[0] == "id")


def name_key(name: str) -> str:
    """A key that is the same for "Humidity Ratio", "humidity_ratio" and "HumidityRatio"."""
    return re.sub(r"[ _.'-]", "", fold(name)) or name
