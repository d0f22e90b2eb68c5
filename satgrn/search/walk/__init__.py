"""A Metropolis chain over networks and their full states, for problems that have no transitions.

It never leaves the networks that meet the statements. The posterior samples with it, the search anneals
with it, and it draws consistent networks where nothing exact can.

`chain` drives the compiled `moves`, which work on `arrays`. They draw a `proposal`, price its `ambiguity`,
and test the `arrows`.
"""
