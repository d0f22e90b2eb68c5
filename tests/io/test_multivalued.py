"""Multi-valued models, against a direct simulation of their levels."""

import zipfile
from itertools import combinations, product

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from satgrn import InputError, LimitError, Problem, ReadingNote
from satgrn.io.models.booleanising import targets_of
from satgrn.io.models.reading import parse_model
from satgrn.io.models.sbml_writing import sbml_text

NAMES = "ABC"
GINML = """<?xml version="1.0"?>
<!DOCTYPE gxl SYSTEM "GINML_2_2.dtd">
<gxl><graph class="regulatory" nodeorder="Signal Tf Low High">
<node id="High" maxvalue="1"><value val="1"><exp str="Tf:2"/></value></node>
<node id="Low" maxvalue="1"><value val="1"><exp str="Tf &amp; !Tf:2"/></value></node>
<node id="Tf" maxvalue="2"><parameter val="1"/><parameter idActiveInteractions=" Signal:Tf" val="2"/></node>
<node id="Signal" maxvalue="1" input="true"/>
<edge id="Signal:Tf" from="Signal" to="Tf" minvalue="1" sign="positive"/>
<edge id="Tf:High" from="Tf" to="High" minvalue="2" sign="positive"/>
<edge id="Tf:Low" from="Tf" to="Low" effects="1:positive 2:negative"/>
</graph></gxl>"""
STATES = """<initialStates><initialState name="naive cell" value="Tf;0 Low;0 High;0 Signal;0"/>
<input name="fed" value="Signal;1"/><input name="none" value="Signal;0"/></initialStates>"""
MUTANTS = """<perturbationConfig><listOfPerturbations>
<mutant name="Tf KO"><change target="Tf" min="0" max="0"/></mutant>
<mutant name="Tf [0,1]"><change target="Tf" min="0" max="1"/></mutant>
</listOfPerturbations></perturbationConfig>"""


@st.composite
def models(draw):
    """Each gene's highest level, its regulators, and its target for each of their levels."""
    highest = draw(st.lists(st.integers(1, 3), min_size=2, max_size=3).filter(lambda own: 2 < sum(own) < 7))
    tables = []
    for top in highest:
        sources = sorted(draw(st.sets(st.integers(0, len(highest) - 1), max_size=2)))
        rows = product(*(range(highest[source] + 1) for source in sources))
        tables.append((sources, {row: draw(st.integers(0, top)) for row in rows}))
    return highest, tables


def as_sbml(highest, tables):
    species = "".join(
        f'<qualitativeSpecies id="{NAMES[g]}" maxLevel="{top}"/>' for g, top in enumerate(highest)
    )
    transitions = ""
    for gene, (sources, targets) in enumerate(tables):
        usual = next(iter(targets.values()))
        terms = f'<defaultTerm resultLevel="{usual}"/>'
        for row, level in targets.items():
            equal = (
                f"<apply><eq/><ci>{NAMES[s]}</ci><cn>{v}</cn></apply>"
                for s, v in zip(sources, row, strict=True)
            )
            math = f"<math><apply><and/>{''.join(equal)}</apply></math>"
            terms += f'<functionTerm resultLevel="{level}">{math}</functionTerm>'
        output = f'<listOfOutputs><output qualitativeSpecies="{NAMES[gene]}"/></listOfOutputs>'
        transitions += f"<transition>{output}<listOfFunctionTerms>{terms}</listOfFunctionTerms></transition>"
    return parse_model(f"<sbml>{species}{transitions}</sbml>".encode(), "model.sbml")


def as_ginml(highest, tables):
    text = ""
    for gene, (sources, targets) in enumerate(tables):
        name = NAMES[gene]
        text += f'<node id="{name}" maxvalue="{highest[gene]}">'
        for row, level in targets.items():
            active = " ".join(f"{NAMES[s]}:{name}:{v}" for s, v in zip(sources, row, strict=True) if v)
            text += f'<parameter idActiveInteractions="{active}" val="{level}"/>'
        text += "</node>"
        for source in sources:
            effects = " ".join(f"{level + 1}:dual" for level in range(highest[source]))
            text += (
                f'<edge id="{NAMES[source]}:{name}" from="{NAMES[source]}" to="{name}" effects="{effects}"/>'
            )
    return parse_model(f'<gxl><graph class="regulatory">{text}</graph></gxl>'.encode(), "model.ginml")


