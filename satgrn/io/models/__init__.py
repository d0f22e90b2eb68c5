"""The file formats of Boolean models."""
