import csv
import io
import json
from datetime import UTC, datetime
from itertools import count

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from muster.errors import MusterError
from muster.files.exports import FORMATS, write_csv, write_json, write_xlsx
from muster.files.tables import read_table

RISKY = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "1363962940592820226", "007", "1E5", "3-4"]
WHEN = datetime(2024, 2, 1, 12, tzinfo=UTC)


def test_csv_marks_risky_text_and_nothing_else():
    content = b"".join(write_csv(["a"], [RISKY, ["Ran", "1917", -2, None, WHEN]])).decode("utf-8-sig")
    _, risky, harmless = csv.reader(io.StringIO(content))
    assert risky == ["'" + text for text in RISKY]
    assert harmless == ["Ran", "1917", "-2", "", "2024-02-01T12:00:00+00:00"]


def test_xlsx_holds_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(write_xlsx(["a"], [RISKY, [-2, WHEN]])))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [(text, "s") for text in RISKY]
    assert [cell.value for cell in sheet[3][:2]] == [-2, WHEN.replace(tzinfo=None)]


def test_xlsx_refuses_what_it_would_cut_short():
    with pytest.raises(MusterError, match="too long"):
        write_xlsx(["a"], [["x" * 40_000]])


@pytest.mark.parametrize("rows", [[], [["=1", 2], ["é", None]]])
def test_json_is_an_array_of_objects(rows):
    assert json.loads(b"".join(write_json(["a", "b"], rows))) == [{"a": a, "b": b} for a, b in rows]


def test_csv_starts_before_the_rows_end():
    assert next(write_csv(["n"], ([n] for n in count()))).startswith(b"\xef\xbb\xbfn\r\n0\r\n1\r\n")


texts = (st.text() | st.text("'=-@01E_x ,\"\r\n")).map(str.strip).filter(lambda t: t and "\0" not in t)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@given(names=st.lists(texts, max_size=6))
@example(names=["=1+1", "'=1+1", "''007", "'tis", "_x0041_", "_x005F_", "a\x01\r\nb", "#N/A"])
def test_our_exports_read_back_as_the_original_text(tmp_path_factory, kind, names):
    path = tmp_path_factory.getbasetemp() / f"export.{kind}"
    path.write_bytes(b"".join(FORMATS[kind].write(["name", "n"], [[name, 1] for name in names])))
    assert [row.fields["name"] for row in read_table(path, {"name": [], "n": []}, ["name"])] == names
