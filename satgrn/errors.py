"""The exceptions that satgrn raises on purpose."""

import difflib
from collections.abc import Iterable


class SatgrnError(Exception):
    """The message is meant for the user."""


class InputError(SatgrnError, ValueError):
    """A file or an option is wrong. The message names the place and the remedy."""


class LimitError(InputError):
    """The input is past a documented limit. The message names the way forward."""


class InfeasibleError(SatgrnError):
    """It is proved that no network satisfies the constraints."""


class StoppedError(SatgrnError):
    """The time limit or an interrupt came before any answer."""


def unknown_gene(name: str, genes: Iterable[str], where: str) -> InputError:
    by_case = {gene.casefold(): gene for gene in genes}
    nearest = difflib.get_close_matches(name.casefold(), by_case, n=1, cutoff=0)
    hint = f" The nearest name is {by_case[nearest[0]]!r}." if nearest else ""
    return InputError(f"{where}: there is no gene {name!r}.{hint}")
