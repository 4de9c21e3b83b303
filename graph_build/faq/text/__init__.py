"""The corpus as chunks, and as a sequence of analysed words."""
