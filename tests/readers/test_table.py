import bz2
import functools
import gzip
import http.server
import io
import lzma
import threading
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayessport import InputError
from bayessport.readers.table import iter_tables, read_table, sources
from bayessport.readers.table.decoding import as_utf8

CLEAN = "Team,Goal Diff,Day\nSão Paulo,-2.5,2024-01-13\nNA,1200,2024-02-01\n007,0,2024-02-02\n"
FRAME = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, parse_dates=["Day"])


def table_of(content, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


def column_of(*cells, separator=","):
    return table_of("".join(f'x{separator}"{cell}"\n' for cell in ("value", *cells)))


def assert_clean(table):
    assert table.text("team").tolist() == ["São Paulo", "NA", "007"]
    assert table.numbers("goal_diff").tolist() == [-2.5, 1200, 0]
    assert table.dates("DAY").tolist() == FRAME.Day.tolist()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def workbook():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        pd.DataFrame({"About": ["A league"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="Games", index=False, startrow=2, startcol=1)
    return file.getvalue()


SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200,0"),
    "tabs": CLEAN.replace(",", "\t"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "titles": "Results, by team,\nExported:,today\n\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "repeated header": CLEAN.replace("NA,", "\ufeffteam, GOAL DIFF,Day\nNA,"),
    "spaces": CLEAN.replace(",", " , ").replace("NA", '"NA"').replace(" P", "\u00a0 P"),
    "trailing separators": CLEAN.replace("01\n", "01,,\n"),
    "minus sign": CLEAN.replace("-2.5", "\u22122.5"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(games=CLEAN),
    "Parquet": FRAME.to_parquet(),
    "JSON Lines": FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "JSON": FRAME.to_json(orient="records", date_format="iso", indent=1),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved(name):
    assert_clean(table_of(SAVED[name], expect=["team", "day"]))


def test_a_workbook_gives_the_sheet_that_fits(capsys):
    assert_clean(table_of(workbook(), expect=["team", "day"]))
    assert "read the sheet 'Games', and not 'Cover'" in capsys.readouterr().err


def test_sheets_under_one_header_are_all_read():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        FRAME.to_excel(book, sheet_name="2023", index=False)
        FRAME[["Team"]].to_excel(book, sheet_name="Teams", index=False)
        FRAME.iloc[:, ::-1].to_excel(book, sheet_name="2024", index=False, startrow=1)
    tables = list(iter_tables(io.BytesIO(file.getvalue()), expect=["team", "day"]))
    assert [table.name for table in tables] == ["the stream/2023", "the stream/2024"]
    assert_clean(tables[1])


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-8-sig", "gbk"])
def test_another_encoding_can_be_named(encoding):
    content = "a,b\nШинник,1".encode(encoding)
    assert table_of(content, encoding=encoding).text("a").item() == "Шинник"
    if encoding == "utf-16-le":
        with pytest.raises(InputError, match="name its encoding"):
            table_of(content)


def test_an_unknown_encoding_is_refused():
    with pytest.raises(InputError, match="cannot be read as 'klingon'"):
        table_of(b"a,b\n1,2", encoding="klingon")


def test_windows_text_is_not_assumed_unsaid(capsys):
    table_of(SAVED["cp1252"])
    assert "read as Windows-1252" in capsys.readouterr().err


@given(st.text(st.characters(codec="utf-8", exclude_characters="\x00\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert as_utf8("file", text.encode(), None) == text.encode()


def test_rows_are_numbered_as_in_the_file():
    table = table_of('Title\n\na,b\n1,"two\nlines"\n\na,b\nx,2\n')
    assert table.frame.index.tolist() == [4, 8]
    assert table.left_out == {"title row": 1, "empty row": 1, "repeated header": 1}
    with pytest.raises(InputError, match="row 8, column 'a': 'x' is not a number"):
        table.take(np.array([False, True])).numbers("A")


@pytest.mark.parametrize("content", [CLEAN, SAVED["spaces"], SAVED["Parquet"], SAVED["JSON"]])
def test_only_wanted_columns_are_read(content):
    table = table_of(content, columns=["day", "TEAM", "absent"])
    assert table.labels == ["Team", "Day"]
    with pytest.raises(InputError, match=r"no column 'absent'\. Its columns are 'Team', 'Day'"):
        table.require("absent")


def test_a_file_with_no_header():
    (table,) = iter_tables(io.StringIO("g1,3\ng2,4\n"), headerless=lambda row: ["game", "runs"])
    assert table.integers("runs").tolist() == [3, 4]


def test_typed_columns():
    table = table_of("n,x,code,flag,text\n1,1.5,007,TRUE,a\n2,NA,010,false,\n")
    assert table.typed().dtypes.astype(str).tolist() == ["int64", "float64", "str", "bool", "str"]
    assert table.typed().text.isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,200", "3"], ",", [1200, 3]),
        (["1,200", "3"], ";", [1.2, 3]),
        (["1,200", "0,5"], ",", [1.2, 0.5]),
        (["1.200", "0.5"], ";", [1.2, 0.5]),
        (["1 200", "+3", "1e2"], ",", [1200, 3, 100]),
    ],
)
def test_one_decimal_mark_serves_a_column(cells, separator, expected):
    assert column_of(*cells, separator=separator).numbers("value").tolist() == expected


@pytest.mark.parametrize("cells", [["1.200", "3"], ["0,5", "0.25"]])
def test_doubtful_numbers_are_refused(cells):
    with pytest.raises(InputError, match="decimal"):
        column_of(*cells, separator=";").numbers("value")


def test_flags():
    cells = ["Yes", "TRUE", "1.0", "y", "no", "False", "0", ""]
    assert column_of(*cells).flags("value").tolist() == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24"],
        ["1.2.2024", "Tue 13.02.2024"],
        ["20240201", "2024/02/13"],
        ["Thu, Feb 1, 2024", "13-Feb-24"],
        ["45323", "1707782400"],
        ["2024-02-01T23:30:00-05:00", "2024-02-13 00:10+01:00"],
    ],
)
def test_dates(cells):
    days = column_of(*cells).dates("value").astype("datetime64[D]")
    assert days.astype(str).tolist() == ["2024-02-01", "2024-02-13"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/02/2024", "14/02/2024", "02/15/2024"], "row 4.* not a date with the day first"),
        (["01/02/2024"], "day or the month first"),
        (["24/01/13"], "day or the year first"),
        (["24/01/13", "24/01/20"], "day or the year first"),
        (["26/12/19", "26/12/20", "26/12/21", "26/12/22"], "day or the year first"),
        (["September 9"], "has no year"),
        (["7"], "not a date"),
        (["Sunday"], "not a date"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        column_of(*cells).dates("value")


@pytest.mark.parametrize("style", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y.%m.%d", "%d-%m-%y"])
@pytest.mark.parametrize(("start", "weeks"), [("2023-08-12", 38), ("2009-01-03", 300)])
def test_seasons_of_short_dates_show_where_the_year_is(style, start, weeks):
    days = pd.date_range(start, periods=weeks, freq="7D")
    assert column_of(*days.strftime(style)).dates("value").tolist() == days.tolist()


def test_several_sources_come_one_at_a_time(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "b.zip").write_bytes(zipped(one=CLEAN, two=CLEAN))
    names = [table.name for table in iter_tables([str(tmp_path / "*"), FRAME])]
    assert [name.removeprefix(f"{tmp_path}/") for name in names] == [
        "a.csv", "b.zip/one", "b.zip/two", "DataFrame 2",
    ]  # fmt: skip


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED["gzip"])))
    assert_clean(read_table("-"))


def test_urls(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "my games.csv").write_bytes(SAVED["cp1252"])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        try:
            assert_clean(table := read_table(f"{site}/my games.csv?token=secret"))
            assert "secret" not in table.name
            with pytest.raises(InputError, match=r"Cannot download .*404"):
                read_table(f"{site}/absent.csv")
            with pytest.raises(InputError, match="is a web page"):
                read_table(f"{site}/")
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAVED["gzip"][:-9], "damaged"),
        (SAVED["Parquet"][:-9], "damaged Parquet"),
        (bytes(range(256)), "is not Parquet, Excel"),
        ('{"a": 1}\n{"a": ', "row 2: not JSON"),
    ],
    # gzip's bytes hold the time, so as an id they would differ between workers.
    ids=["gzip", "Parquet", "binary", "JSON"],
)
def test_damaged_files(content, message):
    with pytest.raises(InputError, match=message):
        table_of(content)


def test_missing_files(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, [], 7):
        with pytest.raises(InputError):
            read_table(source)


def test_a_parquet_file_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr("bayessport.core.limits.MAX_ARRAY_BYTES", 8 * 8)
    with pytest.raises(InputError, match="past the limit"):
        table_of(SAVED["Parquet"])


def test_the_size_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        table_of(gzip.compress(CLEAN.encode() * 100))
