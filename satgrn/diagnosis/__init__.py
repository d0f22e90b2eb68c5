"""Why no network fits, and what a constraint costs.

`conflict` shrinks the constraints' `members` to a minimal unsatisfiable subset, and `repairs` tries the
smallest changes. `impact` says when a constraint that can be met has raised the fewest mismatches.
"""
