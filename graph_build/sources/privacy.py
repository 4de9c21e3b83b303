"""Numbers that must not be repeated in reports and alerts."""

import re

# polars has no look-around, and Hangul counts as a word character, so the edges are matched as non-digits.
_RESIDENT = r"[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01]) ?[-–]? ?[1-8][0-9]{6}"
_CARD = r"(?:2[2-7]|[3-69][0-9])[0-9]{2}(?:[- ][0-9]{4}){3}"
_CARD += r"|[3-69][0-9]{15}|3[47][0-9]{2}[- ]?[0-9]{6}[- ]?[0-9]{5}"
# For a quick search of a column. It also finds the digits of a digest, which `mask` leaves alone.
PERSONAL_NUMBER = rf"(?:^|[^0-9])({_RESIDENT}|{_CARD})(?:[^0-9]|$)"

_NUMBER = re.compile(rf"(?<![0-9])(?:{_RESIDENT}|{_CARD})(?![0-9])")
# Generated ids, checksums and UUIDs. Digits alone could as well be a card's, so there must be a letter.
_HEX = r"[0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DIGEST = re.compile(rf"(?<![0-9A-Za-z])(?![0-9]{{16}}(?![0-9a-f]))({_HEX})(?![0-9A-Za-z])")


def mask(text: str) -> str:
    """Star out the digits of what looks like a resident registration or card number. The length stays."""
    parts = _DIGEST.split(text)
    parts[::2] = [_NUMBER.sub(lambda match: re.sub("[0-9]", "*", match[0]), part) for part in parts[::2]]
    return "".join(parts)
