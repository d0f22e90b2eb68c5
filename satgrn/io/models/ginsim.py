"""Reading GINsim's .ginml, and its .zginml archive with the states and perturbations that it stores."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from satgrn.errors import InputError, ReadingNote
from satgrn.io.limits import MAX_MODEL_BYTES
from satgrn.io.models.archives import unpacked
from satgrn.io.models.booleanising import BooleanForm
from satgrn.io.models.formulas import NAME, SIGNS, SYMBOLS, Dialect, parse_term
from satgrn.io.models.terms import Builder, Term
from satgrn.io.models.xml_tree import xml_tree
from satgrn.model import Sketch
from satgrn.model.states import NO_PERTURBATION
from satgrn.text import some

GRAPH = "regulatoryGraph.ginml"
STATES = "initialState"
MUTANTS = "mutant"
THRESHOLDS = Dialect(re.compile(rf"({NAME}(?::\d+)?)|{SIGNS}"), SYMBOLS.words)

Named = dict[str, dict[str, int]]


class _Interaction(NamedTuple):
    """It is active while its source is from `low` to `high`. A parameter may call it by any of its `ids`."""

    source: str
    low: int
    high: int
    ids: frozenset[str]


def read_ginsim(content: bytes, name: str) -> Sketch:
    files = {GRAPH: content}
    if content.startswith(b"PK"):
        parts = unpacked(content, name, lambda path: path.name in (GRAPH, STATES, MUTANTS), MAX_MODEL_BYTES)
        files = {path.rpartition("/")[2]: own for path, own in parts}
    trees = {part: xml_tree(own, name, names_a_type=True) for part, own in files.items()}
    graph = trees[GRAPH].find("graph[@class='regulatory']") if GRAPH in trees else None
    if graph is None:
        raise InputError(f"{name} holds no regulatory graph. In GINsim, save the model and not its dynamics.")
    nodes = _nodes(graph, name)
    highest = {key: _level(node.get("maxvalue", "1"), name) for key, node in nodes.items()}
    form = BooleanForm(highest, list(nodes), name)
    interactions = _interactions(graph, highest, name)
    for key, node in nodes.items():
        if node.get("input") != "true":
            build = Builder(f"{name}, the rule of {key!r}")
            form.aim(key, 0, _Context(interactions[key], form, build).cases(node), build)
    whole = form.sketch()
    states, inputs = (_states(trees.get(STATES), tag, form) for tag in (STATES, "input"))
    # A row of inputs says what the cells are given, which is what a perturbation does.
    given = {label: own for label, own in inputs.items() if label.lower() not in NO_PERTURBATION}
    perturbations = given | _mutants(trees.get(MUTANTS), form, name)
    return replace(whole, stored=whole.stored._replace(states=inputs | states, perturbations=perturbations))


def _nodes(graph: Element, name: str) -> dict[str, Element]:
    listed = graph.findall("node")
    nodes = {each.get("id", ""): each for each in listed}
    if not nodes or len(nodes) < len(listed) or "" in nodes:
        raise InputError(f"{name} needs nodes, each with its own id.")
    order = [key for key in graph.get("nodeorder", "").split() if key in nodes]
    return {key: nodes[key] for key in (*order, *nodes)}


def _level(text: str | None, where: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", (text or "").strip()):
        raise InputError(f"{where}: a level must be a whole number, not {text!r}.")
    return int(text or "")


def _interactions(graph: Element, highest: Mapping[str, int], name: str) -> dict[str, list[_Interaction]]:
    """By target. An interaction lasts up to the next threshold of its source, unless it says otherwise."""
    pairs = defaultdict[tuple[str, str], dict[int, Element]](dict)
    for edge in graph.findall("edge"):
        source = edge.get("from", "")
        target = edge.get("to", "")
        if source not in highest or target not in highest:
            raise InputError(f"{name}: the edge from {source!r} to {target!r} must join two of its nodes.")
        effects = [each.partition(":")[0] for each in edge.get("effects", "").split()]
        pairs[source, target] |= {_level(low, name): edge for low in effects or [edge.get("minvalue", "1")]}
    found = defaultdict[str, list[_Interaction]](list)
    for (source, target), edges in pairs.items():
        lows = sorted(edges)
        for low, following in zip(lows, [*lows[1:], highest[source] + 1], strict=True):
            high = following - 1
            if (stated := edges[low].get("maxvalue", "")).isdecimal():
                high = min(high, _level(stated, name))
            ids = {f"{source}:{target}:{low}"}
            if len(edges[low].get("effects", "").split()) < 2 or low == lows[0]:
                ids.add(edges[low].get("id", ""))
            if len(lows) == 1:
                ids.add(f"{source}:{target}")
            found[target].append(_Interaction(source, low, high, frozenset(ids)))
    return found


class _Context:
    """Reads the conditions of one node, on the interactions that reach it."""

    def __init__(self, interactions: list[_Interaction], form: BooleanForm, build: Builder) -> None:
        self._build = build
        self._active = {each: form.between(each.source, each.low, each.high, build) for each in interactions}
        self._by_id = {key: each for each in interactions for key in each.ids}
        self._operands = {f"{each.source}:{each.low}": term for each, term in self._active.items()}
        by_source = defaultdict[str, list[Term]](list)
        for each, term in self._active.items():
            by_source[each.source].append(term)
        self._any = {source: build.joined("or", terms) for source, terms in by_source.items()}

    def cases(self, node: Element) -> list[tuple[int, Term]]:
        """Return each level with its condition. A parameter goes before any formula that covers it."""
        build = self._build
        listed = [
            (each.get("val"), each.get("idActiveInteractions", "")) for each in node.findall("parameter")
        ]
        if node.get("basevalue", "0") != "0":
            listed.append((node.get("basevalue"), ""))
        parameters = [(_level(level, build.where), self._parameter(ids.split())) for level, ids in listed]
        formulas = [
            (
                _level(value.get("val"), build.where),
                parse_term(each.get("str", ""), THRESHOLDS, self._operand, build),
            )
            for value in node.findall("value")
            for each in value.findall("exp")
            if each.get("str", "").strip()
        ]
        unlisted = build.negated(build.joined("or", [term for _, term in parameters if formulas]))
        return [*parameters, *((level, build.joined("and", [term, unlisted])) for level, term in formulas)]

    def _parameter(self, ids: list[str]) -> Term:
        """Just these interactions are active."""
        build = self._build
        if unknown := [key for key in ids if key not in self._by_id]:
            raise InputError(f"{build.where} names the interaction {unknown[0]!r}, which does not reach it.")
        active = [self._by_id[key] for key in ids]
        sources = {each.source for each in active}
        silent = (build.negated(term) for source, term in self._any.items() if source not in sources)
        return build.joined("and", [*map(self._active.__getitem__, active), *silent])

    def _operand(self, name: str) -> Term:
        """`A:2` is the interaction of that threshold, and `A` is any of A's."""
        if (term := self._any.get(name) or self._operands.get(name)) is None:
            raise InputError(f"{self._build.where} reads {name!r}, and no such interaction reaches it.")
        return term


