"""HTML inside a cell or a line, where <PC 버전> and a < b are text and not tags."""

import html
import re

_BLOCKS = "p|div|ul|ol|dl|dt|dd|table|tr|h[1-6]|blockquote|pre|details|summary|section|article|center"
_INLINES = "a|b|i|u|s|em|strong|span|font|img|sub|sup|small|mark|code|thead|tbody|tfoot|colgroup|col|html|body|o:p"
_ATTRIBUTES = r"""(?:\s+[\w:-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+))?)*\s*/?"""
_TAG = re.compile(rf"(?ia)<(/?)(?:({_BLOCKS}|br|hr|li)|(t[dh])|{_INLINES}){_ATTRIBUTES}>")
_EVIDENCE = re.compile(rf"(?i)</(?:{_BLOCKS}|{_INLINES}|li)>|<br ?/?>|<p>|<img src")
_ABOUT_HTML = re.compile(r"(?i)태그|소스|html|\btags?\b")
_UNSEEN = re.compile(r"(?is)<!--[^>]*-->|<(script|style)\b[^<>]*>[^<]*</\1>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")


def strip_markup(text: str) -> str:
    if "<" in text and _is_html(text):
        text = _TAG.sub(_replace_tag, re.sub(r"(?i)</t[dh]>\s+", "", _UNSEEN.sub("", text)))
        text = "\n".join(filter(None, (line.strip().removeprefix("| ") for line in text.split("\n"))))
    # Only with the semicolon: &copy=1 in a link is no ©.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _is_html(text: str) -> bool:
    """An answer that explains HTML shows a few tags, and they are its content."""
    count = len(_EVIDENCE.findall(text))
    return count > 3 or (count > 0 and not _ABOUT_HTML.search(_TAG.sub("", text))) or text.lstrip().startswith("<p>")


def _replace_tag(tag: re.Match[str]) -> str:
    closing, block, cell = tag.groups()
    if block:
        return "\n"
    return " | " if cell and not closing else ""
