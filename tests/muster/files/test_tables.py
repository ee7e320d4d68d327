import csv
import gzip
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import MusterError
from muster.files import limits
from muster.files.headers import WantedColumns
from muster.files.layouts import ColumnsNotFoundError
from muster.files.streams import open_file
from muster.files.tables import read_table, tables_in
from muster.files.workbooks import open_sheets

COLUMNS = {"worker": ["worker id", "user"], "entity": ["name"], "value": []}
CLEAN = [
    {"worker": "1363962940592820226", "entity": "Amélie, “2001”", "value": ""},
    {"worker": "w2", "entity": "Ran", "value": ""},
]


def read(tmp_path, content, required=("worker", "entity")):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_table(path, COLUMNS, required))


def read_chosen(tmp_path, content, **chosen):
    (path := tmp_path / "log.csv").write_text(content)
    wanted = WantedColumns(COLUMNS, ("worker", "entity"), chosen)
    with open_file(path) as file:
        table = next(tables_in(file, wanted))
        table.layout(wanted)
        return list(table.fields())


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'worker,entity\n1363962940592820226,"Amélie, “2001”"\nw2,Ran',
        "WORKER_ID;Name\r\n1363962940592820226;Amélie, “2001”\r\nw2;Ran\r\n".encode("cp1252"),
        "name\tuser\rAmélie, “2001”\t1363962940592820226\rRan\tw2\r".encode("utf-16"),
        gzip.compress("\ufeffuser|name\n1363962940592820226|Amélie, “2001”\nw2|Ran\n".encode()),
        'Films, by "user\n\n user , name ,\n,,\n1363962940592820226, "Amélie, “2001”",\n\nw2 , Ran\n \n',
        "```csv\nuser;name\n1363962940592820226;Amélie, “2001”\nw2;Ran\n```\n",
        "sep=;\nuser;name;notes\n1363962940592820226;Amélie, “2001”;x\nw2;Ran\n",
        workbook([["Notes"]], [["Films"], [], [None, "User", "Name"], *([None, *r.values()] for r in CLEAN)]),
        workbook(*([["user", "name"], list(row.values())] for row in CLEAN)),
    ],
    ids=["clean", "excel", "utf-16", "gzip", "title", "fenced", "sep-line", "xlsx", "two-sheets"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert [row.fields for row in read(tmp_path, content)] == CLEAN


def test_lines_are_counted_as_an_editor_shows_them(tmp_path):
    rows = read(tmp_path, 'Title\nuser,name\na,"two\nlines"\n\nb,one\n')
    assert [(row.line, row.fields["entity"]) for row in rows] == [(3, "two\nlines"), (6, "one")]


@pytest.mark.parametrize("top", ["", "Name\n", "My films\n\nname\n"])
def test_a_list_of_one_column_keeps_its_commas_and_quotes(tmp_path, top):
    names = ["Vertigo", "Paris, Texas", '"Crocodile" Dundee', "Ran"]
    assert [row.fields["entity"] for row in read(tmp_path, top + "\n".join(names), ["entity"])] == names


def test_an_entry_that_looks_like_a_heading_hides_nothing_above_it(tmp_path):
    names = ["Ran", "Up", "Jaws", "Alien", "Name", "Heat"]
    assert [row.fields["entity"] for row in read(tmp_path, "\n".join(names), ["entity"])] == names


def test_a_repeated_header_is_not_a_row(tmp_path):
    assert [row.line for row in read(tmp_path, "user,name\na,b\n" * 2)] == [2, 4]


def test_a_workbook_is_limited_in_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(MusterError, match="too large"):
        read(tmp_path, workbook([["user", "name"]]))


def test_styled_cells_far_from_a_table_add_no_columns_or_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["user", "name"], ["ann", "Ran", "a note"], ["ben", None, None, "far"]):
        book.active.append(row)
    for place in ("C1", "XFD1", "XFD2", "XFD3", "A1000000", "XFD1000000"):
        book.active[place].number_format = "0.00"
    book.save(tmp_path / "styled.xlsx")
    with open_file(tmp_path / "styled.xlsx") as file, open_sheets(file) as sheets:
        assert list(sheets["Sheet"]) == [
            (1, ["user", "name", ""]),
            (2, ["ann", "Ran", "a note"]),
            (3, ["ben", "", "", "far"]),
        ]


def test_unquoted_tsv_may_hold_quotation_marks(tmp_path):
    rows = read(tmp_path, 'user\tname\na\t"Hello" she said\nb\t"open\nc\tplain\n')
    assert [row.fields["entity"] for row in rows] == ['"Hello" she said', '"open', "plain"]


def test_spreadsheet_values_become_their_plain_text(tmp_path):
    rows = [["user", "name", "value"], [7.0, date(2024, 2, 1), 1.3639629405928202e18]]
    assert list(read(tmp_path, workbook(rows))[0].fields.values()) == [
        "7",
        "2024-02-01",
        "1.36396294059282E+18",
    ]


def test_unknown_columns_come_with_a_preview_and_can_be_chosen(tmp_path):
    content = "Survey\nWho;Film;User\n" + "ann;Ran;7\n" * 9
    with pytest.raises(ColumnsNotFoundError, match="no column for entity") as caught:
        read(tmp_path, content)
    assert caught.value.layout["header"] == ["Who", "Film", "User"]
    assert caught.value.layout["rows"] == [["ann", "Ran", "7"]] * 5
    assert caught.value.layout["columns"] == {"worker": "User"}
    rows = read_chosen(tmp_path, content, worker="Who", entity="film")
    assert rows[0].fields == {"worker": "ann", "entity": "Ran"}


def test_a_chosen_column_must_exist_and_none_may_be_chosen(tmp_path):
    content = "user,name,value\na,b,c\n"
    assert "value" not in read_chosen(tmp_path, content, value="")[0].fields
    with pytest.raises(ColumnsNotFoundError, match="no column for value"):
        read_chosen(tmp_path, content, value="decade")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("user,name\na,Paris, Texas\n", "line 2: there are 3 cells under 2 headings"),
        ('user,name\na,"Ran\nb,Ikiru\n', "line 2: a quotation mark is not closed"),
        ('user,name\na,Ran\nb,"Iki', "line 3: the file is cut off"),
        (b"\0\1\2\0" * 50, "not a table"),
        (workbook([["user", "name"]])[:-200], "cut off"),
    ],
    ids=["empty", "extra-cell", "open-quote", "cut-off", "binary", "cut-off-xlsx"],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(MusterError, match=message):
        read(tmp_path, content)


cells = st.text(st.sampled_from('ab é日,;|\t"\n\r'), min_size=1).map(lambda text: f"x{text}x")


@given(rows=st.lists(st.tuples(cells, cells), max_size=8), separator=st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([("user", "name"), *rows])
    found = read(tmp_path_factory.getbasetemp(), buffer.getvalue())
    assert [(row.fields["worker"], row.fields["entity"]) for row in found] == rows
