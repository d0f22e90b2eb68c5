"""A table is read on evidence, and where there is none the message names an option that reads it."""

import gzip
import math
import shlex

import numpy as np
import pytest

from io_helpers import CASES, by_gene, courses, notes
from satgrn.errors import InputError
from satgrn.io import read_series, read_steady_states, write_series
from satgrn.model import Dataset, Series

TWO = {"gA": "0011", "gB": "1001"}
THREE = TWO | {"gC": "0110"}


def typed(flags):
    """The keywords of read_series for these flags."""
    words, keywords = shlex.split(flags), {}
    while words:
        name = words.pop(0)[2:].replace("-", "_")
        keywords |= {"header": name == "header"} if "header" in name else {name: words.pop(0)}
    return keywords


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("time-as-gene.csv", TWO),
        ("label-as-gene.csv", {"gA": "001 101", "gB": "100 110"}),
        ("numeric-ids.csv", {"9001": "0011", "9044": "1001", "9107": "0110"}),
        ("long-form-target.csv", {"gA": "001", "gB": "100"}),
        ("ct-inverted.csv", TWO),
        ("raw-counts.csv", {"A": "00111100", "B": "00011110"}),
        ("total-row.csv", {"CycD": "1100 011", "Rb": "0110 101", "E2F": "0011 010"}),
        ("summary-rows.csv", THREE),
        ("time-order.csv", TWO),
        ("clock-workbook.xlsx", {"A": "0110", "B": "1100"}),
        ("missing-sample.csv", {"gA": "0011 0??1", "gB": "1001 1??0"}),
        ("midas.csv", {"pA": "0000 0111", "pB": "1111 1000", "LIG": "0000 1111"}),
        ("qpcr-export.csv", TWO),
        ("unlisted-columns/counts.txt", THREE),
        ("geo-matrix/matrix.txt", {"9001_at": "0011", "9002_at": "1001", "9003_s_at": "0110"}),
    ],
)
def test_files_as_people_have_them(name, expected):
    sheet = (CASES / name).with_name("sheet.csv")
    assert by_gene(read_series(CASES / name, samples=sheet if sheet.exists() else None)) == expected


def test_a_cell_with_only_a_style_does_not_enlarge_a_sheet():
    assert read_series(CASES / "styled-workbook.xlsx").series[0].states.shape == (4, 2)


def test_hours_past_midnight_in_a_workbook():
    assert read_series(CASES / "clock-workbook.xlsx").series[0].clock.tolist() == [0, 12, 24, 36]


def wide(header, labels, order=range(4)):
    values = ("10,300", "12,8", "400,9", "410,310")
    return f"{header},gA,gB\n" + "".join(f"{labels.split()[at]},{values[at]}\n" for at in order)


def rows(header, before="", after=""):
    return f"{header}\ngA,{before}10,12,400,410{after}\ngB,{before}300,8,9,310{after}\n"


def long(header, low=10, high=400):
    cells = (
        f"{gene},{at},{high if bit == '1' else low}.{at}" for gene in TWO for at, bit in enumerate(TWO[gene])
    )
    return "\n".join([header, *cells])


