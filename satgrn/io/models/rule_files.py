"""Reading the formats with one rule a line: .bnet, .aeon, BooleanNet and Cell Collective's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from satgrn.errors import InputError
from satgrn.io.models.formulas import (
    CONSTANTS,
    EXPRESSIONS,
    FREE_WORD,
    ION_NAME,
    NAME,
    SYMBOLS,
    WORDS,
    Dialect,
    parse_formula,
    unquoted,
)
from satgrn.io.models.rules import rule_of
from satgrn.model import Edge, Network, Rule, Sign
from satgrn.model.sketch import Regulation, Sketch, Source
from satgrn.text import option, some

ORIGINAL_NAME = re.compile(r'# gene (\w+) is (".*")')
BNET_HEADER = re.compile(r"targets\s*,\s*(factors|functions)(\s*,\s*probabilities)?", re.IGNORECASE)
REGULATION = re.compile(rf"({NAME})\s*-([>|?])(\??)\s*({NAME})")
ARROWS: dict[Sign, str] = {"+": ">", "-": "|", "±": "?"}


@dataclass
class RuleFile:
    """What a file says, by identifier: rules with their places, and the genes and edges it declares.

    `implied` has the rule of a gene whose signed loop, if that is its only regulation, leaves no choice.
    `places` has the lines that say what acts on a gene. The `optional` regulations need not act.
    """

    name: str
    dialect: Dialect = SYMBOLS
    rules: dict[str, tuple[str, str]] = field(default_factory=dict)
    implied: dict[str, tuple[str, str]] = field(default_factory=dict)
    declared: list[str] = field(default_factory=list)
    regulations: list[Edge] = field(default_factory=list)
    optional: set[Edge] = field(default_factory=set)
    originals: dict[str, str] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    places: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def lines(self, text: str) -> Iterator[tuple[str, str]]:
        """Each line that says something, and its place."""
        for number, line in enumerate(text.split("\n"), 1):
            where = f"{self.name}, line {number}"
            self.read.append(line)
            if original := ORIGINAL_NAME.fullmatch(line.strip()):
                self.originals[original[1]] = unquoted(original[2], where)
            elif statement := line.partition("#")[0].strip():
                yield statement, where

    def add(self, gene: str, formula: str, where: str) -> None:
        if gene in self.rules or gene.lower() in CONSTANTS:
            fault = "has a rule already" if gene in self.rules else "is a constant, not a gene"
            raise InputError(f"{where}: {gene} {fault}. Give each gene one rule.")
        self.rules[gene] = formula, where
        self.places[gene].append(len(self.read) - 1)

    def declare(self, edge: Edge, required: bool) -> None:
        self.regulations.append(edge)
        self.optional |= set() if required else {edge}
        self.declared += edge[:2]
        self.places[edge.target].append(len(self.read) - 1)

    def sketch(self, extension: str) -> Sketch:
        """A regulated gene with no rule is open."""
        if not (self.rules or self.regulations):
            raise InputError(f"{self.name} holds no rule.")
        numbers, whole = self._with_inputs(self.rules)
        open_genes = defaultdict[int, dict[int, Regulation]](dict)
        for edge in (each for each in self.regulations if each.target not in self.rules):
            sign = None if edge.sign == "±" else edge.sign
            new = Regulation(numbers[edge.source], sign, edge not in self.optional)
            if open_genes[numbers[edge.target]].setdefault(new.source, new) != new:
                raise InputError(
                    f"{self.name} has two different arrows from {edge.source} to {edge.target}. Keep one."
                )
        places = {numbers[gene]: lines for gene, lines in self.places.items()}
        return replace(
            whole,
            rules={gene: rule for gene, rule in whole.rules.items() if gene not in open_genes},
            regulations={gene: [*own.values()] for gene, own in open_genes.items()},
            source=Source(extension, self.read, dict(enumerate(numbers)), places),
        )

    def network(self) -> Network:
        regulated = {
            edge.target
            for edge in self.regulations
            if edge.source != edge.target or edge.target not in self.implied
        }
        if unruled := sorted(regulated - self.rules.keys()):
            raise InputError(
                f"{self.name} has regulators but no rule for {some(unruled)}. Add the rules, or have "
                f"them inferred: give the file as {option('model')}."
            )
        rules = self.rules | {gene: rule for gene, rule in self.implied.items() if gene not in self.rules}
        if not rules:
            raise InputError(f"{self.name} holds no rule.")
        return self._with_inputs(rules)[1].network()

    def edges(self) -> tuple[Edge, ...]:
        """The rules' own edges, and the declared ones into genes that have no rule."""
        ruled = set(map(self.original, self.rules))
        declared = (Edge(self.original(e.source), self.original(e.target), e.sign) for e in self.regulations)
        return (
            *(edge for edge in self._with_inputs(self.rules)[1].network().edges if edge.target in ruled),
            *(edge for edge in declared if edge.target not in ruled),
        )

    def original(self, gene: str) -> str:
        return self.originals.get(gene, gene)

    def _with_inputs(self, given: dict[str, tuple[str, str]]) -> tuple[dict[str, int], Sketch]:
        """And each identifier's number."""

        def number(gene: str) -> int:
            return numbers.setdefault(gene, len(numbers))

        numbers = {gene: at for at, gene in enumerate(dict.fromkeys([*self.rules, *self.declared]))}
        parsed = {
            numbers[gene]: (parse_formula(text, self.dialect, number, at), at)
            for gene, (text, at) in given.items()
        }
        genes = tuple(map(self.original, numbers))
        if len(set(genes)) < len(genes):
            raise InputError(f"{self.name} gives two genes the same name. Check its `# gene` comments.")
        rules = {at: rule_of(*parsed[at]) if at in parsed else Rule((at,), "01") for at in numbers.values()}
        return numbers, Sketch(genes, rules, {at: formula for at, (formula, _) in parsed.items()})


