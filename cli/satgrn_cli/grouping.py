"""Lets commands share options: a parameter that is a dataclass stands for all of its fields."""

import inspect
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer.models import OptionInfo

from satgrn.errors import InputError
from satgrn.text import some


def flattened(command: Callable[..., None], first: Collection[str] = ()) -> Callable[..., None]:
    """The command with a flat signature, as typer needs it. Its help begins with the options in `first`."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }
    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for each in parameters
        for member in (
            inspect.signature(each.annotation).parameters.values() if each.name in groups else [each]
        )
    ]
    # Typer keeps just the last value of a repeated option, which would drop a file in silence.
    files = {each.name: _repeatable(each) for each in flat if _names_a_file(each)}
    flat = [files.get(each.name, each) for each in flat]
    flat = [_in_first_panel(each) if each.name in first else each for each in flat]

    @wraps(command)
    def regrouped(**values: Any) -> None:
        values |= {name: _only(values[name] or []) for name in files}
        built = {
            name: group(**{each.name: values.pop(each.name) for each in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **built)

    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped


def _in_first_panel(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, info = get_args(parameter.annotation)
    info = copy(info)
    info.rich_help_panel = None
    return parameter.replace(annotation=Annotated[kind, info])


def _names_a_file(parameter: inspect.Parameter) -> bool:
    kind, info = get_args(parameter.annotation)
    return kind == Path | None and isinstance(info, OptionInfo)


def _repeatable(parameter: inspect.Parameter) -> inspect.Parameter:
    return parameter.replace(annotation=Annotated[list[Path] | None, get_args(parameter.annotation)[1]])


def _only(paths: list[Path]) -> Path | None:
    if len({*paths}) > 1:
        raise InputError(
            f"One option was given several files, but takes only one: {some([*map(str, paths)])}."
        )
    return paths[0] if paths else None
