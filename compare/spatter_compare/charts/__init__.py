"""Figures as data, and their forms: SVG, PNG, CSV and the page."""
