"""The Bayesian distribution over networks, which allows for noise and for causes outside the network.

A likelihood's chains give draws of networks, which `conditioning` holds to the hard constraints. They give
support and predictions, and a `surrogate` cost for each rule, whose minimum is the best network. Where there
are only `states`, a walk among the valid networks gives the draws.
"""
