"""Sample sheets, several files, replicates, perturbations and the choice of genes."""

import pytest

from io_helpers import courses, notes
from satgrn.errors import InputError
from satgrn.io import read_gene_list, read_prior, read_series, read_steady_states

MATRIX = "\tA_C_0_5\tA_C_1\tA_C_2\tB_C_0_5\tB_C_2\nx\t0\t1\t1\t1\t0\ny\t1\t1\t0\t0\t0\n"
SHEET = """sample,series,time,perturbation
A_C_2,A,2,
A_C_1,A,1,
A_C_0_5,A,0.5,
B_C_0_5,B,0.5,y=0
B_C_2,B,2,y=0
"""


@pytest.mark.parametrize(
    "names",
    [
        "A_C_0_5,A_C_1,B_C_0_5,B_C_1",
        "r1_0h,r1_4h,r2_0h,r2_4h",
        "X0,X4,X0.1,X4.1",
        "rep1,rep2,rep3,rep4",
        "wt_0h_1,wt_0h_2,wt_0h_3,wt_0h_4",
        "wtA,wtB,koA,koB",
        "GSM10001,GSM10002,GSM10003,GSM10004",
    ],
)
def test_sample_names_that_hold_more_than_a_time_ask_for_a_sheet(read, names):
    with pytest.raises(InputError, match="--samples SHEET"):
        read(f",{names}\nx,0,1,1,0\ny,1,1,0,0\n")


@pytest.mark.parametrize("header", ["sample,series,time", "column,replicate,Time (h)", ",rep,hours"])
def test_a_sheet_gives_series_time_and_perturbation(read, file, header):
    data = read(MATRIX, samples=file(SHEET.replace("sample,series,time", header), "sheet.csv"))
    assert courses(data) == ["01 11 10", "10 ?? 00"]
    assert [each.perturbation for each in data.series] == [{}, {"y": 0}]


def test_a_sheet_may_leave_samples_out_but_not_mistype_them(read, file):
    data = read(MATRIX, samples=file(SHEET.partition("B_C")[0], "sheet.csv"))
    assert len(data.series) == 1 and "B_C_0_5, B_C_2" in notes(data)
    with pytest.raises(InputError, match=r"row 3.*'A_C1'.*A_C_1"):
        read(MATRIX, samples=file(SHEET.replace("A_C_1", "A_C1"), "sheet.csv"))


def test_files_are_matched_by_gene_name_and_not_by_position(file):
    first, second = file("A,B,AcrR\n0,1,1\n1,1,0\n1,0,0\n", "one.csv"), file("acrR,A\n0,1\n1,0\n", "two.csv")
    data = read_series([first, second])
    assert (data.genes, courses(data)) == (("A", "B", "AcrR"), ["011 110 100", "1?0 0?1"])
    assert "two.csv, and so unknown there: B" in notes(data)


def test_series_of_one_name_in_two_files_stay_apart(file):
    data = read_series([file("series,A\nwt,0\nwt,1\n", "one.csv"), file("series,A\nwt,1\nwt,1\n", "two.csv")])
    assert [each.name for each in data.series] == ["one wt", "two wt"]


def test_a_binary_file_keeps_its_values_beside_a_continuous_one(file):
    assert courses(read_series([file("A\n0\n1\n", "one.csv"), file("A\n900\n100\n", "two.csv")])) == [
        "0 1",
        "1 0",
    ]


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("time,A\n0,1\n1,2\n1,8\n1,11\n2,9\n", "row 4 repeats the time '1'"),
        ("gene,t0,t1,t2\nA,1,2,9\nA,1,8,9\nA,1,11,9\n", "one time: A"),
        ("time,A,A,A\n0,1,1,1\n1,2,8,11\n2,9,9,9\n", "one time: A"),
        ("gene,time,value\nA,0,1\nA,1,2\nA,2,9\nA,1,8\nA,1,11\n", "one time: A"),
    ],
)
def test_repeats_need_an_option_that_says_how_to_merge(read, content, place):
    with pytest.raises(InputError, match=f"{place}.*--merge"):
        read(content)
    for how, middle in {"mean": 7, "median": 8, "max": 11, "first": 2}.items():
        assert read(content, merge=how).series[0].levels.ravel().tolist() == [1, middle, 9]


