"""Levels in continuous time: each gene relaxes towards its rule of its regulators' activities.

    dx/dt   = rate x (amplitude x rule(activities) + small linear terms + outside drive - x) + diffusion
    reading = x + shared course + noise

Given the activities, the genes are independent, and a `kalman` filter makes each one's likelihood Gaussian.
So a gene's rules are summed, not sampled: `screening` finds the sets of regulators that matter, and their
`evidence` is exact. Between passes over the genes, the `readings` are smoothed again and the `hierarchy` of
priors is learnt. `calibration` sets the power of the likelihood, and `direction` tells causes from
companions. docs/models/levels.md has the model in full.
"""
