"""The rival to every rule: a course set from outside, which is the same in all series that share a slot.

Its prior is a two-state Markov chain over the slots, with a chance to `stay`.
"""

import math
from typing import Any

from satgrn.runtime.jit import vectorised


@vectorised
def sum_drives(weights: Any, slots: Any, stay: float, filtered: Any) -> float:
    """The log-likelihood over all drives, given each row's log-odds of an output of 1. Fills `filtered`."""
    filtered[:] = 0.0
    for t in range(1, len(weights)):
        filtered[slots[t]] += weights[t]
    total, on = 0.0, 0.5
    for slot in range(len(filtered)):
        top, expected = max(filtered[slot], 0.0), 1 - stay + (2 * stay - 1) * on
        on, off = expected * math.exp(filtered[slot] - top), (1 - expected) * math.exp(-top)
        total += top + math.log(on + off)
        filtered[slot] = on = on / (on + off)
    return total


@vectorised
def draw_drive(filtered: Any, stay: float, drive: Any, rng: Any) -> None:
    for slot in range(len(drive) - 1, -1, -1):
        onward = 0.5 if slot == len(drive) - 1 else stay if drive[slot + 1] else 1 - stay
        on, off = filtered[slot] * onward, (1 - filtered[slot]) * (1 - onward)
        drive[slot] = rng.random() * (on + off) < on


@vectorised
def drive_outputs(drive: Any, slots: Any, outputs: Any) -> None:
    for t in range(len(slots)):
        outputs[t, 0] = outputs[t, 1] = drive[slots[t]]
