"""Regular expressions that are compiled when first used. A plain table needs few of the readers' many."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, text: str, flags: int) -> None:
        self._source = text, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def deferred(text: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Deferred(text, flags))