SHUFFLED = (2, 0, 3, 1)
READ = {
    **{
        word: wide(word, "0 6 24 48", SHUFFLED)
        for word in ("dpi", "ZT", "Week", "Age", "stage", "Hours post infection", "SamplingTime", "T", "min")
    },
    "pseudotime": wide("Pseudotime", "0.013 0.21 0.58 0.97", SHUFFLED),
    "months": wide("time", "0d 3wk 2mo 1y", SHUFFLED),
    "m among hours": wide("time", "0m 30m 2h 1d", SHUFFLED),
    "m after days": wide("time", "1d 2w 1m 3m"),
    "M after hours": wide("time", "0h 12h 1M 6M"),
    "intervals": wide("stage", "0-2h 2-4h 10-12h 12-14h", SHUFFLED),
    "names last": "0h,1h,2h,4h,Symbol\n10,12,400,410,gA\n300,8,9,310,gB\n9,9,9,9,__ambiguous\n",
    "long, a name retyped": long("gene,time,value").replace("gA,2", "GA,2"),
    "one mouse": wide("time,Mouse", "0,1 1,1 2,1 3,1"),
    "a library size": rows("gene,0h,1h,2h,4h") + "Library size,9e3,8e4,9e3,1e4\n",
    "a mean in another language": wide("series,time", "a,0 a,1 a,2 a,3") + "Mittel,1.5,208,156.75\n",
    "long, Ct in words": long("gene,time,Threshold cycle", 31, 20),
    "Ct beside the times": "gene,Ct 0h,Ct 1h,Ct 2h,Ct 3h\ngA,31.2,31,20.2,20\ngB,19.9,30,30.4,20.1\n",
    "embryonic days": wide("stage", "E8.5 E9.5 E10.5 E12.5", SHUFFLED),
    "negative times": wide("time", "-2h -1h 0h 1h", SHUFFLED),
    "a coarser time too": wide("day,hours", "0,0 0,12 1,24 1,36", SHUFFLED),
    "times in sample names": wide("sample,replicate", "wt_0h,1 wt_30min,1 wt_2h,1 wt_1d,1", SHUFFLED),
    "a covariate": wide("time,RIN", "0,9.1 1,8.7 2,9.6 3,7.9"),
    "a mouse a sample": wide("time,Mouse", "0,17 1,4 2,31 3,8"),
    "mean and spread": wide("hpi", "0 6 24 48") + "Mean,208,156.75\nSD,227,171\n",
    "a sum in another language": wide("time", "0 1 2 3") + "Summe,832,627\n",
    "a footnote": "series,time,gA,gB\n"
    + wide("", "a,0 a,1 a,2 a,3").partition("\n")[2]
    + "\nMeasured in May\n",
    "a length": rows("gene,Length,0h,1h,2h,4h", "1500,"),
    "another identifier": rows("symbol,entrez,0h,1h,2h,4h", "7157,"),
    "a mean beside the samples": rows("gene,0h,1h,2h,4h,Average", after=",208"),
    "statistics beside the samples": rows("gene,t0,t1,t2,t4,log2FoldChange,padj", after=",1.2,0.01"),
    "named after files": rows("Geneid,bam/t0.bam,bam/t1.bam,bam/t2.bam,bam/t4.bam"),
    "STAR's totals": rows("gene,0h,1h,2h,4h\nN_unmapped,9e5,1e6,8e5,2e6\nN_noFeature,1e5,1e6,8e5,2e5"),
    "the logarithm of 0": "time,gA,gB\n0,-Inf,8.2\n1,-0.3,-Inf\n2,8.6,0.1\n3,8.7,8.3\n",
    "plus and minus": "time,gA,gB\n0,-,+\n1,-,-\n2,+,-\n3,+,+\n",
    "long, a known gene": long("Protein,hpi,Wert"),
    "long, a known value": long("Gen,time,TPM"),
    "long, delta Ct": long("Assay,time,ΔCt", 12, 3),
    "Ct in the title": "Ct values\n" + "time,gA,gB\n0,31.2,19.9\n1,31,30\n2,20.2,30.4\n3,20,20.1\n",
    "Ct in the corner": "Cq,0h,1h,2h,3h\ngA,31.2,31,20.2,20\ngB,19.9,30,30.4,20.1\n",
    "Ct by its gaps": "time,gA,gB\n0,Undetermined,19.9\n1,31,30\n2,20.2,Undetermined\n3,20,20.1\n",
    "MaxQuant": "Protein IDs\tPeptides\tIntensity\t"
    + "".join(f"{kind} {at}h\t" for kind in ("Intensity", "LFQ intensity") for at in range(4))
    + "Reverse\tid\ngA\t4\t9\t1\t9\t1\t9\t1e5\t2e5\t4e7\t5e7\t\t0\n"
    "gB\t7\t9\t1\t9\t1\t9\t3e7\t1e5\t2e5\t4e7\t\t1\n"
    "REV__gC\t1\t9\t1\t9\t1\t9\t1\t1\t1\t1\t+\t2\n",
}


