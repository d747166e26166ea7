"""A table as people save it gives what the clean one gives, or a message with the cause."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from models.files import InputError
from models.tables.cells import is_date
from models.tables.column import Column
from models.tables.layout import read_table
from models.tables.loader import TableLoader
from models.tables.settings import TableSettings

HEADER = ["size", "weight", "colour", "kind"]
RNG = np.random.RandomState(0)
SIZE, WEIGHT = RNG.randint(100, 999, 30) / 100, RNG.randint(-3000, 3000, 30)
COLOUR, KIND = RNG.randint(3, size=30), RNG.randint(2, size=30)
ROWS = [
    [f"{s:.2f}", str(w), ["blue", "green", "red"][c], ["cat", "dog"][k]]
    for s, w, c, k in zip(SIZE, WEIGHT, COLOUR, KIND, strict=True)
]
TABLE = [HEADER, *ROWS]
R_TABLE = [HEADER, *([str(n), *row] for n, row in enumerate(ROWS, 1))]


def text(rows, separator=",", cell=str):
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def comma(cell):
    return cell.replace(".", ",")


def quoted(cell):
    return f'"{cell}"'


def changed(line, column, cell, rows=TABLE):
    rows = [list(row) for row in rows]
    rows[line - 1][column] = cell
    return rows


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def assert_is_the_clean_table(path, **settings):
    numbers, order = np.column_stack([SIZE, WEIGHT]), np.random.RandomState(0).permutation(30)
    train = numbers[order[:18]]
    want = np.hstack([(numbers - train.mean(0)) / train.std(0), np.eye(3)[COLOUR]])
    sets = TableLoader(TableSettings(**settings)).load_data(path)
    for (x, y), rows in zip(sets, np.split(order, [18, 24]), strict=True):
        assert_allclose(x.get_value(), want[rows], atol=1e-12)
        assert_array_equal(y.eval(), KIND[rows])


@pytest.mark.parametrize("title", ["", "Pets\n", "Pet survey, spring 2024\n\n", "# by; us, 2\n"])
@pytest.mark.parametrize("rows", [TABLE, ROWS, R_TABLE], ids=["header", "none", "R"])
@pytest.mark.parametrize(
    ("separator", "cell"),
    [
        *[(separator, str) for separator in [",", ", ", " , ", ";", "\t", " ", " \t", "|"]],
        *[(separator, comma) for separator in [";", "\t", "  "]],
        *[(separator, quoted) for separator in [",", " , ", ";", "\t", " "]],
        (",", lambda cell: quoted(comma(cell))),
        (" ", "{:>9}".format),
    ],
)
def test_each_separator_with_each_header_and_title(saved, title, rows, separator, cell):
    assert_is_the_clean_table(saved(title + text(rows, separator, cell)))


FORMS = {
    "windows": text(TABLE).replace("\n", "\r\n"),
    "old mac": text(TABLE).replace("\n", "\r"),
    "doubled returns": text(TABLE).replace("\n", "\r\r\n"),
    "no last newline": text(TABLE).strip(),
    "utf-8 mark": text(TABLE, cell=quoted).encode("utf-8-sig"),
    "mark and no header": text(ROWS).encode("utf-8-sig"),
    "utf-16": text(TABLE, "\t").encode("utf-16"),
    "blank rows": "\n \n" + text(TABLE[:1]) + "\n,,,\n" + text(ROWS[:5]) + "\t\n" + text(ROWS[5:]),
    "padded title": "Pets,,,\nMade:,2024-01-02,,\n,,,\n" + text(TABLE),
    "padded title and no header": "Pets,,,\n" + text(ROWS),
    "a year and a date above": "2024,,,\nMade,on,2024-01-02,\n" + text(TABLE),
    "title as wide, with a year": "Pets of spring 2024\n" + text(TABLE, " "),
    "wide title": "a,title,with,very,many,commas\n" + text(TABLE),
    "title as wide, and a gap": "My very own pets\n\n" + text(TABLE, " "),
    "title as wide as R's header": "Our own pets\n" + text(TABLE, " "),
    "excel's hint": "sep=;\n" + text(TABLE, ";"),
    "numpy's header": "# " + text(TABLE, " "),
    "comments": text(TABLE[:9]) + "# checked, twice\n" + text(TABLE[9:]),
    "footer": text(TABLE) + "\nSource: our survey of 2024\n",
    "totals": text(TABLE) + "Total,1234,,\n",
    "joined files": text(TABLE[:9]) + "\ufeff" + text([HEADER, *TABLE[9:]]),
    "all lines end in a comma": text(TABLE).replace("\n", ",\n"),
    "rows end in a comma": text([HEADER]) + text(ROWS).replace("\n", ",\n"),
    "header ends in a comma": text([[*HEADER, ""]]) + text(ROWS),
    "one row ends in a comma": text(TABLE[:5]).strip() + ",\n" + text(TABLE[5:]),
    "R's lines end in a comma": text(R_TABLE).replace("\n", ",\n"),
    "R's file saved from excel": text([[*HEADER, ""], *R_TABLE[1:]]),
    "R's names are words": text([HEADER, *([f"pet{n}x", *r] for n, r in enumerate(ROWS))]),
    "margins": text(["", *row, "", ""] for row in TABLE),
    "a note in the margin": text(changed(4, 4, "check", [[*row, ""] for row in TABLE])),
    "pandas' index": text([["", *HEADER], *R_TABLE[1:]]),
    "pandas' names": text([["", "0", "1", "2", "3"], *R_TABLE[1:]]),
    "an id": text([["PetId", *HEADER], *([f"{n * 37 % 101}", *r] for n, r in enumerate(ROWS))]),
    "a counter": text([["pet", *HEADER], *R_TABLE[1:]]),
    "a counter and no header": text(R_TABLE[1:]),
    "dates": text([["seen", *HEADER], *([f"{n % 3 + 1}/2/24", *r] for n, r in enumerate(ROWS))]),
    "unix times": text(
        [["time", *HEADER], *([str(1700000000 + n % 7), *r] for n, r in enumerate(ROWS))]
    ),
    "free text": text(
        [["notes", *HEADER], *([f'"a, b;\n\n""{n}"""', *r] for n, r in enumerate(ROWS))]
    ),
    "a constant": text([["site", *HEADER], *(["7", *row] for row in ROWS)]),
    "two names alike": text([["size", "size", "colour", "kind"], *ROWS]),
    "other spellings": text(
        changed(3, 3, f" {ROWS[1][3].upper()}.", changed(9, 2, ROWS[7][2].title()))
    ),
    "thousands": text([HEADER, *([r[0], f'"{int(r[1]):,}"', *r[2:]] for r in ROWS)]),
    "german thousands": text(
        [HEADER, *([comma(r[0]), f"{int(r[1]):,}".replace(",", "."), *r[2:]] for r in ROWS)], ";"
    ),
    "units": text([HEADER, *([f"${r[0]}", f"{r[1]} g", *r[2:]] for r in ROWS)]),
    "a row with no label": text([*TABLE[:5], ["1.5", "2", "red", "NA"], *TABLE[5:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_that_people_save(saved, form):
    assert_is_the_clean_table(saved(FORMS[form]))


@pytest.mark.parametrize("label", ["kind", "KIND", " Kind ", "4"])
def test_the_label_in_another_case_or_by_number(saved, label):
    assert_is_the_clean_table(saved(text(TABLE)), label=label)


def plus(line, extra, rows=TABLE):
    return text(rows[: line - 1]) + extra + "\n" + text(rows[line - 1 :])


@pytest.mark.parametrize(
    ("content", "message", "settings"),
    [
        (plus(2, "cm,g,name,name"), "--skip 1 if .* --skip 2", {"skip": [range(2, 3)]}),
        (plus(1, "my,very,own,pets"), "--skip 1 if .* --skip 2", {"skip": [range(1, 2)]}),
        (plus(7, "1.5,red,cat"), "Line 7 has 3 cells.*--skip 7", {"skip": [range(7, 8)]}),
        (plus(7, "1,5,2,red,cat"), "Line 7 has 5 cells.*--skip 7", {"skip": [range(7, 8)]}),
        (plus(7, '1,2,"red,cat'), "Line 7 has a quote.*--skip 7", {"skip": [range(7, 8)]}),
        (plus(2, "big,2,red,cat"), "Line 2, column 'size': 'big'", {"skip": [range(2, 3)]}),
        (plus(9, "1,inf,red,cat"), "Line 9, column 'weight': 'inf'", {"skip": [range(9, 10)]}),
        (plus(9, "1,1e999,red,cat"), "Line 9, column 'weight'.*limit", {"skip": [range(9, 10)]}),
        (plus(9, "1,5%,red,cat"), "Line 9, column 'weight': '5%'", {"skip": [range(9, 10)]}),
        (text([["2020", "2021", "2022", "kind"], *ROWS]), "--header or", {"header": True}),
        (
            text(changed(1, 0, "größe")).encode("cp1252"),
            "Line 1 is not UTF-8.*--encoding cp1252",
            {"encoding": "cp1252"},
        ),
        (
            text([HEADER[:2], *ROWS]),
            "Line 1 has 2 cells, but the rows below it have 4",
            {"skip": [range(1, 2)]},
        ),
        (
            text([HEADER, *(["same", *row] for row in ROWS)]),
            "one name fewer.*--row-names",
            {"row_names": True},
        ),
    ],
)
def test_a_doubt_names_the_flag_that_settles_it(saved, content, message, settings):
    with pytest.raises(InputError, match=message):
        TableLoader().load_data(saved(content))
    assert_is_the_clean_table(saved(content), **settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (",,\n,,\n", "empty"),
        (text([HEADER]), "no rows of data"),
        (text(TABLE[:4]), "needs at least"),
        ("kind\n" + "a\nb\n" * 9, "one column"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\xa7\xff", "workbook"),
        ('[{"size": 1}]', "JSON"),
        (text(row[::-1] for row in TABLE) + "ca,red,1", "Line 32 has 3 cells"),
        (text([["1", "2", "3"], *([*row[:2], "0"] for row in ROWS)]), "--header or"),
        (text(changed(5, 2, "r\0d")), "Line 5 has a NUL"),
        (text(TABLE, cell=comma), "one name fewer.*decimal comma"),
        (text([HEADER, *([comma(r[0]), r[1] + ",5", *r[2:]] for r in ROWS)]), "Line 1 has 4 cells"),
        (text(TABLE).replace("dog", "cat"), "only the class 'cat'"),
        (text(row[::-1] for row in TABLE), "measurement.*--label"),
        (
            text(
                changed(
                    6,
                    3,
                    "yes",
                    [HEADER, *([*r[:3], str(k)] for r, k in zip(ROWS, KIND, strict=True))],
                )
            ),
            "Line 6, column 'kind': 'yes'",
        ),
        (
            text([["id", "kind"], *([str(n), r[3]] for n, r in enumerate(ROWS))]),
            "No column is left",
        ),
    ],
)
def test_a_table_that_cannot_be_learnt_from(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        TableLoader().load_data(saved(content))


@pytest.mark.parametrize(
    ("cells", "want"),
    [
        (["1,5", "2,250", "3"], [1.5, 2.25, 3]),
        (["1,500", "2,250"], [1.5, 2.25]),
        (["1.5", "2,250", "3"], [1.5, 2250, 3]),
        (["1.234,5", "2.250", "1 000,25", "1\u00a0000"], [1234.5, 2250, 1000.25, 1000]),
        (["1,234,567", "2,250", "12,34,567", "1'000.5"], [1234567, 2250, 1234567, 1000.5]),
        (["1.5", "2,5", ".5", "+3."], [1.5, 2.5, 0.5, 3]),
        (["\u22121", "(2)", "3-", "-$4", "１２", "'007"], [-1, -2, -3, -4, 12, 7]),
        (["1e3", "1,5E-02", "0"], [1000, 0.015, 0]),
        (["5%", "2.5 %", "NA", "?", "-", "#DIV/0!"], [5, 2.5, *[np.nan] * 4]),
    ],
)
def test_numbers_as_people_write_them(saved, cells, want):
    table = read_table(saved(text([["x", "y"], *([c, "a"] for c in cells)], ";")), TableSettings())
    assert_array_equal(Column(table, "x").numbers(), want)


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_could_set_off_thousands(saved, mark):
    path = saved(f"x;y\n950;a\n1{mark}250;b\n")
    with pytest.raises(InputError, match="Line 3, column 'x'.*--decimal"):
        Column(read_table(path, TableSettings()), "x").numbers()
    for decimal in ".,":
        numbers = Column(read_table(path, TableSettings(decimal=decimal)), "x").numbers()
        assert numbers.tolist() == [950, 1.25 if decimal == mark else 1250]


def test_commas_or_spaces(saved):
    path = saved("a 1,5 b\nb 2,5 a\n")
    with pytest.raises(InputError, match="--separator comma or --separator space"):
        read_table(path, TableSettings())
    assert read_table(path, TableSettings(separator=" ", header=False)).cells.shape == (2, 3)


@pytest.mark.parametrize("header", [[["sky", "wind", "play"]], []])
def test_a_table_of_words_alone(saved, header):
    rows = [["sun", "weak", "no"], ["rain", "weak", "yes"], ["sun", "strong", "yes"]] * 3
    assert read_table(saved(text(header + rows)), TableSettings()).cells.values.tolist() == rows


def test_dates():
    dates = ["2015-02-04 17:51:00", "2015-02-04T17:51Z", "4.2.15", "02/04/2015 5:51 PM", "17:51:00"]
    assert all(map(is_date, [*dates, "4 Feb 2015", "Wed, Feb 4, 2015", "04-FEB-15"]))
    assert not any(map(is_date, ["1.234.567", "10-19", "May", "1.5", "10.1.12.3", "A/5 21171"]))
