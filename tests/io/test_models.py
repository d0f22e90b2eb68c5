"""Reading models, and keeping their names and functions through each format."""

import json
import re
from itertools import product

import libsbml
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from io_helpers import AWKWARD, CASES, networks
from satgrn.errors import InputError, LimitError, ReadingNote
from satgrn.io import read_model
from satgrn.io.models import rules
from satgrn.io.models.identifiers import identifiers
from satgrn.model import Network, Rule, WideRule
from satgrn.saving import save

FORMATS = (".bnet", ".sbml", ".aeon", ".json")
EXPECTED = "A = B & !C\nB = 1\nC = C"


@pytest.fixture
def model(file):
    return lambda content, name="model.bnet": read_model(file(content, name))


def sbml(terms, species='<q:qualitativeSpecies q:id="C"/>', head=""):
    return (
        f'<?xml version="1.0"?>{head}<sbml xmlns:q="q"><model><q:listOfQualitativeSpecies>'
        f'<q:qualitativeSpecies q:id="s1" q:name="A"/><q:qualitativeSpecies q:id="B"/>{species}'
        '</q:listOfQualitativeSpecies><q:transition><q:listOfOutputs><q:output q:qualitativeSpecies="B"/>'
        '</q:listOfOutputs><q:listOfFunctionTerms><q:defaultTerm q:resultLevel="1"/></q:listOfFunctionTerms>'
        '</q:transition><q:transition><q:listOfInputs><q:input q:id="in" q:qualitativeSpecies="B" '
        'q:thresholdLevel="1"/></q:listOfInputs><q:listOfOutputs><q:output q:qualitativeSpecies="s1"/>'
        f"</q:listOfOutputs><q:listOfFunctionTerms>{terms}</q:listOfFunctionTerms></q:transition></model></sbml>"
    )


def term(math, default=0):
    return (
        f'<q:defaultTerm q:resultLevel="{default}"/>'
        f'<q:functionTerm q:resultLevel="{1 - default}"><math>{math}</math></q:functionTerm>'
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.bnet", "targets, factors\nA, B & !C\nB, 1\n"),
        ("m.bnet", "# no header\r\nA,  (B&(!C)) | 0 # why\r\n\r\nB, true\r\nC, C".encode("utf-16")),
        ("m.txt", "Targets, Factors, Probabilities\nA, B && ~C, 1.0\nB, !false, 1\n"),
        ("m.aeon", "#position:A:1,2\nB -> A\nC -|? A\n$A: !(B => C)\n$B: C ^ !C <=> true\n"),
        ("m.bnet", "targets, factors,\nA, B & !C,\nB, 1,\n"),
        ("m.txt", "A = ( ( B  ) AND NOT ( C ) ) \nB = 1\n"),
        ("m.aeon", "B -> A\nC -| A\nC -> C\n$A: B & !C\n$B: true\n"),
        ("m.txt", "A = B = Random\nC = False\n1: A* = B and not C\n2: B *= True\n"),
        (
            "m.sbml",
            sbml(
                term(
                    "<apply><and/><apply><geq/><ci>B</ci><ci>in</ci></apply><apply><lt/><ci> C "
                    "</ci><cn>1</cn></apply></apply>"
                )
            ),
        ),
        (
            "m.xml",
            sbml(term("<apply><implies/><ci>B</ci><apply><neq/><cn>0</cn><ci>C</ci></apply></apply>", 1)),
        ),
    ],
)
def test_dialects_constants_and_inputs(model, name, content):
    assert str(model(content, name)) == EXPECTED


def formulas(genes):
    def joins(parts):
        joined = st.builds(
            lambda op, each: op.join(each),
            st.sampled_from([" & ", " | "]),
            st.lists(parts, min_size=2, max_size=4),
        )
        return joined | st.builds("({})".format, joined) | st.builds("!({})".format, parts)

    return st.recursive(st.sampled_from([*genes, "0", "1"]), joins, max_leaves=14)