@pytest.mark.parametrize("name", READ)
def test_what_a_table_shows_is_read(read, name):
    assert by_gene(read(READ[name])) == TWO


ASKED = {
    "no header": (rows("")[1:], "--no-header"),
    "a header of odd numbers": (rows("Thing,3,17,18,61"), "--header"),
    "an unknown clock": (wide("Zeit", "0 6 24 48", SHUFFLED), "--time-column Zeit"),
    "an unknown clock, last": ("gA,gB,Tag\n10,300,1\n12,8,2\n400,9,4\n410,310,8\n", "--time-column Tag"),
    "a counter": (wide("time,Lfd", "0,11 6,12 24,13 48,14"), "--ignore-column Lfd"),
    "a number in front": (wide("Tier,time", "31,0 7,6 19,24 4,48"), "--ignore-column Tier"),
    "words": (wide("time,Who", "0,Ann 1,Bo 2,Cy 3,Di"), "--ignore-column Who"),
    "a ramp": ("time,gA,gB\n0,10,300\n1,20,8\n2,30,9\n3,40,310\n", "--gene-column gA"),
    "an unknown annotation": (rows("gene,Laenge,0h,1h,2h,4h", "1500,"), "--ignore-column Laenge"),
    "numbered samples": (rows("gene,S1,S2,S3,S4"), "--time-column none"),
    "tissues": (rows("gene,liver,brain,heart,lung"), "--time-column none"),
    "donors": (rows("gene,D1,D2,D3,D4"), "--time-column none"),
    "a word among times": (wide("time", "naive 1h 2h 4h"), "--time-column none"),
    "midnight": (wide("time", "18:00 22:00 02:00 06:00"), "--time-column none"),
    "minutes or months": (wide("time", "0d 7d 1M 6M", SHUFFLED), "--time-unit month"),
    "m among days": (wide("time", "0m 45m 1d 2d"), "--time-unit minute"),
    "numbered animals": (rows("gene,101,102,103,104"), "--time-column none"),
    "a first gene that rises": ("ACTB,0,2,4,8\n" + rows("")[1:], "--no-header --genes gA,gB"),
    "fold changes": ("By the ΔΔCt method\n" + wide("time", "0 1 2 3"), "--scale linear"),
    "no unit": (wide("time", "0 30min 2 4h"), "--time-unit hour"),
    "day and hour": (wide("day,hour", "1,8 1,20 2,6 2,18", SHUFFLED), "--time-column day,hour"),
    "date and time": (
        wide("date,time", "2024-03-01,08:00 2024-03-01,20:00 2024-03-02,08:00 2024-03-02,20:00"),
        "--time-column date,time",
    ),
    "long, unknown words": (long("Gen,time,Wert"), "--gene-column Gen"),
}


@pytest.mark.parametrize("name", ASKED)
def test_each_question_names_an_option_that_reads_the_file_unedited(read, name):
    content, flags = ASKED[name]
    with pytest.raises(InputError) as question:
        read(content)
    assert flags.partition(" --")[0] in str(question.value)
    assert by_gene(read(content, **typed(flags))) == TWO


@pytest.mark.parametrize("name", ["names-as-times.csv", "accessions.csv", "replicate-names.csv"])
def test_a_number_in_a_sample_s_name_is_not_a_time(name):
    with pytest.raises(InputError, match="--samples"):
        read_series(CASES / name)


