"""Plots, and the HTML pages that show them."""
