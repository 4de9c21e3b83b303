"""Numbers that must not be repeated in reports and alerts."""

import re

# polars has no look-around, and Hangul counts as a word character, so the edges are matched as non-digits.
_RESIDENT = r"[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01]) ?[-–]? ?[1-8][0-9]{6}"
_CARD = r"(?:2[2-7]|[3-69][0-9])[0-9]{2}(?:[- ][0-9]{4}){3}"
_CARD += r"|[3-69][0-9]{15}|3[47][0-9]{2}[- ]?[0-9]{6}[- ]?[0-9]{5}"
PERSONAL_NUMBER = rf"(?:^|[^0-9])({_RESIDENT}|{_CARD})(?:[^0-9]|$)"

_NUMBER = re.compile(rf"(?<![0-9])(?:{_RESIDENT}|{_CARD})(?![0-9])")


def mask(text: str) -> str:
    """Star out the digits of what looks like a resident registration or card number. The length stays."""
    return _NUMBER.sub(lambda match: re.sub("[0-9]", "*", match[0]), text)
