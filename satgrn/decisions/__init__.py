"""Predictions and the choice of experiments, over an `ensemble` of drawn networks.

`predict` and `reach` simulate them all. `suggest` ranks a `design` space by expected `information`. What
holds in every consistent network is proved by `ternary` simulation and, on small problems, as a `backbone`.
"""
