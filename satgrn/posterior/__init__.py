"""The Bayesian distribution over networks, which allows for noise.

`estimation` picks an observation model: `binary` for states that step, `graded` for levels that drift. MCMC
gives each edge its support, or a sum over all rules does on a few transitions. The fit is then turned into a
`surrogate` cost for each rule, whose minimum under the constraints is the best network.
"""
