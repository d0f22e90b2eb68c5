"""What is usual in published Boolean models. Every prior over rules starts from these figures."""

import numpy as np

SIZES = np.array([0.04, 0.34, 0.28, 0.17, 0.09, 0.05, 0.02, 0.005, 0.003, 0.001, 0.001])
"""The share of rules with 0, 1, 2... regulators."""
NESTED_SHARE = 0.9
"""The share of rules that are nested canalizing by design; the others are arbitrary tables."""
DOMINANCE = np.array([0.4, 0.9])
"""How often it is the presence, not the absence, of an activator and of an inhibitor that decides a rule."""
ACTIVATING = 0.7
"""The share of edges between two genes that activate."""
OWN_ACTIVATING = 0.8
"""The same for a gene's edge to itself."""
TRUST = 0.6
"""The share of a gene's regulators that come from its rows in the user's prior, if it has rows."""
RIGHT_SIGN = 0.9
"""The share of the true edges in the user's prior whose sign is right, if they give one."""
TABLES = ((2, 2, 2), (2, 2, 2), (8, 8, 10), (64, 72, 218), (736, 1824, 64594), (10624, 220608, 4294642034))
"""How many tables depend on all of 0, 1, 2... regulators: nested, unate, and of any form."""
UNDIRECTED = 1 / 3
"""Of two genes that only vary together, either may drive the other, or they may share a cause."""
