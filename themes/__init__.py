"""Stylesheets and palettes."""
