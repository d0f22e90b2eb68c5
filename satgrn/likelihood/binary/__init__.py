"""Hidden Boolean states that step by their rules, and are read with errors. With the noise rate r:

    P(true next value differs from the rule's output) = r / 2, or the gene's own higher rate
    P(reading differs from the true value)            = r / 2

Under async, a gene takes its rule's output only with the update rate, and otherwise keeps its value.

A `sweep` visits each gene. Its rule moves with its own `hidden_states` summed out, and those are then drawn
by forward filtering and backward sampling. `exact` replaces that on a few transitions.
"""
