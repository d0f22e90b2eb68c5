"""Reading SBML-qual."""

import operator
import warnings
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from satgrn.errors import InputError, ReadingNote
from satgrn.io.models.rules import rule_of
from satgrn.io.models.terms import Builder, Term
from satgrn.model import AnyRule, Formula, Rule, Sketch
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
    root = _tree(content, name)
    species = list(root.iter("qualitativeSpecies"))
    numbers = {each.get("id", ""): at for at, each in enumerate(species)}
    if not species or len(numbers) < len(species) or "" in numbers:
        raise InputError(
            f"{name} is not an SBML-qual model: it needs qualitative species, each with its own id."
        )
    _check_boolean(root, species, name)
    rules: dict[int, AnyRule] = {}
    written: dict[int, Formula] = {}
    for transition in root.iter("transition"):
        for output in transition.iterfind("listOfOutputs/output"):
            gene = output.get("qualitativeSpecies", "")
            where = f"{name}, the transition into {gene!r}"
            if gene not in numbers or numbers[gene] in rules:
                raise InputError(f"{where}: each output must be a listed species, with one transition.")
            if formula := _formula(transition, gene, numbers, Builder(where)):
                rules[numbers[gene]], written[numbers[gene]] = rule_of(formula, where), formula
    names = list(map(_name, species))
    genes = tuple(names if len(set(names)) == len(names) else numbers)
    fixed = {at: level for at, each in enumerate(species) if (level := _fixed_level(each, name)) is not None}
    if fixed:
        held = some([f"{genes[at]} = {level}" for at, level in fixed.items()], 10)
        warnings.warn(f"{name} fixes these genes, so they are constants: {held}.", ReadingNote, stacklevel=5)
    rules |= {at: Rule.constant(level) for at, level in fixed.items()}
    rules = {gene: rules.get(gene) or Rule((gene,), "01") for gene in range(len(genes))}
    written = {gene: formula for gene, formula in written.items() if gene not in fixed}
    return Sketch(genes, rules, written, source=Source(".sbml", (), dict(enumerate(numbers)), {}))


def _check_boolean(root: Element, species: list[Element], name: str) -> None:
    """A species with no `maxLevel` has as many levels as the model uses."""
    for each in (*root.iter("input"), *root.iter("output")):
        if (effect := each.get("transitionEffect")) in ("consumption", "production"):
            raise InputError(
                f"{name} is a Petri net and not a logical model: a transition has the effect {effect} on "
                f"{each.get('qualitativeSpecies')}. Export it as a logical model."
            )
    levels = [(each.get("id"), each.get(key)) for each in species for key in ("maxLevel", "initialLevel")]
    unbounded = {each.get("id") for each in species if each.get("maxLevel") is None}
    compared = [(each.get("qualitativeSpecies"), each.get("thresholdLevel")) for each in root.iter("input")]
    compared += [
        ((gene.text or "").strip(), number.text)
        for node in root.iter("apply")
        if unbounded and (gene := node.find("ci")) is not None and (number := node.find("cn")) is not None
    ]
    for species_id, level in (*levels, *(each for each in compared if each[0] in unbounded)):
        if level is not None and _level(level, name) > 1:
            raise InputError(f"{name}: {species_id} has more than two levels. Booleanise the model first.")


def _fixed_level(species: Element, name: str) -> int | None:
    """A constant species with no initial level is an input, which may have either value."""
    if _level(species.get("maxLevel", "1"), name) <= 0:
        return 0
    if species.get("constant") in ("true", "1") and species.get("initialLevel") is not None:
        return int(_level(species.get("initialLevel"), name) > 0)
    return None


def _name(species: Element) -> str:
    originals = [each.get("originalName") for each in species.iterfind("annotation/gene")]
    return next(filter(None, [*originals, species.get("name"), species.get("id")]))


def _tree(content: bytes, name: str) -> Element:
    """The elements without their prefixes. With no document type, there is no entity to fetch or expand."""

    def refuse(*_: object) -> None:
        raise InputError(f"{name} has a DOCTYPE, which SBML does not use. Remove it.")

    def local(tag: str) -> str:
        return tag.rpartition(":")[2]

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = lambda tag, given: builder.start(
        local(tag), {local(key): value for key, value in given.items()}
    )
    parser.EndElementHandler = lambda tag: builder.end(local(tag))
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(content.lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from None
    return builder.close()


def _level(text: str | None, where: str) -> float:
    try:
        return float(text or "")
    except ValueError:
        raise InputError(f"{where}: a level must be a number, not {text!r}.") from None


def _formula(transition: Element, gene: str, numbers: Mapping[str, int], build: Builder) -> Formula | None:
    """None for an input, whose transition has no terms."""
    inputs = transition.findall("listOfInputs/input")
    terms = transition.findall("listOfFunctionTerms/functionTerm")
    default = transition.find("listOfFunctionTerms/defaultTerm")
    if default is None:
        if terms or any(each.get("qualitativeSpecies") != gene for each in inputs):
            raise InputError(f"{build.where} has regulators but no complete rule. Give it a default term.")
        return None
    results = [_level(each.get("resultLevel"), build.where) for each in (default, *terms)]
    if not set(results) <= {0, 1}:
        raise InputError(f"{build.where} has more than two levels. Booleanise the model first.")
    thresholds = {each.get("id", ""): each.get("thresholdLevel", "1") for each in inputs}
    others = [
        _condition(term, numbers, thresholds, build)
        for term, result in zip(terms, results[1:], strict=True)
        if result != results[0]
    ]
    changed = build.joined("or", others)
    return (build.negated(changed) if results[0] else changed).formula


def _condition(
    term: Element, numbers: Mapping[str, int], thresholds: Mapping[str, str], build: Builder
) -> Term:
    """Works from the leaves up, since exporters nest one `apply` for each operand."""
    done: dict[Element, Term] = {}

    def cases(node: Element) -> Cases:
        text = (node.text or "").strip()
        if node.tag == "cn" or (node.tag == "ci" and text in thresholds and text not in numbers):
            return [
                (_level(text if node.tag == "cn" else thresholds[text], build.where), build.constant(True))
            ]
        return [(1, truth(node)), (0, build.negated(truth(node)))]

    def truth(node: Element) -> Term:
        text = (node.text or "").strip()
        if node.tag == "ci" and text in numbers:
            return build.gene(numbers[text])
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
