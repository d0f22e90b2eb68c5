"""Tables as labs have them: sample sheets, headers of several rows, statistics, and instruments' exports."""

import pytest

import satgrn
from io_helpers import CASES, advice_in, by_gene, notes
from satgrn.errors import InputError
from satgrn.io import read_prior, read_series, read_states

LABS = CASES / "labs"
SIX_COLUMNS = "\nA,1.1,1.2,5.1,5.2,5.3,5.0\nB,7.1,7.2,7.0,7.3,2.2,2.1\n"
FOUR_GENES = "\n0,1,0.1,1,0.1\n2,5,0.5,1.1,0.1\n4,5.2,0.4,6,0.7\n6,1.2,0.1,6.3,0.6\n"
MATRIX = ",s1,s2,s3,s4\nA,1,8,8.5,1.5\nB,8,8.5,1,1.5\n"
ONE_COURSE = {"A": "0110", "B": "1100"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("times-over-replicates.csv", {"A": "011 011 011", "B": "001 001 001", "C": "110 110 110"}),
        ("pvalue-block.csv", {"A": "100", "B": "011", "C": "100"}),
        ("fc-and-p.csv", {"A": "100", "B": "011"}),
        ("sd-columns.csv", {"A": "0110", "B": "0011"}),
        ("names-last.tsv", {"A": "0110", "B": "0011", "C": "1100"}),
        ("coldata.csv", ONE_COURSE),
        ("inferelator.tsv", {"A": "011", "B": "110"}),
        ("biorad.csv", {"Fos": "0011", "Jun": "0110"}),
        ("40-minus-ct.csv", {"IL6": "0011", "TNF": "1100"}),
        ("long-advice.tsv", {"miR-a": "011", "miR-b": "110", "miR-c": "001"}),
        ("commented-header.txt", {"A": "1100", "B": "0110"}),
        ("midas.csv", {"MEK": "00 01 0?", "ERK": "00 01 00", "EGF": "00 11 11"}),
    ],
)
def test_files_as_labs_have_them(name, expected):
    path = LABS / name
    sheet = next(LABS.glob(f"{path.stem}-sheet.*"), None)
    assert by_gene(read_series(path, samples=sheet)) == expected


@pytest.mark.parametrize(
    "header",
    [
        "time,0,0,4,4,8,8\nrep,1,2,1,2,1,2\ngene,,,,,,",
        "Time (h),0,,4,,8,\nReplicate,1,2,1,2,1,2",
        "Table 2\n\n,Day 1,,Day 2,,Day 3,\nGene,Rep 1,Rep 2,Rep 1,Rep 2,Rep 1,Rep 2",
        "Gene,1,,2,,3,\n,a,b,a,b,a,b",
        "sample,S1,S2,S3,S4,S5,S6\ntime,0h,0h,4h,4h,8h,8h\ngenotype,wt,ko,wt,ko,wt,ko",
        ",0h,,4h,,8h,\nMean of two wells,,,,,,\n,,,,,,\nGene,1,2,1,2,1,2",
        ",0h,,4h,,8h,\nDetails,Values,,,,,\nGene,1,2,1,2,1,2",
        ",0h,,4h,,8h,\nGene,1E+00,2,1,2.0,1,2",
        "Gene,0h,Unnamed: 2,4h,Unnamed: 4,8h,Unnamed: 6\n,1,2,1,2,1,2",
        ",0h,,4h,,8h,\nGene,A:Y1,A:Y2,B:Y1,B:Y2,C:Y1,C:Y2",
    ],
)
def test_the_times_are_found_among_the_rows_of_a_header(read, header):
    assert by_gene(read(header + SIX_COLUMNS)) == {"A": "011 011", "B": "110 110"}


