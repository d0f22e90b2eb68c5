"""Writing SBML-qual (level 3, version 1)."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from satgrn.io.models.booleanising import targets_of
from satgrn.io.models.identifiers import RESERVED, identifiers
from satgrn.io.models.xml_text import xml_text
from satgrn.model import AnyRule, Formula, Network, Sign, Sketch
from satgrn.model.formula import FALSE, TRUE, joined, negation

SBML = "http://www.sbml.org/sbml/level3/version1"
MATHML = "http://www.w3.org/1998/Math/MathML"
SIGNS = {"+": "positive", "-": "negative", "±": "dual"}
# No gene's identifier starts with an underscore.
COMPARTMENT = "_cell"
SPECIES_ID = re.compile(r"[A-Za-z]\w*", re.ASCII)


class _Species(NamedTuple):
    """For each of its Boolean `steps`, the `targets` say when its target is at least that high."""

    name: str
    steps: Sequence[int]
    targets: Sequence[AnyRule]
    formulas: Sequence[Formula]


class _Step(NamedTuple):
    """A Boolean gene is on where the species with this id is at this `level` or higher."""

    species: str
    level: int
    highest: int


def sbml_text(network: Network, given: Sketch | None = None) -> str:
    """If the `given` model came from SBML, its species keep their ids. A multi-valued one has its levels."""
    source = given and given.source
    known = source.identifiers if source and source.extension == ".sbml" else {}
    listed = _species_of(network, (given or network).stored.multivalued)
    own = {at: known.get(each.steps[0], "") for at, each in enumerate(listed)}
    ids = identifiers(
        [each.name for each in listed], {at: key for at, key in own.items() if SPECIES_ID.fullmatch(key)}
    )
    steps = {
        gene: _Step(key, level, len(each.steps))
        for key, each in zip(ids, listed, strict=True)
        for level, gene in enumerate(each.steps, 1)
    }
    spaces = {"xmlns": f"{SBML}/core", "xmlns:qual": f"{SBML}/qual/version1"}
    root = Element("sbml", {**spaces, "level": "3", "version": "1", "qual:required": "true"})
    model = SubElement(root, "model", id="_network")
    SubElement(SubElement(model, "listOfCompartments"), "compartment", id=COMPARTMENT, constant="true")
    species, transitions = _qual(model, "listOfQualitativeSpecies"), _qual(model, "listOfTransitions")
    for key, each in zip(ids, listed, strict=True):
        _species(species, key, each, by_id=len(listed) < len(steps))
        _transition(_qual(transitions, "transition", id=f"_to_{key}"), key, each, steps)
    return xml_text(root)


def _species_of(network: Network, multivalued: bool) -> list[_Species]:
    found = {
        gene: _Species(name, [gene], [network.rules[gene]], [network.formula(gene)])
        for gene, name in enumerate(network.genes)
    }
    for name, targets in targets_of(network).items() if multivalued else ():
        first, *others = targets
        found[first] = _Species(
            name, [*targets], [*targets.values()], [each.formula for each in targets.values()]
        )
        for gene in others:
            del found[gene]
    return list(found.values())


def _qual(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, f"qual:{tag}", {f"qual:{key}": value for key, value in attributes.items()})


def _species(parent: Element, key: str, species: _Species, by_id: bool) -> None:
    """A multi-valued model's genes are read back `by_id`."""
    gene = species.name
    # BoolNet builds its rules from `name`, and fails on one that starts with a digit or is a word of its own.
    shown = key if gene[:1].isdigit() or gene.lower() in RESERVED else gene
    element = _qual(
        parent,
        "qualitativeSpecies",
        id=key,
        name=shown,
        compartment=COMPARTMENT,
        constant="false",
        maxLevel=str(len(species.steps)),
    )
    if gene != (key if by_id else shown):
        SubElement(SubElement(element, "annotation"), "gene", xmlns="urn:satgrn", originalName=gene)


def _transition(transition: Element, key: str, species: _Species, steps: Mapping[int, _Step]) -> None:
    signs: dict[str, Sign] = {}
    for rule in species.targets:
        for source, sign in zip(rule.regulators, rule.signs, strict=True):
            regulator = steps[source].species
            signs[regulator] = sign if signs.get(regulator, sign) == sign else "±"
    if signs:
        inputs = _qual(transition, "listOfInputs")
        for regulator, sign in signs.items():
            _qual(inputs, "input", qualitativeSpecies=regulator, transitionEffect="none", sign=SIGNS[sign])
    _qual(
        _qual(transition, "listOfOutputs"),
        "output",
        qualitativeSpecies=key,
        transitionEffect="assignmentLevel",
    )
    formulas = [*species.formulas, FALSE]
    levels = {
        at: joined("and", [own, negation(higher)]) for at, (own, higher) in enumerate(pairwise(formulas), 1)
    }
    terms = _qual(transition, "listOfFunctionTerms")
    _qual(terms, "defaultTerm", resultLevel=str(next((at for at, own in levels.items() if own == TRUE), 0)))
    for level, formula in levels.items():
        if signs and formula not in (TRUE, FALSE):
            term = _qual(terms, "functionTerm", resultLevel=str(level))
            _math(SubElement(term, "math", xmlns=MATHML), formula, steps)


def _math(parent: Element, formula: Formula, steps: Mapping[int, _Step]) -> None:
    node = SubElement(parent, "apply")
    off = formula.op == "not" and formula.operands[0].op == "gene"
    if not off and formula.op != "gene":
        SubElement(node, formula.op)
        for operand in formula.operands:
            _math(node, operand, steps)
        return
    step = steps[formula.operands[0].gene if off else formula.gene]
    if step.highest == 1:
        relation, level = "eq", int(not off)
    else:
        relation, level = "lt" if off else "geq", step.level
    SubElement(node, relation)
    SubElement(node, "ci").text = step.species
    SubElement(node, "cn", type="integer").text = str(level)
