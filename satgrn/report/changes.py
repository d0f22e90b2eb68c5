"""What a revision added and removed, for the page."""

import re
from difflib import SequenceMatcher

from satgrn.problem import Problem
from satgrn.result import Revision
from satgrn.verdict import alternative_texts, change_texts, revision_text, suspects_text

TOKEN = re.compile(r' [&|] |[()]|!?"(?:\\.|[^"])*"|[^\s()]+')


def revision_details(result: Revision, problem: Problem) -> dict[str, object]:
    rows = [
        (each, *marked(each.before, each.after), change_texts(each, result, problem))
        for each in result.changed
    ]
    return {
        "headline": revision_text(result, problem),
        "rows": rows,
        "alternatives": alternative_texts(result),
        "suspects": suspects_text(result),
    }


def marked(before: str, after: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Each rule in pieces, with whether the other lacks the piece."""
    old, new = TOKEN.findall(before), TOKEN.findall(after)
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[first:last]), kind != "equal") for kind, first, last, _, _ in steps if first < last],
        [("".join(new[first:last]), kind != "equal") for kind, _, _, first, last in steps if first < last],
    )
