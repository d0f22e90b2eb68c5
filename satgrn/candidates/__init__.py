"""One gene's rules: its `space`, the `evidence` and `rule_prior` that price them, and their `tables`.

`scan` finds the cheapest by exhaustive search. `counting` counts them by error, in closed form.
"""
