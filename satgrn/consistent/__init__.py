"""The uniform distribution over the consistent networks.

The set is a `product` of independent components, each handled by the fastest exact method that applies: one
gene in closed form, genes that a few empty cells tie together by dynamic programming, a small network under
statements on a decision diagram, and otherwise listing from a solver. Where a listing would be too long,
`model_counting` may count it, `rejection` sampling estimates it and draws from it exactly, and `metropolis`
is the last resort for draws.
"""
