import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coplay.analysis import spreadsheet
from coplay.analysis.spreadsheet import read_rows
from coplay.errors import UserError


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(path, ["name", "top_speed"]))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("name,top_speed\na,-0.5\n", 2),
        ("\ufeffName;Top Speed\r\na;-0,5\r\n", 2),
        ("NAME\tTOP-SPEED\ra\t−5,0E-01", 2),
        ('name,top_speed\n"a","-0,5"\n', 2),
        ("sep=;\nMy study, 2022\n;\nname;top_speed;;\n;;\n a ; -.5 ;;\n\n", 6),
        ("top_speed, name\ntop_speed, name\n-0.5, a\n", 3),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, content, line):
    (row,) = read(tmp_path, content)
    assert (row.line, row.cells["name"], row.number("top_speed")) == (line, "a", -0.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("name,speed\n", "columns top_speed"),
        ("name,top_speed,Top Speed\n", "line 1: two columns"),
        ("name,top_speed\na,0,5\n", "line 2: more cells"),
        ("name,top_speed\n".encode("utf-16"), "UTF-8"),
        ('name,top_speed\n"' + "a" * 200_000, "not a CSV"),
        ("name,top_speed\na,nan\n", "line 2: top_speed must be a number"),
        ("name,top_speed\na\n", "found nothing"),
        ("name;top_speed\na;1.234,5\n", "must be a number"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_unclear_is_refused_by_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        [row.number("top_speed") for row in read(tmp_path, content)]


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="limit"):
        read(tmp_path, "name,top_speed\n")


@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(st.text('aé,;"\t|\n ='), st.floats(-1e9, 1e9)), max_size=5),
    separator=st.sampled_from(spreadsheet.SEPARATORS),
    mark=st.sampled_from(".,"),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path, rows, separator, mark):
    path = tmp_path / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        cells = [(text, repr(number).replace(".", mark)) for text, number in rows]
        csv.writer(file, delimiter=separator).writerows([("name", "top_speed"), *cells])
    found = [
        (r.cells["name"], r.number("top_speed")) for r in read_rows(path, ["name", "top_speed"])
    ]
    assert found == [(text.strip(), number) for text, number in rows]
