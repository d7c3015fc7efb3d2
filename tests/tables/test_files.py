import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from lsfe.errors import InputError
from lsfe.tables import columns, encode, read_table

GENERATOR = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "smoker": GENERATOR.choice(["yes", "no"], 40),
        "region": GENERATOR.choice(["NA", "None", "New York"], 40),
        "income": GENERATOR.uniform(-900, 9000, 40).round(2),
        "visits": GENERATOR.integers(0, 3, 40),
    }
)
PLAIN = FRAME.to_csv(index=False)
HEADER, BODY = PLAIN.split("\n", 1)


def with_income(spell, separator=","):
    return FRAME.assign(income=FRAME.income.map(spell)).to_csv(index=False, sep=separator)


def written(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / name


def assert_is_the_frame(table):
    assert table.names == tuple(FRAME.columns)
    assert (table.dataset.values == encode(FRAME).dataset.values).all()


FORMS = {
    "plain": PLAIN,
    "byte-order mark and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "aligned": FRAME.to_csv(index=False, sep=" ").replace(" ", "   "),
    "numpy's header": "# " + FRAME.to_csv(index=False, sep=" "),
    "spaces before quotes": FRAME.to_csv(index=False, quoting=2).replace(",", ", "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "semicolons and points": FRAME.to_csv(index=False, sep=";"),
    "thousands commas": with_income("{:,.2f}".format),
    "thousands points": with_income(lambda x: f"{x:,.2f}".translate({44: 46, 46: 44}), ";"),
    "accounts": with_income(lambda x: f"${x:,.2f}" if x > 0 else f"({-x})"),
    "units in cells": with_income("{} kg".format),
    "pandas' index": FRAME.to_csv(),
    "R's row names": FRAME.to_csv(index_label=False),
    "title": "Survey, 2024\n\n" + PLAIN,
    "padded title": "Survey,,,\n,,,\n" + PLAIN,
    "comments": "# exported\n# by someone\n" + PLAIN + "# end\n",
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "group names": "person,person,money,money\n" + PLAIN,
    "units row": f"{HEADER}\n,,EUR,count\n{BODY}",
    "joined files": FRAME[:20].to_csv(index=False) + FRAME[20:].to_csv(index=False),
    "semicolons in cells": PLAIN.replace("yes,", "y;es,").replace("no,", "n;o,"),
    "empty rows": f"{HEADER}\n\n  \n{BODY},,,\n,,,\n",
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "total and footnote": PLAIN + "Total,,123456,40\nSource: a survey,,,\n",
    "bare footnote": PLAIN + "\nSource: a survey\n",
    "letter case": PLAIN[:200] + PLAIN[200:].replace("yes", " YES").replace("no,", "No,"),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(tmp_path, form):
    assert_is_the_frame(encode(written(tmp_path, FORMS[form])))


@pytest.mark.parametrize("form", ["title", "units row", "total and footnote", "pandas' index"])
def test_whatever_is_skipped_is_told(tmp_path, form):
    assert any("skipped" in note.lower() for note in encode(written(tmp_path, FORMS[form])).notes)


def test_compressed_text_and_parquet(tmp_path):
    assert_is_the_frame(encode(written(tmp_path, gzip.compress(PLAIN.encode()), "table.csv.gz")))
    FRAME.set_axis(FRAME.index[::-1].to_list()).to_parquet(tmp_path / "table.parquet")
    assert_is_the_frame(encode(tmp_path / "table.parquet"))


def test_a_workbook_gives_its_largest_sheet_or_the_named_one(tmp_path):
    path = tmp_path / "book.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"a": [1, 2, 1], "b": [3, 3, 4]}).to_excel(book, sheet_name="cover")
        FRAME.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    assert_is_the_frame(encode(path))
    assert "`data`" in encode(path).notes[0]
    assert encode(read_table(path, "cover")).names == ("a", "b")
    with pytest.raises(InputError, match="no sheet `other`; it has `cover`, `data`"):
        read_table(path, "other")


@pytest.mark.parametrize(
    "text", [BODY, FRAME[["income", "visits"]].to_csv(header=False, index=False)]
)
def test_a_file_without_a_header_keeps_its_first_row(tmp_path, text):
    table = encode(written(tmp_path, text))
    assert (table.rows, table.names[:2]) == (40, ("V1", "V2"))


@pytest.mark.parametrize("names", [(0, 1, 2), (2, 0, 1), (1990, 2000, 2010)])
def test_numbers_can_be_names(tmp_path, names):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (30, 3)), columns=names)
    assert encode(written(tmp_path, frame.to_csv(index=False))).names == tuple(map(str, names))


def test_a_header_may_share_its_words_with_the_levels(tmp_path):
    table = encode(written(tmp_path, "A,B,C\n" + "A,B,C\nB,C,C\nC,A,B\nA,A,A\n" * 5))
    assert (table.names, table.rows) == (("A", "B", "C"), 20)


def test_na_is_empty_among_numbers_and_a_level_among_words(tmp_path):
    table = encode(written(tmp_path, PLAIN + "yes,NA,NA,1\nno,None,5.5,#N/A\nno,,5.5,1\n"))
    assert_is_the_frame(table)
    assert any("Dropped 3 of 43 rows because of 3 empty cells" in note for note in table.notes)
    assert any("`NA` is a level of `region`" in note for note in table.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (PLAIN + "yes,NA,1\n", "`yes,NA,1` has 3 fields and the header has 4"),
        (PLAIN + 'yes,NA,1,"1\n' + BODY, "a quote is not closed"),
        (PLAIN + '"' + BODY, "has 1 field and the header has 4"),
        (PLAIN + "yes,NA,about 7,1\n", "data row 41 has `about 7`"),
        (PLAIN + "yes,NA,inf,1\n", "`income` is infinite in data row 41"),
        (with_income(lambda x: f"{x} {'kg' if x > 99 else 'lb'}"), "mixes the units"),
        (with_income("{:,.0f}".format, ";"), "may mark decimals or thousands"),
        (with_income("{:,.0f}".format, ";").replace(",", "."), "may mark decimals or thousands"),
        ("a,b\n0000-01-01,1\n2020-01-01,2\n", "date value out of range"),
        (PLAIN.replace("visits", "income"), "several columns are named `income`"),
        (PLAIN.replace("York", "Zürich").encode("cp1252"), "save it as CSV UTF-8"),
        (PLAIN.encode("utf-16"), "save it as CSV UTF-8"),
        (PLAIN.encode() + BODY.encode() * 30 + b"yes,Z\xfcrich,1,1\n", "CSV UTF-8"),
    ],
    ids=range(15),
)
def test_a_file_that_cannot_be_read_gets_one_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        encode(written(tmp_path, text))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("name", ["table.parquet", "table.xlsx", "table.csv.gz"])
def test_a_damaged_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read_table(written(tmp_path, PLAIN, name))