@pytest.mark.parametrize(
    ("header", "advice", "expected"),
    [
        (",1,,,2,,\nGene,1,2,3,1,2,3", ("time_column", "row 2"), "001 111"),
        (",Day 1,,,Day 2,,\nGene,0h,4h,8h,0h,4h,8h", ("time_column", "row 1,row 2"), "001111"),
        (",TPM,,,Counts,,\nGene,0h,4h,8h,0h,4h,8h", ("value_column", "TPM"), "001"),
        (",Mittel,,,SD,,\nGene,0h,4h,8h,0h,4h,8h", ("ignore_column", "SD"), "001"),
        (",0h,,4h,,8h,\nGene,WT,p,WT,p,WT,p", ("ignore_column", "p"), "011"),
        (",LD,,,SD,,\nGene,0h,4h,8h,0h,4h,8h", ("series_column", "row 1"), "001 111"),
        (",Ratio,,,Score,,\nGene,0h,4h,8h,0h,4h,8h", ("value_column", "Ratio"), "001"),
        (",0h,,4h,,8h,\nGene,S1,S2,S3,S4,S5,S6", ("merge", "mean"), "011"),
        ("Gene,0,15,30,45,1h,2h", ("time_unit", "minute"), "001111"),
        ("Gene,0,15min,30min,1h,2,4", ("time_unit", "hour"), "001111"),
        ("Inverted Ct\nGene,0h,1h,2h,3h,4h,5h", ("scale", "linear"), "001111"),
    ],
)
def test_a_header_with_two_meanings_is_a_question(read, header, advice, expected):
    with pytest.raises(InputError) as question:
        read(header + SIX_COLUMNS)
    assert advice in advice_in(str(question.value))
    assert by_gene(read(header + SIX_COLUMNS, **dict([advice])))["A"] == expected


def test_a_heading_above_distinct_times_or_genes_changes_nothing(read):
    assert by_gene(read(",Early,,,Late,,\nGene,0h,1h,2h,8h,12h,24h" + SIX_COLUMNS))["A"] == "001111"
    assert read(",Cytokines,,TFs,\ntime,A,B,C,D" + FOUR_GENES).genes == tuple("ABCD")
    assert read("time,A,B,C,D\nh,AU,AU,pg/ml,AU" + FOUR_GENES).genes == tuple("ABCD")


def test_a_remark_between_the_rows_of_a_header_hides_no_statistic(read):
    top, rest = (LABS / "pvalue-block.csv").read_text().split("\n", 1)
    for remark in ("Table 2,,,,,,\n,,,,,,", "Details,Values,,,,,"):
        assert by_gene(read(f"{top}\n{remark}\n{rest}")) == {"A": "100", "B": "011", "C": "100"}


def test_a_header_may_have_four_rows(read):
    header = ",WT,,,,KO,,,\n,0h,,4h,,0h,,4h,\n,a,b,a,b,a,b,a,b\nGene" + ",TPM" * 8
    data = read(header + "\nA,1.1,1.2,5.1,5.2,1.1,1.3,1.2,1.1\nB,7.1,7.2,2.1,2.2,7.3,7.1,7.2,7.1\n")
    assert by_gene(data) == {"A": "01 01 00 00", "B": "10 10 11 11"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Time (h),A,,B,\n,A:Y1,A:Y2,B:Y1,B:Y2", {"A": "0110 0000", "B": "0011 0000"}),
        (",A,A,B,B\n,mean,std,mean,std\ntime,,,,", {"A": "0110", "B": "0011"}),
        ("time,A,,B,\n,2^-ddCt,SD,2^-ddCt,SD", {"A": "0110", "B": "0011"}),
    ],
)
def test_genes_above_their_replicates_or_statistics(read, header, expected):
    assert by_gene(read(header + FOUR_GENES)) == expected


@pytest.mark.parametrize("content", ["Gene,0h,,4h,,8h," + SIX_COLUMNS, "Time (h),A,,B," + FOUR_GENES])
def test_merged_cells_need_a_row_under_them(read, content):
    with pytest.raises(InputError, match="row 1 has one label for several columns"):
        read(content)


def test_a_label_in_the_middle_of_its_columns_is_refused(read):
    with pytest.raises(InputError, match="column 2 has no label in row 1"):
        read(",,0h,,,4h,\nGene,1,2,3,1,2,3" + SIX_COLUMNS)


@pytest.mark.parametrize(
    "header",
    [
        "A,SD,B,SD",
        "A,sd,B,sd.1",
        "mean_A,se_A,mean_B,se_B",
        "A (mean),A (SEM),B (mean),B (SEM)",
        "A,p,B,p",
        "A,A lower CI,B,B conf.low",
        "A (40-Ct),A SD,B (40-Ct),B SD",
        "A (-dCt),A SD,B (-dCt),B SD",
    ],
)
def test_a_statistic_is_no_gene(read, header):
    data = read(f"time,{header}{FOUR_GENES}")
    assert by_gene(data) == {"A": "0110", "B": "0011"}
    assert "statistics" in notes(data)


