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
_JOINED_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]\u200d[\u2600-\u27bf\U0001f300-\U0001faff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def normalise(text: str) -> str:
    """NFC with plain ASCII, spaces and newlines, and nothing invisible. NFKC would also flatten ①, ㈜ and ㎡."""
    return unicodedata.normalize("NFC", fold(text))


def fold(text: str) -> str:
    """`normalise` short of NFC, for ids: other systems must recognise them, and some keep theirs decomposed."""
    # No-break spaces come by the thousand, and `replace` is far cheaper than a call for each.
    text = text.replace("\r\n", "\n").replace("\xa0", " ")
    return _ODD.sub(_replacement, _TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text)


def _replacement(odd: re.Match[str]) -> str:
    return odd[0] if _JOINED_EMOJI.match(odd.string, max(odd.start() - 1, 0)) else _FOLDED.get(odd[0], "")


def read_text(location: str) -> str:
    """A UTF-8, CP949 or UTF-16 file's text in NFC, with \\n for newlines.

    Folding a full-width quote or colon would change the syntax of JSON or YAML, so `normalise` the parsed values.
    """
    return unicodedata.normalize("NFC", SourceFile(location).text())
