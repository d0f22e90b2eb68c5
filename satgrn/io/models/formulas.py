"""The one parser for formulas in text. Nothing is evaluated as code."""

import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from satgrn.errors import InputError, LimitError
from satgrn.io.limits import MAX_BRACKETS, MAX_TERMS
from satgrn.io.models.terms import Builder, Term
from satgrn.model import Formula

NAME = r"\w(?:[\w.]|-(?=\w))*"
CONSTANTS = {"0": False, "1": True, "false": False, "true": True}
BINDING = ("<=>", "=>", "|", "&", "^")
"""From the loosest to the tightest, as in AEON."""


class Dialect(NamedTuple):
    """`tokens` finds a name in its first group, or else a symbol. `words` are names that are operators."""

    tokens: re.Pattern[str]
    words: Mapping[str, str]


SYMBOLS = Dialect(re.compile(rf"({NAME})|<=>|=>|&&?|\|\|?|\S"), {"&&": "&", "||": "|", "~": "!"})
WORDS = Dialect(
    SYMBOLS.tokens, {"and": "&", "or": "|", "not": "!", "AND": "&", "OR": "|", "NOT": "!", **SYMBOLS.words}
)
QUOTED = Dialect(re.compile(r'("(?:[^"\\]|\\.)*+"|[^\s&|!()"=]+)|\S'), {})


class _Bracket:
    """The operands so far inside one pair of brackets, by how tightly their operator binds."""

    def __init__(self, build: Builder) -> None:
        self.build = build
        self.waiting: list[list[Term]] = [[] for _ in BINDING]
        self.negate = False

    def add(self, term: Term) -> None:
        self.waiting[-1].append(self.build.negated(term) if self.negate else term)
        self.negate = False

    def close(self, level: int) -> None:
        """Finish every operator that binds more tightly than this one."""
        for at in range(len(BINDING) - 1, level, -1):
            self.waiting[at - 1].append(self._applied(at))

    def whole(self) -> Term:
        self.close(0)
        return self._applied(0)

    def _applied(self, level: int) -> Term:
        terms, self.waiting[level] = self.waiting[level], []
        if len(terms) == 1:
            return terms[0]
        if BINDING[level] in "&|":
            return self.build.joined("and" if BINDING[level] == "&" else "or", terms)
        return {"<=>": self.build.equal, "=>": self.build.implied, "^": self.build.differing}[BINDING[level]](
            terms
        )


def parse_formula(text: str, dialect: Dialect, gene: Callable[[str], int], where: str) -> Formula:
    """`gene` gives a name's number."""
    build = Builder(where)
    brackets = [_Bracket(build)]
    wants_operand, uses = True, 0
    for count, found in enumerate(dialect.tokens.finditer(text)):
        token = dialect.words.get(found[0], found[0])
        is_name = bool(found[1]) and found[0] not in dialect.words
        if wants_operand and is_name:
            brackets[-1].add(_operand(token, gene, build))
            wants_operand, uses = False, uses + 1
        elif wants_operand and token == "!":
            brackets[-1].negate ^= True
        elif wants_operand and token == "(":
            brackets.append(_Bracket(build))
        elif not wants_operand and token == ")" and len(brackets) > 1:
            inner = brackets.pop().whole()
            brackets[-1].add(inner)
        elif not wants_operand and token in BINDING and not is_name:
            brackets[-1].close(BINDING.index(token))
            wants_operand = True
        else:
            raise InputError(
                f"{where}: unexpected {found[0][:40]!r} after {text[: found.start()][-30:].strip()!r}. "
                "A rule holds genes, 0, 1, brackets and Boolean operators, and no functions or delays."
            )
        if len(brackets) > MAX_BRACKETS or uses > MAX_TERMS or count > 5 * MAX_TERMS:
            raise LimitError(
                f"{where}: a rule may nest {MAX_BRACKETS:,} brackets and name genes {MAX_TERMS:,} times. "
                "Simplify it."
            )
    if wants_operand or len(brackets) > 1:
        raise InputError(
            f"{where}: the rule ends early. It lacks {'a gene' if wants_operand else 'a closing bracket'}."
        )
    return brackets[0].whole().formula


def _operand(name: str, gene: Callable[[str], int], build: Builder) -> Term:
    if name.lower() in CONSTANTS:
        return build.constant(CONSTANTS[name.lower()])
    return build.gene(gene(unquoted(name, build.where) if name[0] == '"' else name))


def unquoted(text: str, where: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        raise InputError(f"{where}: {text[:60]} is not a name in JSON quotes.") from None
