"""From edge lists and database downloads to a prior.

`columns` finds the source and the target: where the user says, by the header's words (`meanings`), or in the
first two columns of a list whose first row is an edge. `sif` and `matrix` flatten those forms into a list,
`details` reads signs, weights and statuses, and `reading` matches the names to the data's genes.
"""