@pytest.mark.parametrize("header", ["ERK,ERK_p,AKT,pAKT", "sd,yki,se,cv", "N,p,q,Max", "cv,cv-2,fdrA,ci"])
def test_genes_that_are_called_like_statistics_stay(read, header):
    assert read(f"time,{header}{FOUR_GENES}").genes == tuple(header.split(","))


@pytest.mark.parametrize(
    "content",
    [
        "gene,time,mean,sd,n\nA,0,1.1,.3,3\nA,1,5.1,.1,3\nB,0,4.1,.1,3\nB,1,1.1,.3,3\n",
        "gene,stat,0h,1h\nA,mean,1,5\nA,sd,.3,.2\nB,mean,5,1\nB,sd,.1,.2\n",
        "gene,0h,1h\nA,1,5\nA_sd,.3,.2\nB,5,1\nB_sd,.1,.2\n",
        "time,A,B\n0,1.1 ± 0.3,5 ± 0.1\n1,5.1 ± 0.2,1 ± 0.2\n",
        "time,A,A_sd,A_n,B,B_min,B_max\n0,1.1,.3,3,5,4,6\n1,5.1,.2,4,1,.5,2\n",
        "time,A,A (SEM),A (n),B,B (SEM),B (n)\n0,1.1,.3,3,5,.4,3\n1,5.1,.2,4,1,.5,4\n",
        ",1h,,4h,\ngene,RNA,Bonferroni,RNA,Bonferroni\nA,1.1,.9,5.1,.01\nB,5.1,.01,1.1,.8\n",
        "gene,1h,1h p,4h,4h p\nA,1.1,ns,5.1,<0.001\nB,5.1,0.01,1.1,0.8\n",
        "Ratio,,\ngene,1h,4h\nA,1.1,5\nB,5,1.1\n,,\np-value,,\ngene,1h,4h\nA,.9,.01\nB,.01,.8\n",
    ],
)
def test_statistics_in_rows_and_in_cells(read, content):
    assert by_gene(read(content)) == {"A": "01", "B": "10"}


def test_a_gene_s_p_beside_it_is_a_question_if_it_looks_like_p_values(read):
    content = "time,A,A_p\n0,1.1,0.9\n2,5.1,0.001\n"
    with pytest.raises(InputError, match=r"--ignore-column A_p, and else --gene-column A_p"):
        read(content)
    assert by_gene(read(content, ignore_column="A_p")) == {"A": "01"}
    assert read(content, gene_column="A_p").genes == ("A", "A_p")


@pytest.mark.parametrize(
    "form", ["{}_q", "{} Sig.", "{} Pr(>|t|)", "{}_p_holm", "{}_upper", "{} [IQR]", "{}, StAbw", "BH.{}"]
)
@pytest.mark.parametrize("in_rows", [False, True])
def test_a_twin_of_every_gene_is_a_question(read, form, in_rows):
    names = ("A", form.format("A"), "B", form.format("B"))
    rows = [("gene" if in_rows else "time", *names), *(row.split(",") for row in FOUR_GENES.split())]
    content = "\n".join(map("\t".join, zip(*rows, strict=True) if in_rows else rows))
    with pytest.raises(InputError, match="each gene has a further entry") as question:
        read(content)
    as_statistics, as_genes = advice_in(str(question.value))
    assert by_gene(read(content, **dict([as_statistics]))) == {"A": "0110", "B": "0011"}
    assert read(content, **dict([as_genes])).genes == names


def test_twins_that_cannot_be_statistics_are_genes(read):
    for header in ("A,A_p,B,B_p", "A,A.1,B,B.1", "A_rna,A_protein,B_rna,B_protein", "A,A_q,B,C"):
        assert read(f"time,{header}{FOUR_GENES}").genes == tuple(header.split(","))
    assert len(read("time,A,A_on,B,B_on\n0,1,0,0,1\n1,0,1,1,0\n").genes) == 4


