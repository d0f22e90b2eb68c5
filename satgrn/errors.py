"""The exceptions that satgrn raises on purpose."""

import difflib
from collections.abc import Iterable
from typing import get_args

from satgrn.text import option


class SatgrnError(Exception):
    """The message is meant for the user."""


class InputError(SatgrnError, ValueError):
    """A file or an option is wrong. The message names the place and the remedy."""


class LimitError(InputError):
    """The input is past a documented limit. The message names the way forward."""


class MissingLibraryError(InputError):
    """The job needs a library that this system lacks. The message names the way forward."""


class InfeasibleError(SatgrnError):
    """It is proved that no network satisfies the constraints."""


class StoppedError(SatgrnError):
    """The time limit or an interrupt came before any answer."""


class ReadingNote(UserWarning):
    """A file was read in a way that the user may not expect. The command prints it as a note."""


def unknown_gene(name: str, genes: Iterable[str], where: str) -> InputError:
    by_case = {gene.casefold(): gene for gene in genes}
    letters = sorted(name.casefold())
    transposed = [gene for gene in by_case if len(gene) == len(letters) and sorted(gene) == letters]
    nearest = difflib.get_close_matches(name.casefold(), transposed or by_case, n=1, cutoff=0)
    hint = f" The nearest name is {by_case[nearest[0]]!r}." if nearest else ""
    return InputError(f"{where}: there is no gene {name!r}.{hint}")


def check_range(
    keyword: str, value: float | None, low: float, high: float | None = None, flag: str | None = None
) -> None:
    """None passes: it stands for the default."""
    if value is not None and not (low <= value and (high is None or value <= high)):
        bounds = f"be {low:,} or more" if high is None else f"lie between {low:,} and {high:,}"
        raise InputError(f"{option(keyword, flag=flag)} must {bounds}, not {value}.")


def check_choice(keyword: str, value: object, literal: object) -> None:
    *most, last = get_args(literal)
    if value not in (*most, last):
        raise InputError(f"{option(keyword)} is {', '.join(most)} or {last}, not {value!r}.")
