"""Figures as SVG, and reports as one HTML file that works offline."""