@pytest.mark.parametrize(
    "forms", [("{}", "{} Sig."), ("{}", "{} q"), ("mean_{}", "IQR_{}"), ("expr_{}", "sig_{}")]
)
def test_a_twin_of_every_sample_is_a_question(read, file, forms):
    names = [form.format(time) for time in ("0h", "2h", "12h") for form in forms]
    content = ",".join(["Gene", *names]) + SIX_COLUMNS
    with pytest.raises(InputError, match="each sample has a further entry") as question:
        read(content)
    as_statistics, as_samples = advice_in(str(question.value))
    assert by_gene(read(content, **dict([as_statistics]))) == {"A": "011", "B": "110"}
    assert as_samples == ("samples", "SHEET")
    rows = "".join(f"{name},s{at % 2},{at // 2}\n" for at, name in enumerate(names))
    sheet = file(f"sample,series,time\n{rows}", "sheet.csv")
    assert by_gene(read(content, samples=sheet)) == {"A": "011 011", "B": "110 110"}


def test_limma_s_table_is_read_as_advised(read):
    header = ",".join(f"{word}.{time}" for time in ("2h", "6h") for word in ("logFC", "t", "P.Value", "B"))
    content = f"gene,{header}\nA,0.1,0.3,0.7,9,3.1,10.3,1e-9,-5\nB,2.5,6.2,1e-5,-6,0.1,0.2,0.8,4\n"
    with pytest.raises(InputError, match=r"\(B.2h, B.6h\)") as question:
        read(content)
    assert by_gene(read(content, **dict(advice_in(str(question.value))[:1]))) == {"A": "01", "B": "10"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (MATRIX, [("time_column", "none"), ("genes_in", "columns")]),
        ("sample,A,B\nfirst,1,8\nsecond,8,1\n", [("time_column", "none"), ("genes_in", "rows")]),
        ("gene_id" + MATRIX, [("time_column", "none")]),
        ("sample,gene,value\nx,A,1\ny,A,8\nx,B,8\ny,B,1\n", [("time_column", "none")]),
        (",Wert_0h,Fehler_0h,Wert_2h,Fehler_2h\nA,1.1,0.1,5.1,0.3\n", [("genes_in", "columns")]),
    ],
)
def test_samples_without_times_are_offered_only_what_could_be_true(read, content, expected):
    with pytest.raises(InputError, match="do not say which series") as question:
        read(content)
    assert advice_in(str(question.value)) == [("samples", "SHEET"), *expected]


def test_a_question_on_two_labels_says_which_holds_the_levels(read):
    content = ",0h,,2h,,12h,\nGene,Mean,Sig.,Mean,Sig.,Mean,Sig." + SIX_COLUMNS
    both_ways = "under 'Mean', give --value-column Mean. If they are under 'Sig.', .* --ignore-column Mean"
    with pytest.raises(InputError, match=both_ways):
        read(content)
    assert by_gene(read(content, value_column="Mean")) == {"A": "011", "B": "110"}


def test_a_genome_keeps_the_genes_that_look_like_statistics(read):
    genes = ("cv", "cv-d", "d", "SD", *(f"CG{at}" for at in range(100)))
    assert read("gene,0h,1h\n" + "".join(f"{gene},1.5,7\n" for gene in genes)).genes == genes


def test_a_first_gene_is_no_row_of_labels(read):
    assert read(",0h,1h,0h,1h\nA,1,1,1,1\nB,0,1,1,0\n").genes == ("A", "B")
    assert read("gene,0h,0h,1h,1h\nA,1,2,1,2\nB,9,8,70,80\n", merge="mean").genes == ("A", "B")


def test_statistics_alone_are_refused(read):
    for content in ("gene,padj_1h,padj_4h\nA,.1,.5\nB,.4,.1\n", "gene,time,pvalue\nA,0,.1\nA,1,.5\n"):
        with pytest.raises(InputError, match="no column of levels"):
            read(content)


def test_a_named_column_is_never_overruled(read):
    data = read_series(
        LABS / "series-column.csv",
        samples=LABS / "series-column-sheet.csv",
        merge="mean",
        series_column="line",
    )
    assert by_gene(data) == {"A": "011", "B": "110"}
    assert read("time,A,A_sd,B,Total" + FOUR_GENES, gene_column="A_sd,Total").genes == (
        "A",
        "A_sd",
        "B",
        "Total",
    )
    assert read("time,A,x,B,x" + FOUR_GENES, ignore_column="x").genes == ("A", "B")


