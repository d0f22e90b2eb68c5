"""Hidden Boolean states that step by their rules, and are read with errors.

A Gibbs `sweep` visits each gene: a `proposal` for its rule, with the tables summed out, and then its
`hidden_states` by forward filtering and backward sampling. `exact` replaces that on a few transitions.
In these arrays a rule's first regulator is a table row's lowest bit, so that one more is a shift.
"""
