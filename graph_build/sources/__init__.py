"""Files and tables become records here, and nowhere else is text normalised."""