@pytest.mark.parametrize(
    "sheet",
    [
        "Name,Ann\nsample,time\ns1,0h\ns2,2h\ns3,4h\ns4,8h",
        "s1,0h\ns2,2h\ns3,4h\ns4,8h",
        "Run 7\n\nSAMPLE;TIME\nS1;0h\nS2;2h\nS3;4h\nS4;8h",
        "sample,run,time\nliver a,s1,0\nliver b,s2,2\nliver c,s3,4\nliver d,s4,8",
        "#id,condition,time\ns1,t0,0\ns2,t2,2\ns3,t4,4\ns4,t8,8",
        'sample,date\ns2,2 Feb 2024\ns1,"January 31, 2024"\ns4,2024/04/01\ns3,3-Mar-24',
        "sample,date\ns2,02/02/2024\ns1,31/01/2024\ns4,01/04/2024\ns3,03/03/2024",
        "sample,date\ns2,2/2/24\ns1,1/31/24\ns4,4/1/24\ns3,3/3/24",
        "sample,date\ns2,02.02.2024\ns1,31.01.2024\ns4,01.04.2024\ns3,03.03.2024",
        "sample,time,unit\ns1,0,min\ns2,30,min\ns3,2,h\ns4,8,h",
        "Source Name,Factor Value[time],Unit[time unit]\ns3,2,hour\ns1,0,hour\ns2,30,minute\ns4,1,day",
        "run,flowcell,time,batch\ns1,HX1,0h,b1\ns2,HX1,2h,b1\ns3,HX2,4h,b2\ns4,HX2,8h,b2",
        ",submission_date,time:ch1\ns2,Dec 01 2019,2\ns1,Dec 01 2019,0\ns3,Dec 01 2019,4\ns4,Dec 01 2019,8",
        "geo,characteristics_ch1\ns2,time: 30 min\ns1,time: 0 h\ns3,time: 4 h\ns4,time: 8 h",
        "sample,s2,s1,s3,s4\ngenotype,wt,wt,wt,wt\ntime,2h,0h,4h,8h",
    ],
)
def test_sheets_as_people_save_them(read, file, sheet):
    assert by_gene(read(MATRIX, samples=file(sheet, "sheet.csv"))) == ONE_COURSE


def test_a_sheet_s_unknown_column_names_series_if_it_tells_times_apart(read, file):
    sheet = file("sample,cell,diet,time\ns1,x,fat,0h\ns2,y,fat,2h\ns3,y,lean,0h\ns4,z,lean,2h\n", "sheet.csv")
    data = read(MATRIX, samples=sheet)
    assert [series.name for series in data.series] == ["fat", "lean"]
    assert "No series come from cell, unless --series-column" in notes(data)


@pytest.mark.parametrize("header", ["prep_date,condition", "Date,Stimulation"])
def test_dates_beside_times_are_a_question(read, file, header):
    rows = "s1,2024-03-05,0h\ns2,2024-03-01,2h\ns3,2024-03-04,4h\ns4,2024-03-02,8h\n"
    sheet = file(f"sample,{header}\n{rows}", "sheet.csv")
    times = header.split(",")[1]
    with pytest.raises(InputError, match=f"--time-column {times}"):
        read(MATRIX, samples=sheet)
    assert by_gene(read(MATRIX, samples=sheet, time_column=times)) == ONE_COURSE


def test_any_column_of_a_sheet_can_be_named(read, file):
    sheet = file("a,b,treatment,t1\ns4,s1,none,0\ns3,s2,drug,2\ns2,s3,drug,4\ns1,s4,drug,8\n", "sheet.csv")
    assert (
        by_gene(read(MATRIX, samples=f"{sheet}:b", time_column="t1", ignore_column="treatment")) == ONE_COURSE
    )
    with pytest.raises(InputError, match="no column 'line', which --series-column names"):
        read(MATRIX, samples=sheet, series_column="line")


def test_a_sheet_s_samples_are_read_whatever_they_are_called(read, file):
    sheet = file("sample,time\n1-wt,0\nwt_SD,2\nwt,4\nTotal,8\n", "sheet.csv")
    assert by_gene(read(MATRIX.replace("s1,s2,s3,s4", "X1.wt,wt_SD,wt,Total"), samples=sheet)) == ONE_COURSE