def test_a_table_with_no_header(read):
    with pytest.raises(InputError, match="no header"):
        read_series(CASES / "no-header.csv")
    expected = {"gA": "1010", "gB": "1001", "gC": "0110"}
    assert by_gene(read_series(CASES / "no-header.csv", header=False)) == expected
    assert by_gene(read("2,400,9\n0,10,300\n", header=False, time_column=1)) == {"G1": "01", "G2": "10"}
    headless = long("").lstrip()
    with pytest.raises(InputError, match="--gene-column 1 --time-column 2 --value-column 3"):
        read(headless, header=False)
    assert by_gene(read(headless, header=False, gene_column=1, time_column=2, value_column=3)) == TWO


@pytest.mark.parametrize("header", ["Maus", "Animal ID", "donor", "Bio rep"])
@pytest.mark.parametrize("order", [range(4), (0, 2, 1, 3)])
def test_a_column_that_tells_repeated_times_apart_names_the_series(read, header, order):
    assert by_gene(read(wide(f"time,{header}", "0,1 1,1 0,2 1,2", order))) == {"gA": "00 11", "gB": "10 01"}


def test_genes_that_are_called_like_other_things_stay_genes(read):
    assert read("X,time,Dpt,run,h\n0,0,40,1,0\n1,1,7,0,1\n1,2,25,1,1\n", binarize="otsu").genes == (
        "X",
        "Dpt",
        "run",
        "h",
    )


def test_a_column_that_is_not_there_is_named(read):
    with pytest.raises(InputError, match="no column 'Zeit', which --time-column names"):
        read(wide("time", "0 1 2 3"), time_column="Zeit")


def test_an_instrument_s_export(read):
    preamble = "".join(f"* Setting {at} = some value\n" for at in range(30))
    wells = [("NTC", "gA", "Undetermined"), ("", "", "")] + [
        (f"{at}h", gene, f"{20 if bit == '1' else 31}.{copy}")
        for gene in TWO
        for at, bit in enumerate(TWO[gene])
        for copy in (1, 2)
    ]
    body = "".join(
        f"{at}\tA{at}\t{name}\t{gene}\tFAM\t25.0\t{ct}\n" for at, (name, gene, ct) in enumerate(wells)
    )
    export = (
        f"{preamble}\n[Results]\nWell\tWell Position\tSample Name\tTarget Name\tReporter\tCt Mean\tCT\n{body}"
    )
    with pytest.raises(InputError, match="--merge mean"):
        read(export, "plate.txt")
    data = read(export, "plate.txt", merge="mean")
    assert by_gene(data) == TWO and "2 wells" in notes(data) and "Ct values" in notes(data)


@pytest.mark.parametrize(
    ("suffix", "form"),
    [
        (".counts.txt", "gA\t{0}\ngB\t{1}\n__no_feature\t99999\n"),
        (
            "_ReadsPerGene.out.tab",
            "N_unmapped\t9\t9\t9\nN_noFeature\t9\t8\t7\ngA\t{0}\t1\t{0}\ngB\t{1}\t0\t{1}\n",
        ),
        (".csv", "gene,count\ngA,{0}\ngB,{1}\n"),
    ],
    ids=["htseq", "STAR", "headed"],
)
def test_a_file_of_counts_for_each_sample(file, suffix, form):
    counts = [(10, 300), (12, 8), (400, 9), (410, 310)]
    timed = [file(form.format(*counts[at]), f"wt_{at}h{suffix}") for at in SHUFFLED]
    assert by_gene(read_series(timed)) == TWO
    coded = [file(form.format(*counts[at]), f"SRR10{at}{suffix}") for at in SHUFFLED]
    with pytest.raises(InputError, match="--samples"):
        read_series(coded)
    sheet = file("sample,hpi\n" + "".join(f"SRR10{at},{at}\n" for at in range(4)), "sheet.csv")
    assert by_gene(read_series([*coded, file(form.format(1, 2), f"other{suffix}")], samples=sheet)) == TWO


