"""The smallest change to a model that the data demand. `revise` picks the method.

- Without noise, `nearest` finds each gene's best rule on its own. Where genes are coupled, that bounds the
  `search` by a solver, which minimises the `distance` on an `offer` of ever wider neighbourhoods.
- With noise, `edits` proposes a few rules for each suspect gene, and the posterior's chains weigh them, in
  `series`. What states and statements say is weighed by the solver, in `rivals`.
- `restating` gives a new rule the form of the old one, and `changes` says what each change does.
"""
