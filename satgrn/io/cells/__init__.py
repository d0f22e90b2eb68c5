"""Single cells: an expression `matrix`, and the cells' `annotations`, which give pseudotime and clusters.

`branches` orders and samples the cells, `levels` normalises them, and `activities` puts each gene between off
and on. `summaries` makes a series of each branch and a named state of each cluster.
"""
