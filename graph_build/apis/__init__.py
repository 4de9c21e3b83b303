"""Builds and ranks API graphs: which output of one operation can feed which input of another."""