def test_the_inferelator_s_courses_may_fork(read, file):
    rows = "isTs,prevCol,del.t,condName\nTRUE,NA,NA,s1\nTRUE,s1,30,s2\nTRUE,s1,10,s3\nFALSE,NA,NA,s4\n"
    data = read(MATRIX, samples=file(rows, "sheet.csv"))
    assert by_gene(data)["B"] == "11 10 0"
    assert [series.times for series in data.series] == [("0", "30"), ("0", "10"), ("steady",)]
    for old, new, fault in (("s1,30", "s9,30", "no sample 's9'"), ("NA,NA,s1", "s2,5,s1", "circle")):
        with pytest.raises(InputError, match=fault):
            read(MATRIX, samples=file(rows.replace(old, new), "sheet.csv"))


def test_numbered_samples_are_one_course_with_a_note():
    assert "--samples" in notes(read_series(LABS / "numbered-samples.csv"))


def test_a_guessed_unit_never_reorders_the_samples(read):
    with pytest.raises(InputError, match="--time-unit minute"):
        read_series(LABS / "bare-times.csv")
    assert by_gene(read_series(LABS / "bare-times.csv", time_unit="minute")) == {"A": "0011", "B": "1001"}
    assert read("time,A\n0,0\n1,0\n2,1\n4h,1\n").series[0].clock.tolist() == [0, 1, 2, 4]


def test_dates_that_cannot_be_read_are_not_passed_over(read):
    for dates, advice in (
        (("02/02/2024", "01/02/2024"), "2024-01-31"),
        (("2.2.2024", "1.2.2024"), "more than one way"),
        (("24/02/02", "24/01/31"), "more than one way"),
        (("45324", "45323"), "--time-column date"),
    ):
        with pytest.raises(InputError, match=advice):
            read("date,A\n{},0.9\n{},0.1\n".format(*dates))


def test_one_date_shows_the_form_of_the_others(read):
    assert by_gene(read("gene,02/02/2024,31/01/2024,05/02/2024\nA,5.1,1.1,5.2\n")) == {"A": "011"}
    content = "Date,Time,A\n2/1/24,08:00,5.1\n1/31/24,20:00,1.1\n2/1/24,20:00,5.2\n"
    assert by_gene(read(content, time_column="Date,Time")) == {"A": "011"}


def test_only_an_instrument_s_missing_ct_is_no_amplification(read):
    assert by_gene(read("gene,time,Ct\nA,0,NaN\nA,1,31\nA,2,20\n")) == {"A": "?01"}
    wells = [
        "A1,0h,UNKNOWN,true,",
        "A2,1h,UNKNOWN,false,",
        "A3,2h,UNKNOWN,false,20",
        "A4,2h,STANDARD,false,9",
    ]
    export = "Well,Sample,Task,Omit,Ct,Target\n" + "".join(f"{well},A\n" for well in wells)
    assert by_gene(read(export)) == {"A": "?01"}
    roche = "Color,Position,Sample Name,Gene Name,Cq\nred,A1,0h,A,-\nred,A2,2h,A,22.1\nred,A3,4h,A,22.9\n"
    assert by_gene(read(roche)) == {"A": "011"}


@pytest.mark.parametrize("omitted", ["38.5", "Undetermined"])
@pytest.mark.parametrize("merge", ["mean", "first"])
def test_an_omitted_well_is_left_out(read, omitted, merge):
    wells = ["false,0h,20", f"TRUE,2h,{omitted}", "false,2h,20.2", "false,4h,29", f"true,8h,{omitted}"]
    rows = "".join(f"A{at},{well},Jun\n" for at, well in enumerate(wells, 1))
    data = read(f"Well,Omit,Sample Name,CT,Target Name\n{rows}", merge=merge)
    assert by_gene(data) == {"Jun": "110?"}
    assert "left out 2 wells marked Omit" in notes(data)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("A fold change (ΔΔCt),A p-value,B fold change (ΔΔCt),B p-value", "0110"),
        ("A RQ (ddCt),A RQ SD,B RQ (ddCt),B RQ SD", "0110"),
        ("A relative expression (ΔΔCt),A p-value,B relative expression (ΔΔCt),B p-value", "0110"),
        ("Fcgr1 (ΔCt),Fcgr1 p-value,Fcer2 (ΔCt),Fcer2 p-value", "1001"),
    ],
)
def test_a_fold_change_from_ct_values_is_not_turned_round(read, header, expected):
    for ignored in (None, "3,5"):
        data = read(f"time,{header}{FOUR_GENES}", ignore_column=ignored)
        assert by_gene(data)[data.genes[0]] == expected


