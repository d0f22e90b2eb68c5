"""The minimal sets of genes to hold, so that a network ends in a phenotype.

A *hold* is the number 2 x gene + value, and a set of them is a row of such numbers. The `search` tries them
by size. For each network, a `judge` proves or refutes most in `lanes`, and asks a solver about the rest.
A refutation has a `witness`, which also says which holds could mend it. Only those `branches` are followed.
"""
