"""From tables of measurements to binary time series."""
