"""Single cells, whose genes switch one at a time, each at its own rate, when their rule says so.

No cell is seen twice, so optimal transport says where the cells of one bin are in the next. That `flux` gives
each gene's switches and its time spent waiting, whose likelihood is Poisson. It adds up over a table's rows,
so the binary model's proposals sample the rules.
"""
