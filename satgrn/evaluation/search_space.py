"""Haider and Pal's formulas for the size of the search, for n genes, k regulators and L transitions."""

import math
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext

from satgrn.errors import InputError, LimitError
from satgrn.problem import MAX_K
from satgrn.text import option

MAX_GENES = 100_000
DIGITS = 8


@dataclass(frozen=True)
class Magnitude:
    """A positive number kept as its logarithm, since N^N outgrows a float at 8 genes."""

    log10: Decimal

    def __float__(self) -> float:
        return math.inf if self.log10 > 308 else float(10**self.log10)

    def __str__(self) -> str:
        if abs(self.log10) >= 10**15:
            return f"10^({self.log10:.{DIGITS - 1}e})".replace("+", "")
        if -4 <= self.log10 < DIGITS:
            return f"{float(self):,.{DIGITS}g}"
        exponent = math.floor(self.log10 + Decimal("2e-9"))  # What rounds up to 10 is 1 of the next power.
        return f"{float(10 ** (self.log10 - exponent)):.{DIGITS}g}e{exponent}"


@dataclass(frozen=True)
class SearchSpace:
    """With N = 2^n states and r = 2^k rows a table. docs/reference/methods.md has the formulas.

    `fitting` is None when there are more transitions than states to start them from.
    """

    networks: Magnitude
    wirings: Magnitude
    wirings_and_tables: Magnitude
    fitting: Magnitude | None
    new_row_chance: float
    filled_cells: float
    space_left: Magnitude
    transitions_to_fill: float
    only_fixed_points: Magnitude
    single_fixed_point: Magnitude


def search_space(genes: int, k: int, transitions: int) -> SearchSpace:
    """Estimate how many networks fit so many transitions, as Haider and Pal do.

    `space_left` puts a mean in an exponent, so it is an estimate, not a mean.
    """
    if genes > MAX_GENES or k > MAX_K or transitions > 10**9:
        raise LimitError(
            f"The formulas take at most {MAX_GENES:,} genes, {option('k', MAX_K)} and 10^9 transitions."
        )
    if not 1 <= k <= genes or transitions < 1:
        raise InputError(f"The formulas need {option('k')} from 1 to the genes, and a transition or more.")
    rows = 2**k
    miss = 1 - 1 / rows
    with localcontext(Context(prec=50)):
        states, bit = Decimal(2) ** genes, Decimal(2).log10()
        wirings = genes * Decimal(math.comb(genes, k)).log10()
        # (1 + 1/N)^(N - 1) has reached e, as far as a float can tell, long before N overflows one.
        many = 2.0 ** min(genes, 100)
        fixed = Decimal((many - 1) * math.log1p(1 / many) / math.log(10))
        return SearchSpace(
            networks=Magnitude(genes * states * bit),
            wirings=Magnitude(wirings),
            wirings_and_tables=Magnitude(wirings + genes * rows * bit),
            fitting=Magnitude(genes * (states - transitions) * bit) if transitions <= states else None,
            new_row_chance=miss ** (transitions - 1),
            filled_cells=genes * rows * (1 - miss**transitions),
            space_left=Magnitude(wirings + Decimal(genes * rows * miss**transitions) * bit),
            transitions_to_fill=math.log(1 / rows) / math.log(miss),
            only_fixed_points=Magnitude(fixed - genes * bit),
            single_fixed_point=Magnitude(-genes * bit),
        )