def test_binary_replicates_vote_and_a_tie_is_unknown(read):
    assert courses(read("time,A,B\n0,0,1\n0,1,\n1,1,0\n1,1,0\n1,0,1\n", merge="mean")) == ["?1 10"]


def test_a_perturbation_overrules_the_cells_with_a_note(read):
    data = read("series,time,perturbation,A,B\nko,0,a=0; B = 1,0,1\nko,1,,1,1\n")
    assert data.series[0].perturbation == {"A": 0, "B": 1}
    assert "A=0 in series ko" in notes(data) and "B=1" not in notes(data)


def test_perturbations_tell_series_apart(read):
    data = read("replicate,perturbation,time,A,B\n1,,0,1,0\n1,A=0,0,0,1\n1,,1,1,1\n1,A=0,1,0,0\n")
    assert courses(data) == ["10 11", "01 00"] and data.series[1].perturbation == {"A": 0}


def test_genes_are_chosen_by_list_file_or_variance(read, file):
    table = "gene,t0,t1,t2\nflat,5,5.1,5\nbig,1,90,2\ntwice,1,2,3\ntwice,1,2,3\nsmall,1,9,2\n"
    assert read(table, genes="small, BIG").genes == ("small", "big")
    assert read(table, genes=file("symbol\nbig\nflat\n", "genes.txt")).genes == ("big", "flat")
    assert read(table, top_variable=2, merge="mean").genes == ("big", "small")
    with pytest.raises(InputError, match=r"no gene 'smal'\. The nearest name is 'small'"):
        read(table, genes="big,smal")
    with pytest.raises(InputError, match="Cannot read"):
        read(table, genes="absent.txt")


def test_a_list_of_regulators_may_be_wider_than_the_data(file):
    listed = read_gene_list(
        file("id\tTF\nE1\tMYC\nE2\tJUN\nE3\tfos\n", "tfs.txt"), ["FOS", "MYC"], wider=True
    )
    assert listed.genes == ("MYC", "FOS") and "JUN" in listed.notes[0]
    for names in ("MYC,JUN", file("JUN\n", "tfs.txt")):
        with pytest.raises(InputError, match="no gene 'JUN'"):
            read_gene_list(names, ["FOS", "MYC"], wider=True)


@pytest.mark.parametrize(
    "content",
    ["B,A\n0,1\n,0\n", "Cell types\nname,a,B\nstem,1,0\nskin,0,NA\n", "gene,stem,skin\nA,1,0\nB,off,?\n"],
)
def test_steady_states_are_matched_by_name(read, file, content):
    data = read("A,B,C\n0,1,1\n1,1,0\n")
    assert read_steady_states(file(content, "steady.csv"), data).tolist() == [[1, 0, -1], [0, -1, -1]]


def test_other_files_may_name_genes_that_were_left_out(file):
    data = read_series(file("A,B,C\n0,1,0\n1,1,0\n", "series.csv"), genes=["A", "B"])
    assert read_steady_states(file("C,B,A\n1,0,1\n", "steady.csv"), data).tolist() == [[1, 0]]
    with pytest.raises(InputError, match="left out 'C'"):
        read_prior(file("source,target,status\nC,A,required\n", "prior.csv"), data)


def test_steady_states_use_the_thresholds_of_the_data(read, file):
    data = read("A,B\n10,0.5\n30,0.1\n")
    assert read_steady_states(file("A,B\n15,0.4\n", "steady.csv"), data).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Fkh2,Swi4\n0,1\n", "nearest name is 'Swi5'"),
        ("Fkh2\n2\n", "row 2"),
        ("gene\nFkh2\nSwi5\n", "no column of values"),
        ("perturbation,Fkh2\nSwi5=0,1\n", "unperturbed"),
    ],
)
def test_bad_steady_states(read, file, content, message):
    with pytest.raises(InputError, match=message):
        read_steady_states(file(content, "steady.csv"), read("Fkh2,Swi5\n0,1\n1,1\n"))
