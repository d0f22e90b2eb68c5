"""Prints networks one to a line, fast enough for millions."""

import json
import sys
import time
from collections.abc import Iterable
from functools import lru_cache

from satgrn.io.results import rule_json
from satgrn.model import AnyRule
from satgrn.model.formula import quoted
from satgrn.model.network import rule_text
from satgrn.result import Fit

FLUSH_SECONDS = 0.2


def print_fits(fits: Iterable[Fit], genes: tuple[str, ...], as_json: bool) -> None:
    @lru_cache(maxsize=1 << 16)
    def entry(gene: int, rule: AnyRule) -> str:
        if as_json:
            return json.dumps({genes[gene]: rule_json(rule, genes)}, ensure_ascii=False)[1:-1]
        return f"{quoted(genes[gene])} = {rule_text(rule, genes)}"

    numbers, flushed = range(len(genes)), 0.0
    for fit in fits:
        entries = map(entry, numbers, fit.network.rules)
        if as_json:
            more = "" if fit.fewest_proved else ', "fewest_proved": false'
            sys.stdout.write(
                f'{{"network": {{{", ".join(entries)}}}, "mismatches": {fit.mismatches}{more}}}\n'
            )
        else:
            sys.stdout.write(f"{'; '.join(entries)}  # mismatches: {fit.mismatches}\n")
        if (now := time.monotonic()) > flushed + FLUSH_SECONDS:
            sys.stdout.flush()
            flushed = now
