"""Single cells, whose genes switch one at a time, each at its own rate, when their rule says so.

No cell is seen twice, so optimal transport says where the cells of one bin are in the next. That `flux` gives
each gene's `counts`: the switches n and the time t for which they were due, with its rule and against it.

    likelihood = a^n(with) exp(-a t(with)) x b^n(against) exp(-b t(against))

Both rates have gamma priors and are integrated out. Each gene reads its regulators after a delay of its own.
"""