def _states(root: Element | None, tag: str, form: BooleanForm) -> Named:
    """A gene that may have several levels keeps the steps on which they agree."""
    found: Named = {}
    for label, state in _labelled(root, tag):
        found[label] = {}
        for key, *given in (part.split(";") for part in state.get("value", "").split()):
            highest = len(form.steps.get(key, ()))
            levels = [
                highest if each == "m" else int(each) for each in given if re.fullmatch("m|[0-9]", each)
            ]
            if highest and levels:
                found[label] |= form.values(key, min(levels), max(levels))
    return found


def _mutants(root: Element | None, form: BooleanForm, name: str) -> Named:
    found: Named = {}
    others = []
    for label, mutant in _labelled(root, MUTANTS):
        changes = [each for each in mutant if each.tag != "annotation"]
        values: dict[str, int] = {}
        plain = all(
            each.tag == "change" and each.get("target") in form.steps and not each.get("condition")
            for each in changes
        )
        for each in changes if plain else ():
            low, high = (_level(each.get(key), f"{name}, {label}") for key in ("min", "max"))
            values |= form.values(each.get("target", ""), low, high)
        if values:
            found[label] = values
        else:
            others.append(label)
    if others:
        text = f"These perturbations of {name} do not simply hold genes, and were left out: {some(others)}."
        warnings.warn(text, ReadingNote, stacklevel=6)
    return found


def _labelled(root: Element | None, tag: str) -> Iterator[tuple[str, Element]]:
    for each in () if root is None else root.iter(tag):
        if label := " ".join(each.get("name", "").split()):
            yield label, each
