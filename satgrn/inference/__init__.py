"""The public questions about a Problem. `distribution` picks the one that they are answered from."""
