"""A table as people save it reads like its tidy form."""

import gzip
import subprocess
import sys
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_helpers import AWKWARD, courses, notes
from satgrn.errors import InputError
from satgrn.io import read_series, write_series
from satgrn.model import Dataset, Series

TIDY = "time,A,B,C\n0,0,0,1\n1,0,1,0\n2,1,1,0\n"
ONE = ["001 010 110"]
TWO = ["001 010 110", "111 100 000"]

SAME_AS_TIDY = {
    "tidy": TIDY,
    "genes only": "A,B,C\n0,0,1\n0,1,0\n1,1,0",
    "tabs": TIDY.replace(",", "\t"),
    "semicolons": TIDY.replace(",", ";"),
    "spaces": TIDY.replace(",", " "),
    "aligned": "time   A  B  C\n   0   0  0  1 \n   1   0  1  0\n   2   1  1  0\n",
    "comma and space": TIDY.replace(",", ", "),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in TIDY.split()),
    "crlf": TIDY.replace("\n", "\r\n"),
    "cr": TIDY.replace("\n", "\r"),
    "bom": TIDY.encode("utf-8-sig"),
    "utf-16": TIDY.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(TIDY.encode()),
    "title": "Time course of three genes\n\n" + TIDY,
    "many titles": "My lab\nSecond try\nDone in May\nNot checked yet\nSee the book\n" + TIDY,
    "padded titles": "Time course,,,\nExported,2024-01-02,,\n,,,\n" + TIDY,
    "title with commas": "Cells, mice, flies, and worms\n" + TIDY,
    "title over spaces": "Time course of three small genes\n" + TIDY.replace(",", " "),
    "separator line": "sep=;\n" + TIDY.replace(",", ";"),
    "comments": '# one, "two\n#three\n' + TIDY + "# end\n",
    "header as comment": "# " + TIDY,
    "empty rows": TIDY + ",,,\n\n,,,\n",
    "blank row inside": TIDY.replace("\n2", "\n\n2"),
    "double spacing": "A,B,C\n\n0,0,1\n\n0,1,0\n\n1,1,0\n",
    "empty columns": "\n".join(f",{line},," for line in TIDY.split()),
    "words": "time,A,B,C\n0,FALSE,off,1.0\n1,false,On,0.0\n2,TRUE,on,OFF\n",
    "decimal commas": "time;A;B;C\n0;0,1;0,2;7,5\n0,5;0,2;0,9;1\n1;0,8;0,85;1,25\n",
    "thousands": 'time,A,B,C\n0,987.5,2,"3,000"\n1,900,"2,100.5",5\n2,"1,987",2000,7\n',
    "Time": TIDY.replace("time", "Time"),
    "unit in header": TIDY.replace("time", "TIME (h)"),
    "unit as suffix": TIDY.replace("time", "time_min"),
    "t": TIDY.replace("time", "t"),
    "units": "time,A,B,C\n2h,1,1,0\n0,0,0,1\n30 min,0,1,0\n",
    "t4": "time,A,B,C\nt10,1,1,0\nt2,0,0,1\nt4,0,1,0\n",
    "clock": "time,A,B,C\n0:00,0,0,1\n10:00,1,1,0\n9:30,0,1,0\n",
    "dates": "time,A,B,C\n2024-02-01,1,1,0\n2024-01-30,0,0,1\n2024-01-31,0,1,0\n",
    "stages": "time,A,B,C\nearly,0,0,1\nmid,0,1,0\nlate,1,1,0\n",
    "backwards": "time,A,B,C\n2,1,1,0\n1,0,1,0\n0,0,0,1\n",
    "time last": "A,B,C,time\n0,0,1,0\n0,1,0,1\n1,1,0,2\n",
    "two time columns": "timepoint,hours,A,B,C\n1,0,0,0,1\n2,4,0,1,0\n3,8,1,1,0\n",
    "remarks": "time,A,B,C,Notes\n0,0,0,1,\n1,0,1,0,new medium\n2,1,1,0,\n",
    "R row numbers": '"","time","A","B","C"\n"1",0,0,0,1\n"2",1,0,1,0\n"3",2,1,1,0\n',
    "index alone": ",A,B,C\n0,0,0,1\n1,0,1,0\n2,1,1,0\n",
    "times as row names": "A B C\nt0 0 0 1\nt1 0 1 0\nt2 1 1 0\n",
    "samples as row names": ",A,B,C\nwt_0h,0,0,1\nwt_4h,0,1,0\nwt_8h,1,1,0\n",
    "write.csv": '"","V1","V2","V3"\n"A",0,0,1\n"B",0,1,1\n"C",1,0,0\n',
    "write.table": '"V1" "V2" "V3"\n"A" 0 0 1\n"B" 0 1 1\n"C" 1 0 0\n',
    "write.csv2": '"";"X0";"X5";"X10"\n"A";0,1;0,2;1,5\n"B";0,5;1,4;1,5\n"C";1,1;0;0,2\n',
    "rows under gene": "gene,4h,0h,8h\nA,0,0,1\nB,1,0,1\nC,0,1,0\n",
    "rows under a title": "Three genes\n,0,1,2\nA,0,0,1\nB,0,1,1\nC,1,0,0\n",
    "rows under any word": "Locus,0,1,2\nA,0,0,1\nB,0,1,1\nC,1,0,0\n",
    "rows under time": "time,0,1,2\nA,0,0,1\nB,0,1,1\nC,1,0,0\n",
    "rows described": "gene,function,t0,t1,t2\nA,kinase,0,0,1\nB,,0,1,1\nC,receptor,1,0,0\n",
    "rows with a total": "gene,t0,t1,t2\nA,0,0,1\nB,0,1,1\nC,1,0,0\nTotal,1,1,2\n",
    "long": "gene,time,value\nA,0,0\nA,1,0\nA,2,1\nB,2,1\nB,1,1\nB,0,0\nC,0,1\nC,1,0\nC,2,0\n",
    "long, other words": "Time,target,value\n0,A,0\n0,B,0\n0,C,1\n1,A,0\n1,B,1\n1,C,0\n2,A,1\n2,B,1\n2,C,0\n",
}

