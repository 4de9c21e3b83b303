"""One key for all the spellings of a term."""

import unicodedata


def term_key(spelling: str) -> str:
    """Fold spacing, case and width: 대출 이자 is 대출이자, and ＡＲＳ is ars."""
    return "".join(unicodedata.normalize("NFKC", spelling).lower().split())
