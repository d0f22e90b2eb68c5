import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_helpers import AWKWARD, CASES, notes
from satgrn.errors import InputError
from satgrn.io import read_edges, read_model, read_prior, write_prior
from satgrn.model import Edge, Prior, PriorEdge

GENES = ("A", "B", "C")
SIGNED = {("A", "B", "+"), ("B", "C", "-"), ("A", "C", None)}


@pytest.fixture
def prior(file):
    return lambda content, name="prior.txt", genes=GENES, **options: read_prior(
        file(content, name), genes, **options
    )


@pytest.mark.parametrize(
    "content",
    [
        "source,target,sign\nA,B,+\nB,C,-\nA,C,\n",
        "TF\tgene\teffect\nA\tB\tactivator\nB\tC\trepressor\nA\tC\tbinding\n",
        "Known edges\n\ngene;regulator;sign\nB;A;1\nC;B;-1\nC;A;0\n",
        "from to kind\nA B Activation\nB C Repression\nA C Unknown\n",
        "source,TF,target,year,what\nPubMed,A,B,2001,+\nPubMed,B,C,2002,-\nPubMed,A,C,2003,?\n",
        '"source" "target" "sign"\n"1" "A" "B" "+"\n"2" "B" "C" "-"\n"3" "A" "C" NA\n',
        "A\tB\t+\nB\tC\t-\nA\tC\t+-\n",
        "A,B,+\nB,C,-\nA,C\n",
        "driven,regulator,how\nB,A,+\nC,B,-\nC,A,?\n",
        "V1,V2,V3\nA,B,+\nB,C,-\nA,C,?\n",
        "enzyme,substrate,effect\nA,B,positive regulation\nB,C,down-regulates\nA,C,does not activate\n",
        "A\tB\tActivation\t123;456\nB\tC\tRepression\t789\nA\tC\tActivation\t1;2;3\nA\tC\tRepression\t4\n",
        "A activates B\nB inhibits C\nA pd C\nC\n",
        "A\t->\tB\nB\t-|\tC\nA\tbinds\tC\n",
        "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_directed\tis_stimulation\tis_inhibition\ttype\n"
        "P1\tP2\tA\tB\t1\t1\t0\tx\nP2\tP3\tB\tC\t1\t0\t1\tx\nP1\tP3\tA\tC\t1\t1\t1\tx\n",
        "source,target,is_stimulation,is_inhibition\nA,B,True,False\nB,C,False,True\nA,C,False,False\n",
        "source,target,weight,PMID\nA,B,1,11\nB,C,-1,12\nA,C,1,13\nA,C,-1,14\n",
        "A -> B\nB -| C\nA -? C\n$B: A\n",
    ],
)
def test_signed_lists(prior, content):
    assert {edge[:3] for edge in prior(content).edges} == SIGNED


def test_the_tidy_form_with_or_without_its_header(prior):
    rows = "A,B,+,0.9,likely\nC,A,-,,required\nB,C,,,forbidden\n"
    expected = (
        PriorEdge("A", "B", "+", 0.9),
        PriorEdge("C", "A", "-", None, "required"),
        PriorEdge("B", "C", status="forbidden"),
    )
    assert prior("source,target,sign,weight,status\n" + rows).edges == prior(rows).edges == expected
    assert "3 edges used (1 required, 1 forbidden)" in notes(prior(rows))


@pytest.mark.parametrize("header", ["", "source\ttarget\tweight\n", "TF\ttarget\tinteraction\n"])
def test_rows_with_0_in_a_gold_standard_are_not_edges(prior, header):
    found = prior(header + "A\tB\t1\nB\tA\t0\nB\tC\t1\n")
    assert found.edges == (PriorEdge("A", "B"), PriorEdge("B", "C"))
    assert "as presence (0 is no edge)" in notes(found)


@pytest.mark.parametrize(
    ("cells", "options", "taken", "expected"),
    [
        (("0,9", "0,45"), {}, "score", [(None, 0.9), (None, 0.45)]),
        (("40", "10"), {}, "score", [(None, 1), (None, 0.25)]),
        (("0.5", "-0.25"), {}, "score", [("+", 0.5), ("-", 0.25)]),
        (("1", "2"), {"column": "rank"}, "rank", [(None, 1), (None, 0.5)]),
        (("1", "2"), {}, "score", [(None, 0.5), (None, 1)]),
        (("1", "-1"), {}, "sign", [("+", None), ("-", None)]),
        (("1", "1"), {"column": "sign"}, "sign", [("+", None), ("+", None)]),
    ],
)
def test_the_note_says_how_a_third_column_was_taken(prior, cells, options, taken, expected):
    found = prior("A\tB\t{}\nB\tC\t{}\n".format(*cells), **options)
    assert [edge[2:4] for edge in found.edges] == expected
    assert f"the third column as {taken}" in notes(found)


