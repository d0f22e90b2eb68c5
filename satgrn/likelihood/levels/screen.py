"""Finds a screen among the courses: a wild type, and mutants that begin where it does."""

import numpy as np

from satgrn.distribution import Screen
from satgrn.likelihood.levels.denoising import SWING
from satgrn.likelihood.levels.readings import Readings
from satgrn.model import Dataset


def screen_of(data: Dataset, readings: Readings) -> Screen | None:
    courses = readings.courses
    acting = readings.acting
    first = courses.starts[:-1]
    last = courses.starts[1:] - 1
    held = courses.held[first]
    plain = (held < 0).all(axis=1)
    if not plain.any():
        return None
    wild = int(np.argmax(plain))
    apart = (abs(acting[first] - acting[first[wild]]) > SWING) & (held < 0)
    alike = (apart.mean(axis=1) < Screen.OTHER_START) | (courses.gaps[first] > 0)
    mutants = np.flatnonzero(~plain & alike)
    if not len(mutants):
        return None
    chosen = np.append(wild, mutants)
    samples = np.unique(courses.sample_rows, return_index=True)[1]
    return Screen(
        np.concatenate([data.states(series) for series in data.series])[samples[first[wild]]],
        apart[~alike].any(axis=0),
        np.ptp(acting[first[wild] : last[wild] + 1], axis=0),
        held[chosen],
        acting[last[chosen]] - acting[last[wild]],
        np.concatenate([series.states for series in data.series])[samples[last[chosen]]],
    )