def step(tables, state):
    """Each gene goes one level towards its target."""
    targets = (own[tuple(state[source] for source in sources)] for sources, own in tables)
    return tuple(level + int(np.sign(target - level)) for level, target in zip(state, targets, strict=True))


def bits(highest, state):
    return "".join("1" * level + "0" * (top - level) for level, top in zip(state, highest, strict=True))


def attractors(highest, tables, dynamics, held=(), start=None):
    held = dict(held)
    graph = networkx.DiGraph()
    for state in product(*([held[g]] if g in held else range(top + 1) for g, top in enumerate(highest))):
        later = tuple(held.get(gene, level) for gene, level in enumerate(step(tables, state)))
        singly = [(*state[:gene], level, *state[gene + 1 :]) for gene, level in enumerate(later)]
        graph.add_edges_from((state, each) for each in ([later] if dynamics == "sync" else singly))
    if start:
        first = tuple(held.get(gene, level) for gene, level in enumerate(start))
        graph = graph.subgraph({first, *networkx.descendants(graph, first)})
    return list(networkx.attracting_components(graph))


@pytest.mark.parametrize("read", [as_sbml, as_ginml])
@given(models(), st.sampled_from(["sync", "async"]))
def test_the_boolean_form_moves_as_the_levels_do(read, model, dynamics):
    highest, tables = model
    network = read(*model)
    again = parse_model(sbml_text(network).encode(), "again.sbml")
    assert again.genes == network.genes and again.stored.multivalued == (max(highest) > 1)
    for state in product(*(range(top + 1) for top in highest)):
        for each in (network, again):
            later = each.step(np.array([*map(int, bits(highest, state))]))
            assert "".join(map(str, later)) == bits(highest, step(tables, state))
    found = satgrn.attractors(network, dynamics=dynamics).attractors
    expected = {frozenset(bits(highest, state) for state in own) for own in attractors(*model, dynamics)}
    assert {frozenset(each.states) for each in found} == expected


@given(models(), st.sampled_from(["sync", "async"]), st.integers(0, 1), st.booleans())
def test_control_holds_whole_levels(model, dynamics, wanted, from_zero):
    highest, _ = model
    start = (0,) * len(highest) if from_zero else None
    expected = []
    for size in range(len(highest)):
        for genes in combinations(range(1, len(highest)), size):
            for levels in product(*(range(highest[gene] + 1) for gene in genes)):
                held = set(zip(genes, levels, strict=True))
                ends = attractors(*model, dynamics, held, start)
                if all(state[0] == wanted for own in ends for state in own) and not any(
                    each < held for each in expected
                ):
                    expected.append(held)
    problem = Problem(model=as_sbml(*model), dynamics=dynamics)
    found = satgrn.control(problem, f"A={wanted}", start and "0" * sum(highest)).interventions
    assert sorted(sorted(each.perturbation.items()) for each in found) == sorted(
        sorted((NAMES[gene], level) for gene, level in held) for held in expected
    )


