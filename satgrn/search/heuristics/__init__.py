"""Valid networks without proof, as upper bounds.

`refitting` is for empty cells, `annealing` for several updates an interval, and `local_search` for demands
on the attractors.
"""