def test_a_table_past_the_limits_is_refused(tmp_path):
    with pytest.raises(InputError, match="5,001 columns"):
        encode(np.zeros((3, columns.MOST_COLUMNS + 1)))
    with pytest.raises(InputError, match="use a sample"):
        encode(np.broadcast_to(0.0, (columns.MOST_CELLS, 2)))
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", ["table.csv", "table.csv.gz", "aligned.txt"])
def test_a_file_past_the_limits_is_refused_before_it_is_parsed(tmp_path, monkeypatch, name):
    monkeypatch.setattr(columns, "MOST_CELLS", 1000)
    text = FORMS["aligned" if name == "aligned.txt" else "plain"].encode() * 50 + b"\xff"
    with pytest.raises(InputError, match="use a sample"):
        read_table(written(tmp_path, gzip.compress(text) if ".gz" in name else text, name))


def test_a_very_wide_file_is_refused_from_its_first_lines(tmp_path):
    text = ("1," * 19_999 + "1\n").encode() * 20 + b"\xff"
    with pytest.raises(InputError, match="20,000 columns"):
        read_table(written(tmp_path, text))


def test_decimals_that_first_come_late_between_semicolons_are_read(tmp_path):
    frame = pd.DataFrame({"a": [*range(0, 400, 2), 1.234, 0.5], "b": [*range(0, 606, 3)]})
    text = frame.to_csv(sep=";", index=False, float_format="%g")
    assert (encode(written(tmp_path, text)).dataset.values == frame.to_numpy()).all()


def test_reading_a_file_does_not_import_pandas(tmp_path):
    code = "import sys, lsfe.tables as t; t.encode(sys.argv[1]); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, written(tmp_path, PLAIN)]).returncode == 0
