"""What a network does: simulation, fit to data, attractors and basins."""
