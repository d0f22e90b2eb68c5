"""What is believed before the data are seen.

The prior over rules starts from what is `usual` in published models. The searches take those figures as
`fixed`, and the chains as `learnt` from the network, together with the `trust` in the user's own prior.
There is also one prior on the `noise`.
"""
