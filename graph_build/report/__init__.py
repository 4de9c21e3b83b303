"""Builds as HTML pages. Nothing here reads or writes a database or a file of the user's."""
