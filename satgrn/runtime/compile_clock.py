"""The time spent compiling kernels. It comes once after an install, so no search is charged for it."""

import time
from collections.abc import Callable


class CompileClock:
    """Numba compiles under one lock, so starts and ends nest. `on_start` is for a display to set."""

    def __init__(self) -> None:
        self.on_start: Callable[[], None] | None = None
        self._depth, self._since, self._total = 0, 0.0, 0.0

    @property
    def running(self) -> bool:
        return self._depth > 0

    def now(self) -> float:
        """A monotonic time that stands still during compilation."""
        return (self._since if self._depth else time.monotonic()) - self._total

    def start(self) -> None:
        if not self._depth:
            self._since = time.monotonic()
            if self.on_start:
                self.on_start()
        self._depth += 1

    def end(self) -> None:
        if self._depth == 1:
            self._total, self._since = self._total + time.monotonic() - self._since, time.monotonic()
        self._depth -= 1


CLOCK = CompileClock()
