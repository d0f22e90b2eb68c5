"""The Bayesian distribution over networks, which allows for noise and for causes outside the network.

`satgrn.plan` picks an observation model: `binary` for states that step, `graded` for levels that drift.
Its chains (`mcmc`) give `samples` of networks, which `conditioning` holds to the hard constraints. They
give support and predictions, and a `surrogate` cost for each rule, whose minimum is the best network.
"""
