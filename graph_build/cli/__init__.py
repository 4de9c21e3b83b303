"""The graph-build command."""
