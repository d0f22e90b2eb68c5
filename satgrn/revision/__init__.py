"""The smallest change to a model that the data demand. `revise` picks the method.

Each method gives weighted draws of revised models, which `summary` turns into probabilities.

- Without noise, `nearest` finds each gene's best rule on its own. Where genes are coupled, that bounds the
  `search` by a solver, which minimises the `distance` on an `offer` of ever wider neighbourhoods.
- With noise, the answer is the posterior under the prior of `prior.edits`. `proposals` lists a few rules for
  each suspect gene. The chains weigh those in `series`, unless some give a `perfect` fit, and `conditioning`
  holds the draws to states and statements. Without series, `rivals` sums over what the solver finds.
- `restating` gives a new rule the form of the old one, and `changes` says what each change does.
"""
