"""Reading SBML-qual."""

import operator
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

from satgrn.errors import InputError, ReadingNote
from satgrn.io.models.booleanising import BooleanForm
from satgrn.io.models.terms import Builder, Term
from satgrn.io.models.xml_tree import xml_tree
from satgrn.model import Sketch
from satgrn.model.sketch import Source
from satgrn.text import some

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "leq": operator.le,
    "gt": operator.gt,
    "geq": operator.ge,
}
Cases = list[tuple[float, Term]]
"""The levels that an operand can have, each with its condition."""


def read_sbml(content: bytes, name: str) -> Sketch:
    root = xml_tree(content, name)
    listed = list(root.iter("qualitativeSpecies"))
    species = {each.get("id", ""): each for each in listed}
    if not listed or len(species) < len(listed) or "" in species:
        raise InputError(
            f"{name} is not an SBML-qual model: it needs qualitative species, each with its own id."
        )
    _check_logical(root, name)
    highest = _highest_levels(root, species, name)
    names = _names(species, multivalued=max(highest.values()) > 1)
    form = BooleanForm(highest, names, name)
    ruled = set()
    for transition in root.iter("transition"):
        for output in transition.iterfind("listOfOutputs/output"):
            gene = output.get("qualitativeSpecies", "")
            where = f"{name}, the transition into {gene!r}"
            if gene not in species or gene in ruled:
                raise InputError(f"{where}: each output must be a listed species, with one transition.")
            if _aim(transition, gene, form, Builder(where)):
                ruled.add(gene)
    fixed = {}
    for (key, each), gene in zip(species.items(), names, strict=True):
        if (level := _fixed_level(each, highest[key], name)) is not None:
            form.fix(key, level)
            fixed[gene] = level
    if fixed:
        held = some([f"{gene} = {level}" for gene, level in fixed.items()], 10)
        warnings.warn(f"{name} fixes these genes, so they are constants: {held}.", ReadingNote, stacklevel=5)
    ids = {steps[0]: key for key, steps in form.steps.items() if len(steps) == 1}
    return replace(form.sketch(), source=Source(".sbml", (), ids, {}))


def _check_logical(root: Element, name: str) -> None:
    for each in (*root.iter("input"), *root.iter("output")):
        if (effect := each.get("transitionEffect")) in ("consumption", "production"):
            raise InputError(
                f"{name} is a Petri net and not a logical model: a transition has the effect {effect} on "
                f"{each.get('qualitativeSpecies')}. Export it as a logical model."
            )


def _highest_levels(root: Element, species: Mapping[str, Element], name: str) -> dict[str, int]:
    """A species with no `maxLevel` has as many levels as the model uses."""
    used = [(key, each.get("initialLevel")) for key, each in species.items()]
    if any(each.get("maxLevel") is None for each in species.values()):
        used += [
            (each.get("qualitativeSpecies", ""), each.get("thresholdLevel")) for each in root.iter("input")
        ]
        for node in root.iter("apply"):
            if (gene := node.find("ci")) is not None and (number := node.find("cn")) is not None:
                used.append(((gene.text or "").strip(), number.text))
        for transition in root.iter("transition"):
            results = {each.get("resultLevel") for each in transition.iterfind("listOfFunctionTerms/*")}
            outputs = {
                each.get("qualitativeSpecies", "") for each in transition.iterfind("listOfOutputs/output")
            }
            used += [(gene, level) for gene in outputs & species.keys() for level in results]
    highest = {key: _whole(each.get("maxLevel", "1"), name) for key, each in species.items()}
    for key, level in used:
        if level is not None and key in species and species[key].get("maxLevel") is None:
            highest[key] = max(highest[key], _whole(level, name))
    return highest


def _fixed_level(species: Element, highest: int, name: str) -> int | None:
    """A constant species with no initial level is an input, which may have any."""
    initial = species.get("initialLevel")
    if initial is not None and _whole(initial, name) > highest:
        raise InputError(f"{name}: the initial level of {species.get('id')} is above its maxLevel.")
    if highest <= 0:
        return 0
    return _whole(initial, name) if initial is not None and species.get("constant") in ("true", "1") else None


