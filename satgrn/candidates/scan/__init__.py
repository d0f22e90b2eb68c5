"""Exhaustive search of regulator sets, with branch and bound.

A set's best table gives a lower `bound` on its rules' error, and only sets within it are priced. Large jobs
get a `warm_start` by local search, and equal columns are searched once, as `symmetry` classes.
"""