@pytest.mark.parametrize(("table", "listed"), [(10, 16), (1, 16), (1, 1)], ids=["table", "listed", "proved"])
@settings(max_examples=60)
@given(text=formulas("abcde"))
def test_a_rule_means_what_python_makes_of_it(tmp_path_factory, table, listed, text):
    path = tmp_path_factory.getbasetemp() / "rule.bnet"
    path.write_text("".join(f"{gene}, {text}\n" for gene in "abcde"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "WIDEST_TABLE", table)
        patch.setattr(rules, "WIDEST_LISTED", listed)
        rule = read_model(path).rules[0]
    states = list(product((0, 1), repeat=5))
    code = text.replace("&", "and").replace("|", "or").replace("!", " not ")
    outputs = [bool(eval(code, dict(zip("abcde", state, strict=True)))) for state in states]
    expected = Rule.reduced(range(5), "".join(str(int(each)) for each in outputs))
    assert rule.evaluate(np.array(states)).tolist() == outputs
    assert (rule.regulators, rule.signs) == (expected.regulators, expected.signs)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_wide_rule_keeps_its_formula_and_signs(model, tmp_path, extension):
    chain = "(" * 39 + "g0" + "".join(f" | g{at})" for at in range(1, 40))
    network = model(f"x, {chain} & !off & (idle | !idle) & (p & !q | !p & q)\n")
    rule = network.rules[0]
    signs = {network.genes[gene]: sign for gene, sign in zip(rule.regulators, rule.signs, strict=True)}
    assert isinstance(rule, WideRule)
    assert signs == {f"g{at}": "+" for at in range(40)} | {"off": "-", "p": "±", "q": "±"}
    save(network, path := tmp_path / f"wide{extension}")
    assert read_model(path) == network


@given(
    networks(
        st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1)
    )
)
def test_names_and_functions_survive_every_format(tmp_path_factory, network):
    for extension in FORMATS:
        save(network, path := tmp_path_factory.getbasetemp() / f"round{extension}")
        assert read_model(path) == network


@settings(max_examples=25)
@given(networks())
def test_other_tools_load_the_exports_and_find_the_same_fixed_points(tmp_path_factory, network):
    aeon = pytest.importorskip("biodivine_aeon")
    states = np.array(list(product((0, 1), repeat=len(network.genes))), dtype=np.int8)
    fixed = int((network.step(states) == states).all(axis=1).sum())
    for extension in (".bnet", ".aeon", ".sbml"):
        save(network, path := tmp_path_factory.getbasetemp() / f"export{extension}")
        loaded = aeon.BooleanNetwork.from_file(str(path))
        graph = aeon.AsynchronousGraph(loaded)
        assert loaded.variable_count() == len(network.genes)
        assert aeon.FixedPoints.symbolic(graph).cardinality() == fixed
    document = libsbml.readSBMLFromFile(str(path))
    document.checkConsistency()
    faults = [document.getError(at) for at in range(document.getNumErrors())]
    assert [fault.getMessage() for fault in faults if fault.getSeverity() >= libsbml.LIBSBML_SEV_ERROR] == []


def test_sbml_shows_no_name_that_boolnet_fails_on(tmp_path):
    save(Network(("14-3-3", "all", "NKX2-5"), (Rule.constant(1),) * 3), path := tmp_path / "names.sbml")
    assert re.findall('qual:name="(.*?)"', path.read_text()) == ["g_14_3_3", "all_2", "NKX2-5"]