def _names(species: Mapping[str, Element], multivalued: bool) -> list[str]:
    """In a multi-valued model, the genes are called by their ids, as in bioLQM's Boolean form."""
    names = []
    for key, each in species.items():
        originals = [own.get("originalName") for own in each.iterfind("annotation/gene")]
        names.append(next(filter(None, [*originals, None if multivalued else each.get("name"), key])))
    return names if len(set(names)) == len(names) else list(species)


def _whole(text: str | None, where: str) -> int:
    level = _level(text, where)
    if not level.is_integer():
        raise InputError(f"{where}: a level must be a whole number, not {text!r}.")
    return int(level)


def _level(text: str | None, where: str) -> float:
    try:
        return float(text or "")
    except ValueError:
        raise InputError(f"{where}: a level must be a number, not {text!r}.") from None


def _aim(transition: Element, gene: str, form: BooleanForm, build: Builder) -> bool:
    """Give the gene its target. Return False for an input, whose transition has no terms."""
    inputs = transition.findall("listOfInputs/input")
    terms = transition.findall("listOfFunctionTerms/functionTerm")
    default = transition.find("listOfFunctionTerms/defaultTerm")
    if default is None:
        if terms or any(each.get("qualitativeSpecies") != gene for each in inputs):
            raise InputError(f"{build.where} has regulators but no complete rule. Give it a default term.")
        return False
    usual, *results = (_whole(each.get("resultLevel"), build.where) for each in (default, *terms))
    thresholds = {each.get("id", ""): each.get("thresholdLevel", "1") for each in inputs}
    cases = [
        (result, _condition(term, form, thresholds, build))
        for term, result in zip(terms, results, strict=True)
        if result != usual
    ]
    form.aim(gene, usual, cases, build)
    return True


def _condition(term: Element, form: BooleanForm, thresholds: Mapping[str, str], build: Builder) -> Term:
    """Works from the leaves up, since exporters nest one `apply` for each operand."""
    done: dict[Element, Term] = {}

    def cases(node: Element) -> Cases:
        text = (node.text or "").strip()
        if node.tag == "cn" or (node.tag == "ci" and text in thresholds and text not in form.steps):
            return [
                (_level(text if node.tag == "cn" else thresholds[text], build.where), build.constant(True))
            ]
        if node.tag == "ci" and (highest := len(form.steps.get(text, ()))) > 1:
            return [(level, form.between(text, level, level, build)) for level in range(highest + 1)]
        return [(1, truth(node)), (0, build.negated(truth(node)))]

    def truth(node: Element) -> Term:
        text = (node.text or "").strip()
        if node.tag == "ci" and text in form.steps:
            return form.at_least(text, 1, build)
        if node.tag in ("true", "false") or (node.tag == "cn" and text in ("0", "1")):
            return build.constant(node.tag == "true" or text == "1")
        if node not in done:
            raise InputError(
                f"{build.where}: <{node.tag}>{text[:40]} is neither a listed species nor a Boolean formula."
            )
        return done[node]

    for node in reversed(list(term.iter("apply"))):
        op, operands = node[0].tag if len(node) else "", node[1:]
        if op in COMPARISONS and len(operands) == 2:
            pairs = [(left, right) for left in cases(operands[0]) for right in cases(operands[1])]
            done[node] = build.joined(
                "or", [build.joined("and", [a[1], b[1]]) for a, b in pairs if COMPARISONS[op](a[0], b[0])]
            )
        elif op == "and" or op == "or":
            done[node] = build.joined("and" if op == "and" else "or", list(map(truth, operands)))
        elif op == "apply" and not operands:  # Some exporters wrap a formula once more.
            done[node] = truth(node[0])
        elif op == "not" and len(operands) == 1:
            done[node] = build.negated(truth(operands[0]))
        elif op in ("xor", "implies"):
            done[node] = (build.differing if op == "xor" else build.implied)(list(map(truth, operands)))
        else:
            raise InputError(
                f"{build.where}: <{op}> with {len(operands)} operands is not a Boolean operator."
            )
    top = term.find("math/*")
    return truth(term if top is None else top)
