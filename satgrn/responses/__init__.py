"""What perturbations do to measured levels.

A `table` has the shift that each tried perturbation gave at rest, with its `noise`. A `forecast` of any other
starts from its measured parts, and the networks add the switches that those parts do not show.
"""