def test_valid_names_are_kept_and_no_two_merge():
    assert identifiers(["A-1", "A_1", "14-3-3", "true", "p53"]) == [
        "A_1_2",
        "A_1",
        "g_14_3_3",
        "true_2",
        "p53",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.bnet", "A, B &\n", "line 1.*ends early"),
        ("m.bnet", "A, B\nB, (A\n", "line 2.*closing bracket"),
        ("m.bnet", "A, B + C\n", r"unexpected '\+'"),
        ("m.bnet", "A, B\nA, !B\n", "line 2.*has a rule already"),
        ("m.bnet", "A, B, 0.4\n", "probability"),
        ("m.bnet", "A, B[-2]\n", "delays"),
        ("m.txt", "A* = __import__('os').getcwd()\n", "unexpected"),
        ("m.aeon", "A -> B\n$A: true\n", "no rule for B"),
        ("m.aeon", "A -? A\nA -> B\n$B: A\n", "no rule for A"),
        ("m.aeon", "A -|? A\nA -> B\n$B: A\n", "no rule for A"),
        ("m.aeon", "A -| A\nB -> A\n$B: true\n", "no rule for A"),
        ("m.txt", "A = B = Random\n", "expected a rule|unexpected"),
        ("m.csv", "source,target\nA,B\n", "not a model"),
        ("m.sbml", "<sbml><model>", "not well-formed"),
        ("m.sbml", "<sbml><model/></sbml>", "not an SBML-qual"),
        ("m.sbml", sbml(term("<ci>D</ci>")), "D is neither"),
        ("m.sbml", sbml(term("<true/>"), '<q:qualitativeSpecies q:id="C" q:maxLevel="12"/>'), "limit is 9"),
        ("m.sbml", sbml(term("<ci>&b;</ci>"), head='<!DOCTYPE sbml [<!ENTITY b "B">]>'), "DOCTYPE"),
        ("m.json", "[" * 100_000, "not one JSON"),
        ("m.json", '{"status": "infeasible", "network": null}', "no network"),
        (
            "m.json",
            json.dumps({"network": {"A": {"regulators": ["A"], "table": "01", "rule": "!A"}}}),
            "disagree",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_bad_models(model, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        model(content, name)


@pytest.mark.parametrize(
    "formula",
    ["(" * 100_001 + "A" + ")" * 100_001, "A & (B | (" * 60 + "C" + "))" * 60, "A ^ (" * 40 + "B" + ")" * 40],
    ids=["brackets", "depth", "size"],
)
def test_a_formula_past_a_limit_is_refused(model, formula):
    with pytest.raises(LimitError, match="line 1"):
        model(f"A, {formula}")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_formula_at_the_limits_can_be_written_and_read(model, tmp_path, extension):
    deep = "".join(f"g{at} {'&|'[at % 2]} (" for at in range(99)) + "!x" + ")" * 99
    network = model(f"A, {deep}\nB, {'(' * 900}A{')' * 900}")
    save(network, path := tmp_path / f"deep{extension}")
    assert str(read_model(path)) == str(network)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("selfneg.aeon", "B = A\nA = !A"),
        ("expressions.txt", "gB = !gC & gA\ngC = gB | gA\ngA = gA"),
        ("header-comma.bnet", "gA = !gB\ngB = gA"),
    ],
)
def test_a_model_means_what_its_own_tool_takes_it_to_mean(name, expected):
    assert str(read_model(CASES / "models" / name)) == expected


def test_a_species_without_a_highest_level_has_those_that_are_used():
    assert read_model(CASES / "models" / "nomax.sbml").genes[:2] == ("A_b1", "A_b2")


def test_a_formula_may_be_wrapped_once_more(model):
    wrapped = sbml(term("<apply><apply><eq/><ci>C</ci><cn>1</cn></apply></apply>"))
    assert model(wrapped, "m.sbml") == model(sbml(term("<ci>C</ci>")), "m.sbml")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("petri.sbml", "Petri net.*consumption"),
        ("random.booleannet", "line 2.*Random is a new coin toss"),
    ],
)
def test_a_model_that_is_not_logical_is_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        read_model(CASES / "models" / name)


@pytest.mark.parametrize(
    ("attributes", "level"),
    [('q:constant="true" q:initialLevel="1"', 1), ('q:constant="true" q:initialLevel="0" q:maxLevel="0"', 0)],
)
def test_a_constant_species_keeps_its_initial_level(model, attributes, level):
    def last_rule(attributes):
        species = f'<q:qualitativeSpecies q:id="C" {attributes}/>'
        return str(model(sbml(term("<ci>C</ci>"), species), "m.sbml")).splitlines()[-1]

    with pytest.warns(ReadingNote, match=f"C = {level}"):
        assert last_rule(attributes) == f"C = {level}"
    assert last_rule('q:constant="true"') == last_rule('q:initialLevel="1"') == "C = C"


def test_names_with_signs_and_spaces(model):
    assert model("H+ATPase* = not Ca2+c and pH\n", "m.txt").genes == ("H+ATPase", "Ca2+c", "pH")
    found = model("p38 MAPK = ( Ca2+ AND ( ( NOT Bcl-2/xL ) ) ) OR ( NOTCH ORF 1 )\n", "m.txt")
    assert found.genes == ("p38 MAPK", "Ca2+", "Bcl-2/xL", "NOTCH ORF 1")


@pytest.mark.parametrize("width", [14, 30])
def test_a_long_flat_formula_is_not_deep(model, width):
    rng = np.random.default_rng(0)
    terms = [" & ".join(f"g{at}" for at in rng.choice(width, 7, replace=False)) for _ in range(3000)]
    chain = "(" * 3000 + "!x" + "".join(f" | ({each}))" for each in terms)
    rule = model(f"A, {chain}\n").rules[0]
    assert sorted(rule.signs) == ["+"] * width + ["-"] and len(rule.formula.operands) == 3001