def test_genes_are_picked_by_a_column_of_symbols(read):
    table = "id,symbol,0h,1h,2h,4h\nE1,gA,10,12,400,410\nE2,,1,2,3,4\nE3,gX /// gB,300,8,9,310\n"
    assert by_gene(read(table, genes="gA,gB")) == TWO
    assert read(table, genes="E3,gA").genes == ("E3", "gA")
    assert read(table).genes == ("E1", "E2", "E3")
    assert read(table, gene_column="symbol").genes == ("gA", "E2", "gX /// gB")
    with pytest.raises(InputError, match="no gene 'gAA'"):
        read(table, genes="gAA,gB")


@pytest.mark.parametrize(
    ("schedules", "expected"),
    [
        (["0 1 3", "0 2 3", "0 1 2"], ["11?1", "1?11", "111"]),
        (["0h 30min 1h", "0 1h"], ["111", "1?1"]),
        (["early mid late", "early late"], ["111", "1?1"]),
        (["0 2 4 6", "1 3 5 7"], ["1111", "1111"]),
        (["0 2 4 6", "0 2 4 6", "0 3 6"], ["1111", "1111", "111"]),
        (["0 1 2 3", "1 2"], ["1111", "11"]),
    ],
)
def test_a_missing_sample_is_unknown_where_the_other_series_show_the_grid(read, schedules, expected):
    table = "".join(f"s{at},{time},1\n" for at, times in enumerate(schedules) for time in times.split())
    assert by_gene(read("series,time,A\n" + table))["A"].split() == expected


def test_a_file_given_twice_counts_once(file):
    content = wide("time", "0 1 2 3")
    path, copy = file(content), file(gzip.compress(content.encode()), "copy.csv.gz")
    for sources in ([path, path], [path, copy]):
        data = read_series(sources)
        assert by_gene(data) == TWO and "counts once" in notes(data)


@pytest.mark.parametrize(
    "options",
    [
        {"merge": "mean"},
        {"sheet": "one"},
        {"scale": "log"},
        {"threshold": 3},
        {"top_variable": 5},
        {"time_unit": "day"},
        {"decimal": "comma"},
    ],
)
def test_an_option_that_changes_nothing_says_so(read, options):
    table = "replicate,time,A\n1,0h,0\n1,1h,1\n2,0h,1\n2,1h,1\n"
    assert f"--{next(iter(options)).replace('_', '-')} changed nothing" in notes(read(table, **options))
    assert "changed nothing" not in notes(read(table))


def test_midas_inhibitors_hold_their_targets_off(read):
    data = read(
        "TR:c:CellLine,TR:egf,TR:meki,TR:erk:Inhibitors,DA:erk,DA:akt,DV:erk,DV:akt\n"
        "1,0,0,0,0,0,0.1,0.2\n1,1,0,0,10,10,0.9,0.8\n1,1,1,0,10,10,0.2,0.9\n1,1,0,1,10,20,0.1,NaN\n"
    )
    assert data.genes == ("erk", "akt", "egf", "mek")
    assert {each.name: (each.perturbation, each.times) for each in data.series} == {
        "untreated": ({"egf": 0}, ("0",)),
        "egf": ({"egf": 1}, ("0", "10")),
        "egf+meki": ({"egf": 1, "mek": 0}, ("0", "10")),
        "egf+erk": ({"egf": 1, "erk": 0}, ("0", "10", "20")),
    }


def test_the_clock_has_one_unit_for_all_series(read, file):
    def clocks(data):
        return [each.clock.tolist() for each in data.series]

    assert clocks(read("series,time,A\na,30min,0\na,2h,1\nb,1d,0\nb,2d,1\n")) == [[0.5, 2], [24, 48]]
    assert clocks(read("time,A\n10 min,0\n25 min,1\n")) == [[10, 25]]
    assert clocks(read("time,A\nearly,0\nlate,1\n")) == clocks(read(",V1,V2\nA,0,1\n")) == [[0, 1]]
    files = [file("Time (h),A\n0,0\n1,1\n", "a.csv"), file("time_min,A\n0,1\n90,1\n", "b.csv")]
    assert clocks(read_series(files)) == [[0, 1], [0, 1.5]]
    states = np.zeros((3, 1))
    assert Series(states, times=("0", "2.5", "Steady")).clock.tolist() == [0, 2.5, math.inf]
    assert Series(states, times=("a", "b", "c")).clock.tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="steady ones last"):
        Series(states, times=("0", "steady", "2"))