def read_bnet(text: str, name: str) -> RuleFile:
    file = RuleFile(name)
    for line, where in file.lines(text):
        # A spreadsheet leaves commas at the ends of lines.
        line = line.rstrip(", \t")
        found = re.fullmatch(rf"({NAME})\s*,(.*)", line)
        if not found:
            raise InputError(f"{where}: expected a gene, a comma and a rule, as in `A, B & !C`.")
        if not BNET_HEADER.fullmatch(line):
            formula, chance = found[2].rpartition(",")[::2]
            certain = formula and re.fullmatch(r"1(\.0*)?", chance.strip())
            if formula and not certain and re.fullmatch(r"[\d.]+", chance.strip()):
                raise InputError(f"{where}: this rule has a probability. Keep one rule a gene, without it.")
            file.add(found[1], formula if certain else found[2], where)
    return file


def read_aeon(text: str, name: str) -> RuleFile:
    file = RuleFile(name)
    signs = {arrow: sign for sign, arrow in ARROWS.items()}
    for line, where in file.lines(text):
        if found := re.fullmatch(rf"\$\s*({NAME})\s*:(.*)", line):
            file.add(found[1], found[2], where)
        elif found := REGULATION.fullmatch(line):
            file.declare(Edge(found[1], found[4], signs[found[2]]), required=not found[3])
            if found[1] == found[4] and (found[2] == ">" or found[2] + found[3] == "|"):
                file.implied[found[1]] = "!" * (found[2] == "|") + found[1], where
        else:
            raise InputError(
                f"{where}: expected a regulation such as `B -> A`, or a rule such as `$A: B & !C`."
            )
    return file


def read_booleannet(text: str, name: str) -> RuleFile:
    """Initial states only declare their genes, and update ranks are passed over."""
    file = RuleFile(name, WORDS)
    for line, where in file.lines(text):
        if found := re.fullmatch(rf"(?:\d+\s*:\s*)?({ION_NAME})\s*\*\s*=(.*)", line):
            if any(token[0] == "Random" for token in WORDS.tokens.finditer(found[2])):
                raise InputError(
                    f"{where}: in BooleanNet, Random is a new coin toss at each update, and a rule here has "
                    "no chance in it. Put an input gene in its place."
                )
            file.add(found[1], found[2], where)
        elif re.fullmatch(rf"({ION_NAME}\s*=\s*)+(True|False|Random|0|1)", line):
            file.declared += map(str.strip, line.split("=")[:-1])
        else:
            raise InputError(
                f"{where}: expected a rule such as `A* = B and not C`, or a state such as `A = True`."
            )
    return file


def read_expressions(text: str, name: str) -> RuleFile:
    """Cell Collective's export. Its external components have no line, and so are inputs."""
    file = RuleFile(name, EXPRESSIONS)
    for line, where in file.lines(text):
        found = re.fullmatch(rf"({FREE_WORD}(?: +{FREE_WORD})*+)\s*=(.*)", line)
        if not found or re.search(r"(?<![^\s(])Random(?![^\s)])", found[2]):
            raise InputError(f"{where}: expected a rule such as `A = B AND NOT C`.")
        file.add(found[1], found[2], where)
    return file
