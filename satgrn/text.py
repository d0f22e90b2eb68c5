"""Numbers, lists and options in words, for messages."""

from collections.abc import Sequence
from decimal import Decimal

MOST_DIGITS = 16
"""Of a state that is shown as a string of them."""

_on_command_line = False


def name_flags() -> None:
    """From now on, messages in this process name the command's flags in place of Python's keywords."""
    global _on_command_line
    _on_command_line = True


def option(keyword: str, value: object = None, *, flag: str | None = None) -> str:
    """An option as the caller types it: `max_mismatches=2` in Python, `--max-mismatches 2` in a terminal.

    `flag` is the command's whole wording, where that does not follow from the keyword and the value.
    """
    if not _on_command_line:
        return keyword if value is None else f"{keyword}={value!r}"
    name = f"-{keyword}" if len(keyword) == 1 else f"--{keyword.replace('_', '-')}"
    return flag or (name if value is None or value is True else f"{name} {value}")


def amount(number: int) -> str:
    return f"{number:,}" if number < 10**21 else f"about {Decimal(number):.3e}"


def plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{amount(number)} {plural(number, noun)}"


def some(names: Sequence[str], most: int = 6, separator: str = ", ", before_rest: str = " and ") -> str:
    """The first few names, and how many more there are."""
    rest = f"{before_rest}{len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + rest


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


class Detail(str):
    """A note on the method, which asks nothing of the user. The command shows it only with --verbose."""