@pytest.mark.parametrize(
    "content",
    [
        "series,time,A,B\nx,Steady,1,1\nx,0,0,1\nx,1,1,0\nx,steady,1,1\n",
        "time,A,B\n0,0,1\n1,1,0\nSTEADY,1,1\nsteady,1,1\n",
        "gene,steady,0h,1h,steady\nA,1,0,1,1\nB,1,1,0,1\n",
        "gene,time,value\nA,0,0\nA,1,1\nB,0,1\nB,1,0\n" + "A,steady,1\nB,steady,1\n" * 2,
    ],
)
def test_steady_samples_come_last_and_are_no_end_of_a_transition(read, tmp_path, content):
    data = read(content)
    assert courses(data) == ["01 10 11 11"] and data.series[0].steady.tolist() == [False, False, True, True]
    assert data.transitions.after.tolist() == [[1, 0]]
    write_series(data, tmp_path / "tidy.csv")
    assert read_series(tmp_path / "tidy.csv").series[0].times[2:] == ("steady", "steady")


def test_steady_samples_may_be_the_only_data(read, file):
    screen = read("time,perturbation,A,B\nsteady,,0.9,0.8\nsteady,A=0,0.0,0.1\nsteady,B=0,0.8,0.0\n")
    sheet = file(
        "sample,series,time,perturbation\nw,wt,steady,\nx,a,steady,A=0\ny,b,steady,B=0\n", "sheet.csv"
    )
    for data in (screen, read("gene,w,x,y\nA,0.9,0,0.8\nB,0.8,0.1,0\n", samples=sheet)):
        assert courses(data) == ["11", "00", "10"] and data.transitions.before.shape == (0, 2)
        assert [each.perturbation for each in data.series] == [{}, {"A": 0}, {"B": 0}]
    assert courses(read("gene,time,value\nA,steady,1\nB,steady,0\n")) == ["10"]
    assert courses(read("series,time,perturbation,A,B\nko,steady,A=0,0,0\nko,steady,,0,1\n")) == ["00 01"]
    assert Dataset(("A",), (Series(np.ones((1, 1)), times=("steady",)),)).transitions.time.size == 0


def test_a_steady_state_needs_a_known_value(read, file):
    data = read("A,B,C\n0,1,1\n1,1,0\n")
    with pytest.raises(InputError, match="row 3 gives no gene a value"):
        read_steady_states(CASES / "dash-state.csv", data)
    assert read_steady_states(file("A,B,C\n+,+,-\n-,-,-\n", "s.csv"), data).tolist() == [[1, 1, 0], [0, 0, 0]]


def test_names_that_differ_in_letter_case_stay_apart_if_a_sample_has_both(read):
    assert by_gene(read("gene,time,value\ndl,0,0\nDl,0,1\ndl,1,1\nDl,1,0\n")) == {"dl": "01", "Dl": "10"}


def test_the_file_s_order_serves_in_long_form_in_a_sheet_and_beside_steady_samples(read, file):
    table = "gene,time,value\nA,naive,0\nA,2h,1\nA,steady,0\nB,naive,1\nB,2h,1\nB,steady,0\n"
    data = read(table, time_column="none")
    assert courses(data) == ["01 11 00"] and data.series[0].steady.tolist() == [False, False, True]
    sheet = file("sample,series\ny,a\nx,a\n", "sheet.csv")
    assert courses(read("gene,x,y\nA,0,1\nB,1,1\n", samples=sheet, time_column="none")) == ["11 01"]
