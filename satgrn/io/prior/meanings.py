"""The words that edge lists use in their headers, and for an edge's sign and status."""

import re
from functools import lru_cache
from typing import Literal

from satgrn.io.names import keyword
from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.values import NUMBER
from satgrn.model.prior import Status

Meaning = Literal["presence", "sign", "score", "rank", "ignore"]
PriorSign = Literal["+", "-"] | None

# In order of preference: symbols come before accessions.
SOURCES = (
    "sourcegenesymbol sourcesymbol preferrednamea tfsymbol tfname regulatorgenename regulatorname tf "
    "transcriptionfactor regulator regulators regulatorygene regulatorgene kinase enzymegenesymbol enzyme "
    "mirna upstream parent entitya from source sourcenode sourcegene node1 protein1 gene1 genea gene"
)
TARGETS = (
    "targetgenesymbol targetsymbol preferrednameb targetname regulatedname target targets targetgene "
    "substrategenesymbol substrate downstream child entityb to targetnode regulated regulatedgene node2 "
    "protein2 gene2 geneb genesymbol genename gene"
)
UNDIRECTED = ("node1", "protein1", "preferrednamea")
DETAILS = {
    "sign": "sign",
    "relation": "effect mode modeofregulation mor regulation interaction interactiontype relation "
    "relationship function type",
    "stimulation": "isstimulation",
    "inhibition": "isinhibition",
    "directed": "isdirected",
    "weight": "weight combinedscore score confidence importance probability support",
    "rank": "rank",
    "status": "status",
}
WEIGHT = "weight|score|strength|confidence|importance"
"""Any header with one of these in it, over numbers."""
NO_DETAIL = deferred(r"(adj|adjusted)?p(val|value|adj)?|fdr|q(val|value)|pubmed|year|x|.*(id|ids|distance)")

NUMBERED = deferred(r"(v|x|col|column)?\W?\d", re.IGNORECASE)
"""What R and pandas call columns that have no name."""

_WORDS: dict[PriorSign, str] = {
    "+": "+ 1 +1 1.0 -> --> → activation activator activates activate activating activated positive pos up "
    "upregulation up-regulates upregulates stimulation stimulates induces induction promotes "
    "up-regulation upregulated increases",
    "-": "- − – -1 −1 -1.0 -| --| ⊣ repression repressor represses repress repressing repressed negative neg "
    "down downregulation down-regulates downregulates inhibition inhibitor inhibits inhibit inhibiting "
    "suppresses suppression down-regulation downregulated decreases",
    None: "± +- -+ +/- ? -? 0 0.0 na n/a nan none unknown dual both ambiguous regulates regulation pp pd "
    "interacts",
}
RELATIONS: dict[str, PriorSign] = {word: sign for sign, words in _WORDS.items() for word in words.split()}
STATUSES: dict[str, Status] = {"likely": "likely", "required": "required", "forbidden": "forbidden"}
GRADES = {"a": 1.0, "b": 0.8, "c": 0.6, "d": 0.4, "e": 0.2}
"""DoRothEA's confidence levels."""


@lru_cache(1024)
def sign_of(relation: str) -> PriorSign:
    """The sign of a word, or of a phrase such as `down-regulates activity` whose words agree on one."""
    relation = relation.lower()
    words = relation[:200].replace("_", " ").split()
    if relation in RELATIONS or {"not", "no", "non"}.intersection(words):
        return RELATIONS.get(relation)
    signs = {RELATIONS.get(word) for word in words if word[-1].isalpha()} - {None}
    return signs.pop() if len(signs) == 1 else None


def has_signs(words: set[str]) -> bool:
    """Whether a column with these distinct words, in lower case, holds signs rather than numbers."""
    scores = any(NUMBER.fullmatch(word) for word in words - RELATIONS.keys())
    return not scores and any(sign_of(word) and not NUMBER.fullmatch(word) for word in words)


def header_word(header: str) -> str:
    """RegulonDB numbers its headers."""
    return keyword(re.sub(r"^\d+\)", "", header))


def matches(header: Row, names: str) -> list[int]:
    """The columns with these headers, in the order of the names."""
    words = list(map(header_word, header))
    return [words.index(name) for name in names.split() if name in words]


def end_of(header: str) -> str | None:
    """Which end a header names by itself."""
    source, target = (header_word(header) in names.split() for names in (SOURCES, TARGETS))
    return None if source == target else "source" if source else "target"
