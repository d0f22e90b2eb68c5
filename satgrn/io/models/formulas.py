"""The one parser for formulas in text. Nothing is evaluated as code."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

from satgrn.errors import InputError, LimitError
from satgrn.io.limits import MAX_BRACKETS, MAX_TERMS
from satgrn.io.models.terms import Builder, Term
from satgrn.model import Formula

NAME = r"\w(?:[\w.]|-(?=\w))*"
ION_NAME = r"\w[\w.+-]*"
"""BooleanNet allows names such as `Ca2+c` and `H+ATPase`."""
FREE_WORD = r"[^\s()&|!=*]++"
CONSTANTS = {"0": False, "1": True, "false": False, "true": True}
BINDING = ("<=>", "=>", "|", "&", "^")
"""From the loosest to the tightest, as in AEON."""


class Dialect(NamedTuple):
    """`tokens` finds a name in its first group, or else a symbol. `words` are names that are operators."""

    tokens: re.Pattern[str]
    words: Mapping[str, str]
    binding: tuple[str, ...] = BINDING


SIGNS = r"<=>|=>|&&?|\|\|?|\S"
SYMBOLS = Dialect(re.compile(rf"({NAME})|{SIGNS}"), {"&&": "&", "||": "|", "~": "!"})
CAPITALS = {"AND": "&", "OR": "|", "NOT": "!"}
WORDS = Dialect(
    re.compile(rf"({ION_NAME})|{SIGNS}"),
    {"and": "&", "or": "|", "not": "!", **CAPITALS, **SYMBOLS.words},
)
OPERATOR = r"(?i:and|or|not|xor|nand|nor)(?![^\s()])"
EXPRESSIONS = Dialect(
    re.compile(rf"({OPERATOR}|{FREE_WORD}(?: +(?!{OPERATOR}){FREE_WORD})*+)|\S"), WORDS.words
)
"""Cell Collective's, in which a name is all that stands between brackets and operators."""
QUOTED = Dialect(re.compile(r'("(?:[^"\\]|\\.)*+"|[^\s&|!()"=]+)|\S'), {})


class _Bracket:
    """The operands so far inside one pair of brackets, by how tightly their operator binds."""

    def __init__(self, build: Builder, binding: tuple[str, ...]) -> None:
        self.build = build
        self.binding = binding
        self.waiting: dict[int, list[Term]] = {}
        self.negate = False

    def add(self, term: Term) -> None:
        self.waiting.setdefault(len(self.binding) - 1, []).append(
            self.build.negated(term) if self.negate else term
        )
        self.negate = False

    def close(self, level: int) -> None:
        """Finish every operator that binds more tightly than this one."""
        while (tightest := max(self.waiting)) > level:
            term = self._applied(tightest)
            self.waiting.setdefault(max(level, max(self.waiting, default=level)), []).append(term)

    def whole(self) -> Term:
        self.close(0)
        return self._applied(0)

    def _applied(self, level: int) -> Term:
        terms = self.waiting.pop(level)
        if len(terms) == 1:
            return terms[0]
        operator = self.binding[level]
        if operator in "&|":
            return self.build.joined("and" if operator == "&" else "or", terms)
        return {"<=>": self.build.equal, "=>": self.build.implied, "^": self.build.differing}[operator](terms)


def parse_formula(text: str, dialect: Dialect, gene: Callable[[str], int], where: str) -> Formula:
    """`gene` gives a name's number."""
    build = Builder(where)

    def operand(name: str) -> Term:
        return build.gene(gene(unquoted(name, where) if name[0] == '"' else name))

    return parse_term(text, dialect, operand, build).formula


def parse_term(text: str, dialect: Dialect, operand: Callable[[str], Term], build: Builder) -> Term:
    """`operand` says what a name stands for."""
    where = build.where
    brackets = [_Bracket(build, dialect.binding)]
    wants_operand = True
    # Counting is much quicker than parsing, so a rule that is too long is refused first.
    names = (found for found in dialect.tokens.finditer(text) if found[1] and found[0] not in dialect.words)
    too_long = len(text) > MAX_TERMS and any(islice(names, MAX_TERMS, None))
    for count, found in enumerate(dialect.tokens.finditer(text)):
        token = dialect.words.get(found[0], found[0])
        is_name = bool(found[1]) and found[0] not in dialect.words
        if wants_operand and is_name:
            constant = CONSTANTS.get(token.lower())
            brackets[-1].add(operand(token) if constant is None else build.constant(constant))
            wants_operand = False
        elif wants_operand and token == "!":
            brackets[-1].negate ^= True
        elif wants_operand and token == "(":
            brackets.append(_Bracket(build, dialect.binding))
        elif not wants_operand and token == ")" and len(brackets) > 1:
            inner = brackets.pop().whole()
            brackets[-1].add(inner)
        elif not wants_operand and token in dialect.binding and not is_name:
            brackets[-1].close(dialect.binding.index(token))
            wants_operand = True
        else:
            raise InputError(
                f"{where}: unexpected {found[0][:40]!r} after {text[: found.start()][-30:].strip()!r}. "
                "A rule holds genes, 0, 1, brackets and Boolean operators, and no functions or delays."
            )
        if len(brackets) > MAX_BRACKETS or too_long or count > 5 * MAX_TERMS:
            raise LimitError(
                f"{where}: a rule may nest {MAX_BRACKETS:,} brackets and name genes {MAX_TERMS:,} times. "
                "Simplify it."
            )
    if wants_operand or len(brackets) > 1:
        raise InputError(
            f"{where}: the rule ends early. It lacks {'a gene' if wants_operand else 'a closing bracket'}."
        )
    return brackets[0].whole()


def unquoted(text: str, where: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        raise InputError(f"{where}: {text[:60]} is not a name in JSON quotes.") from None