TWO_SERIES = {
    "named": "series,time,A,B,C\nx,0,0,0,1\ny,0,1,1,1\nx,1,0,1,0\ny,1,1,0,0\nx,2,1,1,0\ny,2,0,0,0\n",
    "merged cells": "series,time,A,B,C\nx,0,0,0,1\n,1,0,1,0\n,2,1,1,0\ny,0,1,1,1\n,1,1,0,0\n,2,0,0,0\n",
    "letter case": "series,time,A,B,C\nWT,0,0,0,1\nwt,1,0,1,0\nwt,2,1,1,0\ny,0,1,1,1\ny,1,1,0,0\ny,2,0,0,0\n",
    "rep": "time,rep,A,B,C\n0,1,0,0,1\n0,2,1,1,1\n1,1,0,1,0\n1,2,1,0,0\n2,1,1,1,0\n2,2,0,0,0\n",
    "GeneNetWeaver": '"Time"\tA\tB\tC\n\n0\t0,1\t0,2\t0,9\n20\t0,2\t0,8\t0,1\n40\t0,9\t0,7\t0,2\n'
    "\n0\t0,8\t0,9\t0,8\n20\t0,9\t0,1\t0,1\n40\t0,1\t0,2\t0,2\n",
    "restart": TIDY + "0,1,1,1\n1,1,0,0\n2,0,0,0\n",
    "later restart": TIDY + "1,1,1,1\n2,1,0,0\n3,0,0,0\n",
    "header again": TIDY + "time,A,B,C\n0,1,1,1\n1,1,0,0\n2,0,0,0\n",
    "blank row, no times": "A,B,C\n0,0,1\n0,1,0\n1,1,0\n\n1,1,1\n1,0,0\n0,0,0\n",
    "rows": ",0h,1h,2h,0h,1h,2h\nA,0,0,1,1,1,0\nB,0,1,1,1,0,0\nC,1,0,0,1,0,0\n",
    "tidy, turned": "series,x,x,x,y,y,y\ntime,0,1,2,0,1,2\nA,0,0,1,1,1,0\nB,0,1,1,1,0,0\nC,1,0,0,1,0,0\n",
    "long": "series,gene,time,tpm\n"
    + "".join(
        f"{name},{gene},{time},{bit}\n"
        for name, course in zip("xy", TWO, strict=True)
        for time, state in enumerate(course.split())
        for gene, bit in zip("ABC", state, strict=True)
    ),
}