def test_a_sif_row_may_have_several_targets(prior):
    assert [edge[:3] for edge in prior("A -1 B C\nC 1 A\n", "net.sif").edges] == [
        ("A", "B", "-"),
        ("A", "C", "-"),
        ("C", "A", "+"),
    ]


@pytest.mark.parametrize("score", ["0.9", "900"])
def test_string_edges_go_both_ways(prior, score):
    found = prior(
        f"#node1\tnode2\tnode1_string_id\tcoexpression\tcombined_score\nA\tB\t9606.P1\t0.1\t{score}\n"
    )
    assert found.edges == (PriorEdge("A", "B", None, 0.9), PriorEdge("B", "A", None, 0.9))


def test_a_model_or_a_data_frame_is_a_prior(prior, file):
    model = "targets, factors\nA, 1\nB, A\nC, A & B | !A & !B & C\n"
    expected = [("A", "B", "+"), ("A", "C", None), ("B", "C", None), ("C", "C", "+")]
    for found in (prior(model), prior(model, "m.bnet"), read_prior(read_model(file(model, "m.bnet")))):
        assert [edge[:3] for edge in found.edges] == expected
    assert read_prior(pd.DataFrame({"source": ["NA"], "target": ["B"]})).edges == (PriorEdge("NA", "B"),)
    assert read_edges(file("A B 1\nB A 0\n")) == (Edge("A", "B", "±"),)


def test_edges_outside_the_data_are_dropped_and_counted(prior):
    found = prior("AcrR,soxS\nAcrR,marA\nlexA,recA\n", genes=["acrR", "soxS"])
    assert found.edges == (PriorEdge("acrR", "soxS"),)
    assert "1 edge used; 2 dropped" in notes(found) and "marA" in notes(found)


def test_letter_case_decides_where_the_data_have_both(prior):
    assert prior("Ab,x\naB,x\n", genes=["Ab", "AB", "x"]).edges == (PriorEdge("Ab", "x"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target,status\nFkh2,Swi5,\nFkh2,Swi4,required\n", "row 3.*'Swi4'.*nearest name is 'Swi5'"),
        ("source,target\nFKH,SWI\n", "no edge between.*nearest name is 'Fkh2'"),
        ("source,target,sign\nFkh2,Swi5,plus\n", "row 2.*'plus'"),
        ("source,target,status\nFkh2,Swi5,requierd\n", "row 2.*'requierd'"),
        ("source,target,weight\nFkh2,Swi5,0.5\nSwi5,Fkh2,high\n", "row 3.*'high'"),
        ("source,target,weight\nFkh2,Swi5,0,5\n", "row 2 has 4 cells"),
        ("source,target\nFkh2,\n", "row 2 needs both"),
    ],
)
def test_bad_priors(prior, content, message):
    with pytest.raises(InputError, match=f"prior.txt.*{message}"):
        prior(content, genes=["Fkh2", "Swi5"])


NAMES = st.sampled_from(AWKWARD)
WEIGHTS = st.none() | st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
STATUSES = st.sampled_from(["likely", "required", "forbidden"])


@given(
    st.lists(
        st.builds(PriorEdge, NAMES, NAMES, st.sampled_from(["+", "-", None]), WEIGHTS, STATUSES), min_size=1
    )
)
def test_a_written_prior_reads_back(tmp_path_factory, edges):
    for name in ("prior.csv", "prior.tsv"):
        write_prior(Prior(tuple(edges)), path := tmp_path_factory.getbasetemp() / name)
        assert read_prior(path, AWKWARD).edges == Prior(tuple(edges)).edges


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("prior-reversed.csv", [("gA", "gB", None, None), ("gC", "gA", None, None)]),
        (
            "prior-weight-as-rank.tsv",
            [("gA", "gB", None, 1), ("gC", "gA", None, 2 / 3), ("gB", "gC", None, 1 / 3)],
        ),
        ("prior-and-gate.sif", [("gA", "gC", "+", None), ("gB", "gC", "-", None), ("gC", "gD", "+", None)]),
        ("prior-regulondb.tsv", [("gA", "gB", "+", None), ("gC", "gA", "-", None), ("gB", "gC", None, None)]),
        ("prior-signor.tsv", [("gA", "gB", "+", 0.7), ("gC", "gA", "-", 0.4)]),
        ("prior-matrix.csv", [("gC", "gA", None, None), ("gA", "gB", None, None), ("gB", "gC", None, None)]),
    ],
)
@pytest.mark.parametrize("genes", [None, ("gA", "gB", "gC", "gD")])
def test_priors_as_people_have_them(name, expected, genes):
    assert [edge[:4] for edge in read_prior(CASES / name, genes).edges] == expected


