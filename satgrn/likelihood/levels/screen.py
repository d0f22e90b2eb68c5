"""Finds a screen among the courses: a wild type, and mutants that begin where it does."""

import numpy as np

from satgrn.distribution import Screen
from satgrn.likelihood.levels.denoising import SWING
from satgrn.likelihood.levels.readings import Readings
from satgrn.likelihood.replicates import replicates
from satgrn.model import Dataset


def screen_of(data: Dataset, readings: Readings) -> Screen | None:
    rows = readings.courses
    acting = readings.acting
    first, last = rows.starts[:-1], rows.starts[1:] - 1
    held = readings.courses.held[first]
    if not (plain := (held < 0).all(axis=1)).any():
        return None
    wild, groups = int(np.argmax(plain)), replicates(data)
    apart = (abs(acting[first] - acting[first[wild]]) > SWING) & (held < 0)
    alike = (apart.mean(axis=1) < Screen.OTHER_START) | (rows.gaps[first] > 0)
    if not (mutants := ~plain & alike).any():
        return None
    courses = [wild, *np.flatnonzero(mutants).tolist()]
    return Screen(
        data.states(data.series[groups[wild][0]])[0],
        apart[~alike].any(axis=0),
        np.ptp(acting[first[wild] : last[wild] + 1], axis=0),
        held[courses],
        acting[last[courses]] - acting[last[wild]],
        np.array([data.series[groups[course][0]].states[-1] for course in courses]),
    )
