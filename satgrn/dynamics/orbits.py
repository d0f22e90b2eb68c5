"""Following one trajectory until it repeats."""

from collections.abc import Callable, Hashable
from typing import TypeVar

State = TypeVar("State", bound=Hashable)


def orbit(
    step: Callable[[State], State | None], start: State | None, longest: int | None = None
) -> list[State]:
    """The states from `start` up to, and without, the first repeat. None ends the walk too."""
    seen: dict[State, None] = {}
    while start is not None and start not in seen and len(seen) != longest:
        seen[start] = None
        start = step(start)
    return list(seen)
