"""Reading the formats with one rule a line: .bnet, .aeon and BooleanNet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from satgrn.errors import InputError
from satgrn.io.models.formulas import CONSTANTS, NAME, SYMBOLS, WORDS, Dialect, parse_formula, unquoted
from satgrn.io.models.rules import rule_of
from satgrn.model import Edge, Network, Rule, Sign
from satgrn.text import option, some

ORIGINAL_NAME = re.compile(r'# gene (\w+) is (".*")')
BNET_HEADER = re.compile(r"targets\s*,\s*(factors|functions)(\s*,\s*probabilities)?", re.IGNORECASE)
REGULATION = re.compile(rf"({NAME})\s*-([>|?])\??\s*({NAME})")
ARROWS: dict[Sign, str] = {"+": ">", "-": "|", "±": "?"}


@dataclass
class RuleFile:
    """What a file says, by identifier: rules with their places, and the genes and edges it declares."""

    name: str
    dialect: Dialect = SYMBOLS
    rules: dict[str, tuple[str, str]] = field(default_factory=dict)
    declared: list[str] = field(default_factory=list)
    regulations: list[Edge] = field(default_factory=list)
    originals: dict[str, str] = field(default_factory=dict)

    def lines(self, text: str) -> Iterator[tuple[str, str]]:
        """Each line that says something, and its place."""
        for number, line in enumerate(text.split("\n"), 1):
            where = f"{self.name}, line {number}"
            if original := ORIGINAL_NAME.fullmatch(line.strip()):
                self.originals[original[1]] = unquoted(original[2], where)
            elif statement := line.partition("#")[0].strip():
                yield statement, where

    def add(self, gene: str, formula: str, where: str) -> None:
        if gene in self.rules or gene.lower() in CONSTANTS:
            fault = "has a rule already" if gene in self.rules else "is a constant, not a gene"
            raise InputError(f"{where}: {gene} {fault}. Give each gene one rule.")
        self.rules[gene] = formula, where

    def network(self) -> Network:
        regulated = {edge.target for edge in self.regulations if edge.source != edge.target}
        if unruled := sorted(regulated - self.rules.keys()):
            raise InputError(
                f"{self.name} has regulators but no rule for {some(unruled)}. Add the rules, or use the file "
                f"as a {option('prior')}."
            )
        if not self.rules:
            raise InputError(f"{self.name} holds no rule.")
        return self._with_inputs()

    def edges(self) -> tuple[Edge, ...]:
        """The rules' own edges, and the declared ones into genes that have no rule."""
        ruled = set(map(self._original, self.rules))
        declared = (
            Edge(self._original(e.source), self._original(e.target), e.sign) for e in self.regulations
        )
        return (
            *(edge for edge in self._with_inputs().edges if edge.target in ruled),
            *(edge for edge in declared if edge.target not in ruled),
        )

    def _original(self, gene: str) -> str:
        return self.originals.get(gene, gene)

    def _with_inputs(self) -> Network:
        def number(gene: str) -> int:
            return numbers.setdefault(gene, len(numbers))

        numbers = {gene: at for at, gene in enumerate(dict.fromkeys([*self.rules, *self.declared]))}
        rules = [
            rule_of(parse_formula(text, self.dialect, number, at), at) for text, at in self.rules.values()
        ]
        genes = tuple(map(self._original, numbers))
        if len(set(genes)) < len(genes):
            raise InputError(f"{self.name} gives two genes the same name. Check its `# gene` comments.")
        return Network(genes, (*rules, *(Rule((gene,), "01") for gene in range(len(rules), len(genes)))))


def read_bnet(text: str, name: str) -> RuleFile:
    file = RuleFile(name)
    for line, where in file.lines(text):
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
            file.regulations.append(Edge(found[1], found[3], signs[found[2]]))
            file.declared += [found[1], found[3]]
        else:
            raise InputError(
                f"{where}: expected a regulation such as `B -> A`, or a rule such as `$A: B & !C`."
            )
    return file


def read_booleannet(text: str, name: str) -> RuleFile:
    """Initial states only declare their genes, and update ranks are passed over."""
    file = RuleFile(name, WORDS)
    for line, where in file.lines(text):
        if found := re.fullmatch(rf"(?:\d+\s*:\s*)?({NAME})\s*\*\s*=(.*)", line):
            file.add(found[1], found[2], where)
        elif re.fullmatch(rf"({NAME}\s*=\s*)+(True|False|Random|0|1)", line):
            file.declared += map(str.strip, line.split("=")[:-1])
        else:
            raise InputError(
                f"{where}: expected a rule such as `A* = B and not C`, or a state such as `A = True`."
            )
    return file
