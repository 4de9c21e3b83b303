"""What the rankers of all kinds of graph share. Nothing here reads a file or knows a language."""