def test_midas_is_read_as_cellnoptr_reads_it(read):
    assert len(read_prior(LABS / "midas.sif", read_series(LABS / "midas.csv")).edges) == 2
    assert read_series(LABS / "midas-zeros.csv").series[0].levels[-1, :3].tolist() == [0.91, 0.8, 0]
    rows = ["0,0,0,0.1", "0,1,0,0.3", "1,0,10,0.8", "1,0,10,0.9", "1,1,10,0.2"]
    data = read("\n".join(["TR:egf,TR:meki,DA:ALL,DV:erk", *rows]))
    levels = {series.name: series.levels[:, 0].round(2).tolist() for series in data.series}
    assert (levels["egf"], levels["egf+meki"]) == ([0.1, 0.85], [0.3, 0.2])


def test_midas_in_capitals_reads_the_same(read):
    assert by_gene(read((LABS / "midas.csv").read_text().upper())) == by_gene(read_series(LABS / "midas.csv"))


def test_midas_reads_the_same_when_respelt_or_with_a_row_of_units(read):
    header, rows = (LABS / "midas.csv").read_text().split("\n", 1)
    expected = by_gene(read_series(LABS / "midas.csv"))
    for respelt in (
        header.replace("p-", "p "),
        header.replace("-", ".").replace(":", "."),
        header + "\n-,-,-,-,-,-,-,,-",
        header + "\n,,ng/ml,,uM,min,min,AU,AU",
    ):
        assert by_gene(read(f"{respelt}\n{rows}")) == expected


@pytest.mark.parametrize(
    ("first", "fault"),
    [
        ("c0,\uff10\uff0e\uff10", "row 1, column 2.*is not a value"),
        ("c0,#DIV/0!", "row 1, column 2.*is not a value"),
        ("cell,pseudotime\n,-\nc0,0", "gives some cells no name"),
    ],
)
def test_a_faulty_first_row_of_a_pseudotime_is_named(read, file, first, fault):
    matrix = ",A,B\n" + "".join(f"c{at},{at},{30 - at}\n" for at in range(30))
    times = first + "".join(f"\nc{at},{at / 30}" for at in range(1, 30))
    with pytest.raises(InputError, match=fault):
        read(matrix, pseudotime=file(times, "times.csv"))


def test_a_row_of_a_prior_does_not_make_it_a_model():
    edges = read_prior(LABS / "prior-targets.csv").edges
    assert [edge[:2] for edge in edges] == [("A", "B"), ("targets", "factors")]


def test_a_hash_in_a_state_s_name_starts_no_comment(file):
    states = LABS / "hash.csv"
    assert satgrn.Problem(states=states, behaviour=LABS / "hash.txt").require[0].targets == ("T #2",)
    lines = file("t  #2 -> T #3 is not known\n", "behaviour.txt")
    assert satgrn.Problem(states=states, behaviour=lines).require[0].names == ("T #2", "T")


def test_states_may_be_high_and_low(file):
    assert read_states(LABS / "high-low.csv").texts == {"X": "101", "Y": "011"}
    assert read_states(file("gene,high,low\nA,Pos,neg\nB,0,active\n")).texts == {"high": "10", "low": "01"}
    with pytest.raises(InputError, match="'medium' is not a value"):
        read_states(file("state,A\nX,high\nY,medium\nZ,low\n"))


@pytest.mark.parametrize(
    ("name", "given", "remedy"),
    [
        ("matrix.mtx.gz", "", "read_10x_mtx"),
        ("matrix.mtx", "matrix.mtx", "read_10x_mtx"),
        ("filtered.h5", "filtered.h5", "read_10x_h5"),
        ("seurat.rds", "seurat.rds", "write.csv"),
    ],
)
def test_a_format_that_is_not_read_is_named(file, name, given, remedy):
    with pytest.raises(InputError, match=f"does not read.*{remedy}"):
        read_series(file(b"\0", name).parent / given)
