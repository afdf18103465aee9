"""Geometry for plots, which `components/plot.html` draws as inline SVG."""
