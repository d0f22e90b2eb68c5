"""The set of consistent networks, as a product of parts that can be counted, listed and drawn from."""