def packed(path, **files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {
            "regulatoryGraph.ginml": GINML,
            "initialState": STATES,
            "mutant": MUTANTS,
            **files,
        }.items():
            archive.writestr(f"GINsim-data/{name}", text)
    return path


@pytest.fixture
def model(tmp_path):
    return packed(tmp_path / "model.zginml")


def test_levels_and_stored_names_are_read_and_shown(cli, model):
    assert satgrn.read_model(model).genes == ("Signal", "Tf_b1", "Tf_b2", "Low", "High")
    for held, end in (
        ("none", "Tf=1,Low=1"),
        ("fed", "Signal=1,Tf=2,High=1"),
        ("fed;Tf KO", "Signal=1"),
        ("Tf=2", "Tf=2,High=1"),
    ):
        assert cli("attractors", model, "--from", "naive cell", "--perturb", held).stdout.endswith(
            f" {end}\n"
        )
    assert len(satgrn.attractors(satgrn.read_model(model), "Tf [0,1]").attractors) == 2
    assert (
        "with Tf=0" in cli("predict", "--model", model, "--from", "naive cell", "--perturb", "Tf KO").stdout
    )
    assert satgrn.predict_each(Problem(model=model), each=1, start="naive cell").names[2:5] == (
        "Tf=0",
        "Tf=1",
        "Tf=2",
    )
    with pytest.raises(InputError, match="can set Tf from 0 to 2, not at 3"):
        satgrn.attractors(satgrn.read_model(model), "Tf=3")


def test_tables_may_use_levels_and_stored_names(cli, model, tmp_path):
    (tmp_path / "states.csv").write_text("state,Tf,High\nstrong,2,1\nweak,1,\n")
    (tmp_path / "mutants.csv").write_text(
        "perturbation,start,phenotype\nfed,naive cell,strong\nTf=1,,Low=0\n"
    )
    found = cli.json(
        "score", model, "--states", tmp_path / "states.csv", "--mutants", tmp_path / "mutants.csv"
    )
    assert [(row["met"], row["ends"]) for row in found["mutants"]] == [(True, ["strong"]), (False, ["weak"])]


def test_a_revised_model_keeps_its_levels(cli, model, tmp_path):
    cli(
        "revise",
        model,
        "--require",
        "naive cell => [Low=1,High=1] with fed",
        "--change",
        "Low",
        "--noise",
        0,
        "-o",
        tmp_path / "new.sbml",
    )
    assert 'maxLevel="2"' in (tmp_path / "new.sbml").read_text()
    (end,) = satgrn.attractors(satgrn.read_model(tmp_path / "new.sbml"), "Signal=1").attractors
    assert end.states == ("11111",)


def test_steps_that_spell_no_levels_are_written_as_they_are(model):
    network = satgrn.read_model(model)
    broken = satgrn.Network(
        network.genes, network.replacing({2: satgrn.Rule.constant(1)}).rules, stored=network.stored
    )
    assert parse_model(sbml_text(broken).encode(), "again.sbml") == broken


def test_a_perturbation_of_one_edge_is_named_and_left_out(tmp_path):
    text = '<list><mutant name="cut"><regulatorChange target="Low" regulator="Tf" value="0"/></mutant></list>'
    with pytest.warns(ReadingNote, match="left out: cut"):
        assert "cut" not in satgrn.read_model(packed(tmp_path / "m.zginml", mutant=text)).stored.perturbations


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('str="Tf:2"', 'str="Signal"', "no such interaction"),
        ('str="Tf:2"', 'str="__import__(1)"', "no such interaction"),
        (" Signal:Tf", " Low:Tf", "does not reach it"),
        ('val="2"', 'val="3"', "outside 0 to 2"),
        ('maxvalue="2"', 'maxvalue="1000000"', "the limit is 9"),
        ('class="regulatory"', 'class="dynamical"', "no regulatory graph"),
        ('SYSTEM "GINML_2_2.dtd"', '[<!ENTITY a "b">]', "DOCTYPE"),
        ("Low", "Tf_b3", "Rename it"),
    ],
)
def test_bad_models_are_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_model(GINML.replace(old, new).encode(), "model.ginml")


def test_bad_archives_are_refused(model, tmp_path):
    with pytest.raises(LimitError, match="32 MB"):
        satgrn.read_model(packed(tmp_path / "bomb.zginml", mutant=" " * (33 << 20)))
    model.write_bytes(model.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        satgrn.read_model(model)


@settings(max_examples=25)
@given(
    st.integers(0, 2), st.integers(0, 2), st.sampled_from(["async", "permissive"]), st.sampled_from([0, None])
)
def test_a_revision_moves_a_gene_by_whole_levels(held, level, dynamics, noise):
    document = """<gxl><graph class="regulatory">
        <node id="A" maxvalue="2"><value val="1"><exp str="B:1"/></value>
        <value val="2"><exp str="B:2"/></value></node>
        <node id="B" maxvalue="2" input="true"/>
        <edge id="B:A" from="B" to="A" effects="1:positive 2:positive"/></graph></gxl>"""
    model = parse_model(document.encode(), "model.ginml")
    claim = f"=> [A={level}] with B={held}"
    found = satgrn.revise(
        Problem(model=model, require=[claim], dynamics=dynamics, noise=noise), keep="B_b1,B_b2"
    )
    assert bool(found.changed) == (held != level)
    assert set(targets_of(found.network)) == {"A", "B"}
