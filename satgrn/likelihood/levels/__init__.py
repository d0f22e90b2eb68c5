"""Levels in continuous time: each gene relaxes towards its rule of its regulators' activities.

`courses` lays out the series, and `activities` scales and denoises their levels, as the `pilots` find best.
Given the regulators' activities, a `kalman` filter makes a gene's likelihood Gaussian, so the `evidence` for
a regulator set has its tables summed and its effects integrated out. `rewiring` samples those sets.
Among many genes, `starting` begins the chains at the best `pairs`. `decoys` tell which fits are chance.
"""