@pytest.mark.parametrize(("forms", "expected"), [(SAME_AS_TIDY, ONE), (TWO_SERIES, TWO)], ids=["one", "two"])
def test_every_form_reads_like_the_tidy_one(read, forms, expected):
    found = {}
    for name, content in forms.items():
        try:
            data = read(content)
            found[name] = (data.genes, courses(data))
        except InputError as error:
            found[name] = str(error)
    assert {name: got for name, got in found.items() if got != (("A", "B", "C"), expected)} == {}


@given(
    st.sampled_from("\t,; "),
    st.booleans(),
    st.lists(
        st.sampled_from(["Results", "Lab book, page 4", "# a; b, c", "", "Made by A. N. Other"]), max_size=4
    ),
    st.lists(st.lists(st.integers(-9999, 9999), min_size=3, max_size=3), min_size=2, max_size=6),
    st.integers(1, 3),
)
def test_delimiters_titles_and_decimal_marks_combine(tmp_path_factory, delimiter, comma, titles, rows, width):
    levels = np.array(rows)[:, :width] / 100 + 0.0001
    lines = [delimiter.join(["time", *"ABC"[:width]])]
    for time, row in enumerate(levels):
        cells = [f"{value:.4f}".replace(".", "," if comma and delimiter != "," else ".") for value in row]
        lines.append(delimiter.join([str(time), *cells]))
    path = tmp_path_factory.getbasetemp() / "combined.txt"
    path.write_text("\n".join([*titles, *lines]))
    assert np.allclose(read_series(path).series[0].levels, levels)


def test_windows_1252_is_read_even_if_it_shows_late(read):
    rows = "".join(f"gene{at},0,1\n" for at in range(30_000))
    assert read(f",t0,t1\n{rows}TNF-µ,1,0\n".encode("cp1252")).genes[-1] == "TNF-µ"


def test_a_workbook_reads_like_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["A title"])
    for row in (["time", "A", 7157, "C"], [timedelta(0), 0, False, 1], [timedelta(hours=30), 0, True, None]):
        book.active.append(row)
    book.create_sheet("about").append(["Made in May"])
    book.save(path := tmp_path / "data.xlsx")
    data = read_series(path)
    assert (data.genes, courses(data)) == (("A", "7157", "C"), ["001 01?"])
    for row in (["X", "Y"], [0, 1], [1, 1]):
        book["about"].append(row)
    book.save(path)
    with pytest.raises(InputError, match="--sheet"):
        read_series(path)
    assert read_series(path, sheet="about").genes == ("X", "Y")


def test_a_matrix_with_genes_in_rows_is_never_taken_for_many_genes(read):
    header = ",".join(f"V{at}" for at in range(1, 15))
    data = read(f",{header}\nG1{',0,1' * 7}\nG2{',1,1' * 7}\n")
    assert data.genes == ("G1", "G2") and len(data.series[0].states) == 14
    assert "genes in rows" in notes(data)


def test_numbers_can_be_the_names_of_genes(read):
    assert read(",0h,1h\n7157,0,1\n672,1,1\n").genes == ("7157", "672")


