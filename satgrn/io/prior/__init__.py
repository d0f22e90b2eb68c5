"""From edge lists and database downloads to a prior.

`columns` tells the forms apart. In a `headed` list the source and the target are where the user or the
header's words (`meanings`) say, and in a `headless` one they come first. `sif` and `matrix` flatten those
forms into a list, `details` reads signs, weights and statuses, and `reading` matches the names to the genes.
"""
