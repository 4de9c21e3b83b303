"""The one place where text is normalised."""

import re
import unicodedata

from graph_build.sources.files import SourceFile

_FOLDED = {
    **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys("\xa0\u1680\u202f\u205f\u3000\u3164\uffa0", " "),
    **{chr(code): " " for code in range(0x2000, 0x200B)},
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
}
# Controls, the soft hyphen, zero-width and direction marks, surrogates, variation selectors and non-characters.
_INVISIBLE = (
    r"\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufe00-\ufe0f\ufeff"
    r"\ufff9-\ufffc\ufffe\uffff"
)
_ODD = re.compile(f"[{''.join(_FOLDED)}{_INVISIBLE}]")


def normalise(text: str) -> str:
    """NFC with plain ASCII, spaces and newlines, and nothing invisible. NFKC would also flatten ①, ㈜ and ㎡."""
    # No-break spaces come by the thousand, and `replace` is far cheaper than a call for each.
    text = text.replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", _ODD.sub(lambda match: _FOLDED.get(match[0], ""), text))


def read_text(location: str) -> str:
    """A UTF-8, CP949 or UTF-16 file's text in NFC, with \\n for newlines.

    Folding a full-width quote or colon would change the syntax of JSON or YAML, so `normalise` the parsed values.
    """
    return unicodedata.normalize("NFC", SourceFile(location).text())
