"""The rival to every rule: a course set from outside, which is the same in all rows that share a slot.

Its prior is a two-state Markov chain over the slots, with a chance to `stay`.
"""

import math
from typing import Any

from satgrn.runtime.jit import vectorised
from satgrn.runtime.splitmix import uniform


@vectorised
def sum_drives(weights: Any, slots: Any, stay: float, filtered: Any) -> float:
    """The log-likelihood over all drives, given each row's log-odds of an output of 1. Fills `filtered`."""
    filtered[:] = 0.0
    for t in range(len(weights)):
        filtered[slots[t]] += weights[t]
    total = 0.0
    last = 0.5
    for slot in range(len(filtered)):
        top = max(filtered[slot], 0.0)
        expected = 1 - stay + (2 * stay - 1) * last
        on = expected * math.exp(filtered[slot] - top)
        off = (1 - expected) * math.exp(-top)
        total += top + math.log(on + off)
        last = on / (on + off)
        filtered[slot] = last
    return total


@vectorised
def draw_drive(filtered: Any, stay: float, drive: Any, stream: Any) -> None:
    """Draw a value for each slot into `drive`, after `sum_drives` has filled `filtered`."""
    onward = 0.5
    for slot in range(len(drive) - 1, -1, -1):
        on = filtered[slot] * onward
        off = (1 - filtered[slot]) * (1 - onward)
        drive[slot] = uniform(stream) * (on + off) < on
        onward = stay if drive[slot] else 1 - stay
