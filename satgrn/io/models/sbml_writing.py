"""Writing SBML-qual (level 3, version 1)."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

from satgrn.io.models.identifiers import RESERVED, identifiers
from satgrn.io.models.xml_text import xml_text
from satgrn.model import AnyRule, Formula, Network, Sketch
from satgrn.model.formula import TRUE

SBML = "http://www.sbml.org/sbml/level3/version1"
MATHML = "http://www.w3.org/1998/Math/MathML"
SIGNS = {"+": "positive", "-": "negative", "±": "dual"}
# No gene's identifier starts with an underscore.
COMPARTMENT = "_cell"
SPECIES_ID = re.compile(r"[A-Za-z]\w*", re.ASCII)


def sbml_text(network: Network, given: Sketch | None = None) -> str:
    """If the `given` model came from SBML, its species keep their ids."""
    source = given and given.source
    own = source.identifiers if source and source.extension == ".sbml" else {}
    names = identifiers(network.genes, {at: name for at, name in own.items() if SPECIES_ID.fullmatch(name)})
    spaces = {"xmlns": f"{SBML}/core", "xmlns:qual": f"{SBML}/qual/version1"}
    root = Element("sbml", {**spaces, "level": "3", "version": "1", "qual:required": "true"})
    model = SubElement(root, "model", id="_network")
    SubElement(SubElement(model, "listOfCompartments"), "compartment", id=COMPARTMENT, constant="true")
    species, transitions = _qual(model, "listOfQualitativeSpecies"), _qual(model, "listOfTransitions")
    for at, (name, gene, rule) in enumerate(zip(names, network.genes, network.rules, strict=True)):
        _species(species, name, gene)
        _transition(
            _qual(transitions, "transition", id=f"_to_{name}"), name, rule, network.formula(at), names
        )
    return xml_text(root)


def _qual(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, f"qual:{tag}", {f"qual:{key}": value for key, value in attributes.items()})


def _species(parent: Element, name: str, gene: str) -> None:
    # BoolNet builds its rules from `name`, and fails on one that starts with a digit or is a word of its own.
    shown = name if gene[:1].isdigit() or gene.lower() in RESERVED else gene
    species = _qual(
        parent,
        "qualitativeSpecies",
        id=name,
        name=shown,
        compartment=COMPARTMENT,
        constant="false",
        maxLevel="1",
    )
    if shown != gene:
        SubElement(SubElement(species, "annotation"), "gene", xmlns="urn:satgrn", originalName=gene)


def _transition(
    transition: Element, name: str, rule: AnyRule, formula: Formula, names: Sequence[str]
) -> None:
    if rule.regulators:
        inputs = _qual(transition, "listOfInputs")
        for source, sign in zip(rule.regulators, rule.signs, strict=True):
            _qual(
                inputs, "input", qualitativeSpecies=names[source], transitionEffect="none", sign=SIGNS[sign]
            )
    _qual(
        _qual(transition, "listOfOutputs"),
        "output",
        qualitativeSpecies=name,
        transitionEffect="assignmentLevel",
    )
    terms = _qual(transition, "listOfFunctionTerms")
    _qual(terms, "defaultTerm", resultLevel="1" if formula == TRUE else "0")
    if rule.regulators:
        _math(SubElement(_qual(terms, "functionTerm", resultLevel="1"), "math", xmlns=MATHML), formula, names)


def _math(parent: Element, formula: Formula, names: Sequence[str]) -> None:
    node = SubElement(parent, "apply")
    off = formula.op == "not" and formula.operands[0].op == "gene"
    if off or formula.op == "gene":
        SubElement(node, "eq")
        SubElement(node, "ci").text = names[formula.operands[0].gene if off else formula.gene]
        SubElement(node, "cn", type="integer").text = "0" if off else "1"
    else:
        SubElement(node, formula.op)
        for operand in formula.operands:
            _math(node, operand, names)
