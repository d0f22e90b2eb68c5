"""The words in a label that say what was measured or worked out, such as `mean`, `TPM` and `padj`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from satgrn.io.names import keyword
from satgrn.io.regex import deferred

GAP = r"[\s_.-]*"
"""What may stand within a word, as in `p-value`."""
SURE = (
    rf"(?:(?:adj|adjusted|detection){GAP})?(?:[pq]{GAP}val(?:ue)?s?(?:{GAP}adj)?|p{GAP}adj(?:usted)?|fdr)"
    rf"|adj(?:usted)?{GAP}p|lfcse|st(?:d|andard)?{GAP}(?:dev(?:iation)?|err(?:or)?)s?|variance"
    rf"|bonferroni|fwer|confidence{GAP}interval|significance|t{GAP}test|±|\+/-"
    rf"|conf{GAP}(?:low|high|int)|(?:lower|upper){GAP}(?:95%?{GAP})?c[il]|log10{GAP}(?:p|\(p\))"
)
"""Words for a statistic that name nothing else."""
SHORT = rf"s\.?d|s\.?e\.?m|s\.?e|std|cv|err|error|var|(?:95%?{GAP})?ci(?:{GAP}(?:95|lo\w*|hi\w*|upper))?"
"""Words that also name genes or conditions, as `sd` does in the fly."""
FAINT = r"[pqntz]|stat|min|max|lower|upper"
"""Words that mostly mean something else, as in ERK_p."""
LEVEL = (
    rf"(?:log2?{GAP})?(?:fold{GAP}change|fc|ratio)|lfc|(?:avg{GAP})?signal|mean|avg|average|median|basemean"
    r"|aveexpr|estimate|value|level|expr|expression|intensity|abundance|counts?|tpm|[fr]pkm|cpm|rq"
    # A formula belongs to the word, since `40-Ct` and `-dCt` run the other way from Ct.
    r"|(?:[34]\d ?[-−–] ?|2\^?\(?[-−–]|(?<![^\s(_])[-−–])?[δ∆d]*c[tq]"
)
"""Words for what a column of levels measures."""
START = r"(?<![^\W_])"
END = r"(?![^\W_])"
HUMP = r"(?-i:(?<=[a-z])(?=[A-Z]))"
"""A capital may part two words, as in `FosSD`. It ends no sure word, since `fdrA` is a gene."""
WORD = deferred(
    rf"(?:{START}|{HUMP})(?:(?P<sure>{SURE}){END}|(?:(?P<short>{SHORT})|(?P<level>{LEVEL}))(?:{END}|{HUMP}))"
    rf"|{START}(?P<faint>{FAINT}){END}",
    re.IGNORECASE,
)
KINDS = ("sure", "short", "level", "faint")
"""Of several words in a label, the earliest kind counts."""


class Parts(NamedTuple):
    """A label such as `IL6_sd`: its `subject`, its `word`, and which of the KINDS that is, if any."""

    subject: str
    word: str
    kind: str


def parts_of(label: str) -> Parts:
    """Split a label into its word for a quantity or a statistic, and the rest."""
    found = list(WORD.finditer(label[:200]))
    if not found:
        return Parts(label, "", "")
    # In `Ct mean` the last word counts, and in `SD of the mean` the statistic.
    word = min(reversed(found), key=lambda each: KINDS.index(each.lastgroup or ""))
    subject = (label[: word.start()] + label[word.end() :]).replace("()", "").replace("[]", "")
    return Parts(subject.strip(" _.:-"), word[0], word.lastgroup or "")


def is_quantity(label: str) -> bool:
    """Whether the label says what was measured, such as `TPM` or `log2 fold change`, and not where."""
    parts = parts_of(label)
    return parts.kind == "level" and not re.search(r"\d", re.sub(r"(?i)\(.*|log\d+", "", parts.subject))


def is_short_word(label: str) -> bool:
    """Whether the label, like `SD`, could name a statistic or something else."""
    parts = parts_of(label)
    return parts.kind == "short" and not keyword(parts.subject)


def statistics_among(labels: Collection[str]) -> set[str]:
    """Find the labels that name a statistic, in a row or column whose other labels may name levels."""
    parts = {label: parts_of(label) for label in labels}
    found = {label for label, own in parts.items() if own.kind == "sure"}
    others = [label for label in labels if label not in found]
    # SD beside LD is a short day. Beside a mean, or beside numbered replicates, it is a statistic.
    if found or any(is_quantity(label) or label.isdecimal() for label in others):
        found |= {
            label
            for label in others
            if parts[label].kind == "short" or (parts[label].kind == "faint" and not parts[label].subject)
        }
    return found