def test_unknown_values_are_never_0(read):
    data = read("time,A,B,C,D\n0,,NA,NaN,?\n1,1,0,1,0\n")
    assert courses(data) == ["???? 1010"] and "4 empty cells" in notes(data)


def test_a_row_of_empty_cells_is_a_time_point_if_there_are_only_genes(read):
    assert courses(read("A,B\n,\n0,1\n,\n1,1\n,\n")) == ["?? 01 ?? 11"]
    assert courses(read("time,A\n,\n0,1\n1,1\n,\n0,0\n1,0\n")) == ["1 1", "0 0"]


def test_uneven_times_are_accepted_with_a_note(read):
    data = read("time,A\n1h,0\n4h,1\n8h,1\n13h,0\n")
    assert data.series[0].times == ("1h", "4h", "8h", "13h")
    assert "one update" in notes(data) and "--steps" in notes(data)
    assert "--steps" not in notes(read("time,A\n0,0\n30 min,1\n1h,1\n"))


def test_an_input_called_treatment_is_a_gene(read):
    data = read("time,treatment,A\n0,0,0\n1,1,0\n2,1,1\n")
    assert (data.genes, courses(data)) == (("treatment", "A"), ["00 10 11"])


def test_a_counter_under_any_header_is_the_time(read):
    assert read("Zeit,A\n0,0.1\n5,0.2\n10,0.9\n15,0.8\n").genes == ("A",)
    assert read("T,A\n0,1\n1,0\n1,1\n").genes == ("T", "A")


@given(
    st.lists(
        st.sampled_from([*AWKWARD, "series", "Total", "notes", "Mouse", "hpi"]), min_size=2, unique=True
    ),
    st.data(),
)
def test_the_tidy_form_keeps_every_name(tmp_path_factory, genes, draw):
    bits = st.lists(st.sampled_from([0, 1, -1]), min_size=len(genes), max_size=len(genes))
    states = np.array([[1] * len(genes), *draw.draw(st.lists(bits, min_size=1, max_size=3))])
    held = draw.draw(st.dictionaries(st.sampled_from(genes), st.integers(0, 1), max_size=2))
    data = Dataset(tuple(genes), (Series(states, "=wt"), Series(states, "ko", perturbation=held)))
    path = tmp_path_factory.getbasetemp() / draw.draw(st.sampled_from(["tidy.csv", "tidy.tsv.gz"]))
    write_series(data, path)
    back = read_series(path)
    assert (back.genes, courses(back)) == (data.genes, courses(data))
    assert [(each.name, each.perturbation) for each in back.series] == [("=wt", {}), ("ko", held)]


def test_data_frames_and_arrays():
    states = np.array([[0, 0, 1], [0, 1, 0], [1, 1, 0]])
    frame = pd.DataFrame(states, columns=["A", "NA", "C"])
    for source in (frame, frame.assign(time=[0, 1, 2]), frame.set_axis(["0h", "1h", "2h"]).T):
        data = read_series(source)
        assert (data.genes, courses(data)) == (("A", "NA", "C"), ONE)
    assert courses(read_series(states)) == courses(read_series(states.tolist())) == ONE
    assert courses(read_series(np.stack([states, states]))) == ONE * 2
    assert courses(read_series([states, states[:2]])) == [*ONE, "001 010"]
    assert courses(read_series([[0, -1], [np.nan, 1]])) == ["0? ?1"]
    assert read_series(states * 2.5, genes=["x", "y", "z"]).genes == ("x", "y", "z")
    for bad in (np.zeros(3), [[0, 1], [1]], [[0, 1], [1, 2]], None, [["a"], ["b"]]):
        with pytest.raises(InputError):
            read_series(bad)


def test_a_plain_file_loads_no_heavy_library(file):
    heavy = "{'clevercsv', 'ftfy', 'pandas', 'pysat', 'python_calamine', 'xml', 'networkx', 'numba'}"
    script = f"import sys, satgrn.io; satgrn.io.read_series(sys.argv[1]); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, file(TIDY)], text=True).strip() == "set()"
