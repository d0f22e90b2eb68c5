"""Bad or ambiguous input gets one message that names the place and the remedy."""

import gzip

import openpyxl
import pytest

from io_helpers import courses
from satgrn.candidates.space import RuleSpace, check_search_size
from satgrn.errors import InputError, LimitError
from satgrn.io import files, limits, read_series


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("time,A\n", "no rows under it"),
        ("time,A,B\n0,0,1\n", "two time points"),
        ("time,A,B\n0,0,1\n1,1\n2,1,1\n", "row 3 has 2 cells, but the header in row 1 has 3"),
        ("time,A,B\n0,0,1\n1,1,0,1\n2,1,1\n", "row 3 has 4 cells"),
        ("A,B,C\n0,0,1,1\n1,1,0\n0,1,1\n", "row 2 has 4 cells"),
        ("time,A,B\n0,0,1\n1,high,1\n", r"row 3, column 2 \(A\): 'high'"),
        ("A,B\nhigh,low\n0,1\n1,1\n", r"row 2, column 1 \(A\): 'high'"),
        ("A,B\nhigh,1\n0,1\n", r"row 2, column 1 \(A\): 'high'"),
        ("time,A,B\n0,0,1\n1,1,2\n2,1,0\n", r"row 3, column 3 \(B\): '2'.*--binarize"),
        ("time,A,B\n0,0,1\n1,1,0.5\n2,1,0\n", r"row 3, column 3 \(B\): '0.5'"),
        ("A,B\n0,-1\n1,1\n-1,0\n", r"row 2, column 2 \(B\): '-1'"),
        (",t0,t1,t2\nA,0,1,1\nB,1,0,2\n", r"row 3, column 4 \(B\): '2'"),
        ("gene,time,value\nA,0,1\nA,1,x\n", r"row 3, column 3 \(value\): 'x'"),
        ("A,B\n#DIV/0!,1\n0,1\n1,1\n", "row 2.*#DIV/0!"),
        ("A,B\n0.5,Inf\n0.1,2\n", "row 2.*Inf"),
        ("time,A\n0,0\nsoon,1\n", "row 3: 'soon' is not a time"),
        ("time,A\n1h,0\n30 min,1\n2,1\n", "row 4.*needs a unit"),
        ("time,A\n01/02/2024,0\n02/02/2024,1\n", "more than one way"),
        ("time,A,\n0,0,1\n1,1,0\n", "row 2 has 3 cells"),
        ("time,,B\n0,0,1\n1,1,0\n", "column 2 has values but no gene name"),
        ("0,0,1\n0,1,0\n1,1,0\n", "Add a header"),
        ("time\n0\n1\n", "names no gene"),
        ("A,B\nNA,NA\nNA,NA\n", "no value"),
        ("time;A\n0;1,234\n1;987\n", "row 2.*--decimal"),
        ("time;A\n0;1.234\n1;0,9\n2;0.5\n", "row 3.*'0,9'"),
        ("A,B\n0,0\n1,2\n0,2\n0,0\n", "row 3.*'2'"),
        (",V1,V2\nD1,0,1\nD2,1,1\n", "--genes-in"),
        (",0,1\n0,0,1\n1,1,1\n", "--genes-in"),
        ("perturbation,Fkh2\nFkh2,0\n,0\n", "row 2.*Write Fkh2=0 if it was lowered"),
        ("perturbation,A\nA knocked out,0\n,0\n", "Write A=0"),
        ("time,perturbation,A\n0,,0\n1,A=1,1\n", "row 3.*whole series"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (gzip.compress(b"A\n0\n1\n", mtime=0)[:-9], "damaged"),
        (b"PK\x03\x04 and no more", "not a workbook"),
    ],
)
def test_the_message_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"data\.csv.*{message}"):
        read(content)


def test_each_option_settles_its_doubt(read):
    assert courses(read("time;A\n0;1,234\n1;987\n", decimal="comma")) == ["0 1"]
    assert courses(read("time;A\n0;1,234\n1;987\n", decimal="point")) == ["1 0"]
    assert courses(read(",5,6\n7,0,1\n8,0,1\n", genes_in="rows")) == ["00 11"]
    assert courses(read(",5,6\n7,0,1\n8,0,1\n", genes_in="columns")) == ["01 01"]
    assert courses(read("A,B\n0,0\n1,2\n", binarize="otsu")) == ["00 11"]


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_series(path)


def test_the_size_limit_counts_unpacked_bytes(file):
    with pytest.raises(LimitError, match="more than 1 MB, unpacked"):
        files.read_bytes(file(gzip.compress(bytes(2 << 20))), limit=1 << 20)


def test_too_many_cells_are_refused_before_they_are_made(read, tmp_path):
    with pytest.raises(LimitError, match="cells"):
        read("," * (limits.MAX_CELLS + 1))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(LimitError, match="cells"):
        read_series(tmp_path / "sparse.xlsx")


def test_the_size_of_a_search_counts_each_gene_s_own_candidates():
    def check(genes, candidates, k=3, **options):
        check_search_size([RuleSpace(range(candidates), k)] * genes, **options)

    check(5000, 5000)
    check(20_000, 1600)
    check(1000, 1000, k=5, widest=3)
    with pytest.raises(LimitError):
        check(1000, 1000, k=5)
    with pytest.raises(LimitError, match=r"--genes.*--top-variable.*--regulators.*--only-prior"):
        check(20_000, 20_000)


def test_a_python_caller_is_told_keywords(read, monkeypatch):
    monkeypatch.undo()
    with pytest.raises(InputError, match="genes_in='rows' or genes_in='columns'"):
        read(",5,6\n7,0,1\n8,0,1\n")
