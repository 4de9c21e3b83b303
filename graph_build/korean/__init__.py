"""Kiwi, the term rules and the spaCy pipeline."""
