"""Formats that hold running text, and the splitting of that text into rows."""
