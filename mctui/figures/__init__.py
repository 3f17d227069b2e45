"""Figures. Each is described once, as a `Drawing`, and then written as SVG or given to Matplotlib."""
