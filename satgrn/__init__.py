"""Infer Boolean gene regulatory networks from short time series and prior knowledge."""
