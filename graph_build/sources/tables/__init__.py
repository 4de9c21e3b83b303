"""Formats that hold rows and columns."""