def test_a_header_in_unknown_words_is_a_question(prior):
    content = "Ziel,Quelle\nB,A\nC,B\n"
    with pytest.raises(InputError, match="--prior-source Ziel with --prior-target Quelle, or the other way"):
        prior(content)
    for options in ({"source_column": "Quelle"}, {"source_column": 2, "target_column": 1}):
        assert prior(content, **options).edges == (PriorEdge("A", "B"), PriorEdge("B", "C"))
    with pytest.raises(InputError, match="no column 'Quell'"):
        prior(content, source_column="Quell")


def test_a_first_row_outside_the_data_is_an_edge_if_it_looks_like_one(prior):
    for content in ("X,Y\nA,B\n", "Hand,Twist\nA,B\nHand,A\n", "Hand,Twist,+\nA,B,-\n"):
        assert [edge[:2] for edge in prior(content).edges] == [("A", "B")]


def test_a_list_with_no_header_may_have_its_genes_in_other_columns(prior):
    content = "R1\tA\tN1\tB\t-\nR2\tB\tN2\tC\t+\n"
    assert prior(content, source_column=2, target_column=4).edges == (
        ("A", "B", "-", None, "likely"),
        ("B", "C", "+", None, "likely"),
    )


def test_numbers_are_ranks_only_if_a_header_or_the_user_says_so(prior):
    rows = "A,B,1\nB,C,2\nC,A,3\n"
    assert [edge.weight for edge in prior("TF,target,Edge rank\n" + rows).edges] == [1, 2 / 3, 1 / 3]
    assert [edge.weight for edge in prior("TF,target,LinkScore\n" + rows).edges] == [1 / 3, 2 / 3, 1]
    with pytest.raises(InputError, match="--prior-column rank"):
        prior(rows)
    assert "--prior-column changed nothing" in notes(prior("A,B\n", column="rank"))


@pytest.mark.parametrize(
    ("corner", "options", "flipped"),
    [
        ("TF", {}, False),
        ("source\\target", {}, False),
        ("to/from", {}, True),
        ("rows: targets", {}, True),
        ("", {"source_column": "rows"}, False),
        ("gene", {"target_column": "rows"}, True),
    ],
)
def test_an_adjacency_matrix_runs_the_way_that_it_or_the_user_says(prior, corner, options, flipped):
    content = f"{corner},A,B,C\nA,0,0.5,0\nB,,0,-1\nC,0,0,0\n"
    expected = [("A", "B", "+", 0.5), ("B", "C", "-", 1)]
    found = prior(content, **options).edges
    assert [(*edge[:2][:: -1 if flipped else 1], *edge[2:4]) for edge in found] == expected
    if options:
        with pytest.raises(InputError, match="--prior-source rows or --prior-source columns"):
            prior(content)


def test_a_symmetric_matrix_needs_no_direction(prior):
    assert {edge[:2] for edge in prior('"A" "B"\n"A" 0 1\n"B" 1 0\n').edges} == {("A", "B"), ("B", "A")}


def test_signs_multiply_through_and_nodes(prior):
    found = prior("A -1 and1\nB 1 and1\nand1 -1 and2\nand2 1 C\n", "net.sif")
    assert {edge[:3] for edge in found.edges} == {("A", "C", "+"), ("B", "C", "-")}


def test_a_matrix_may_hold_signs(prior):
    assert {edge[:3] for edge in prior("TF,A,B,C\nA,0,+,0\nB,0,0,-\n").edges} == {
        ("A", "B", "+"),
        ("B", "C", "-"),
    }


def test_a_square_matrix_needs_no_row_names(prior):
    found = prior("A,B,C\n0,1,0\n0,0,1\n0,0,0\n", source_column="columns")
    assert found.edges == (PriorEdge("B", "A"), PriorEdge("C", "B"))


def test_and_nodes_under_a_header(prior):
    found = prior("source,sign,target\nA,1,and1\nB,-1,and1\nand1,1,C\n")
    assert {edge[:3] for edge in found.edges} == {("A", "C", "+"), ("B", "C", "-")}


def test_without_the_data_s_genes_a_first_row_like_the_others_is_an_edge(file):
    assert len(read_edges(file("MYC,PTEN\nJUN,FOS\n"))) == 2
