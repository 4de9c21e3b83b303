"""What keeps a JSON value on one line. It imports nothing, so that the lightest commands can use it."""

# JSON allows these inside a string, but many readers end a line at them.
LINE_END_ESCAPES = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}
