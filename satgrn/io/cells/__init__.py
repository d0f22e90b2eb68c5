"""Reading single cells.

They come as an expression `matrix`, from a table or an `annotated` file, and `tables` of the cells, whose
`annotations` give pseudotime and clusters.

`branches` orders and samples the cells, `levels` normalises them, and `activities` puts each gene between off
and on. `summaries` makes a series of each branch and a named state of each cluster.
"""
