"""Predictions and the next experiment, from the whole set of networks that explain the data."""
