"""From analysed words to entities."""
