"""Test data with a known answer, and the measures that compare a network with data or with the truth."""
