"""The YAML at the top of a Markdown file. People type it by hand, so one broken entry does not cost the others."""

import re
import textwrap
from typing import Any

import yaml

from graph_build.errors import InputError

MAX_CHARACTERS = 50_000
MAX_DEPTH = 20

_OPENING = re.compile(r"\s*(?:<!--.*?-->\s*)?-{3,}[ \t]*\n", re.S)
_CLOSING = re.compile(r"^(?:-{3,}|\.\.\.)[ \t]*$", re.M)
_FIRST_KEY = re.compile(r"\s*(?:name|description)[ \t]*:", re.I)
_KEY = re.compile(r"^[\"']?(\w[\w-]*)[\"']?[ \t]*[:：](?!//)", re.M)
_PROSE_KEYS = ("description", "summary", "when-to-use", "설명")
_WORDS = re.compile(r" *[A-Za-z0-9][A-Za-z0-9 ._,/()-]*\n*")
_BLOCK_MARK = re.compile(r"\A[>|][+-]?\s")


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The entries and the rest. A value is a string, or lists and dicts of them; keys are lower-case-with-hyphens."""
    opening = _OPENING.match(text)
    if not opening and not _FIRST_KEY.match(text):
        return {}, text
    rest = text[opening.end() :] if opening else text.lstrip()
    # Where the lines of dashes were forgotten, it ends at the first blank line or heading.
    end = (opening and _CLOSING.search(rest)) or re.search(r"\n(?:-{3,}|(?=\n|#))|\Z", rest)
    assert end
    if end.start() > MAX_CHARACTERS:
        raise InputError(f"its front matter has more than {MAX_CHARACTERS:,} characters, the limit. Shorten it")
    _, *parts = _KEY.split(textwrap.dedent(rest[: end.start()].expandtabs(2)))
    entries = {_key(key): _value(_key(key), typed) for key, typed in zip(parts[::2], parts[1::2], strict=True)}
    return (entries, rest[end.end() :]) if entries else ({}, text)


def _key(typed: str) -> str:
    return typed.lower().replace("_", "-")


def _value(key: str, typed: str) -> Any:
    # In a sentence without quotes, ": " and " #" are meant as text.
    if key in _PROSE_KEYS and not typed.lstrip().startswith(("'", '"', ">", "|", "- ")):
        return "\n".join(line for line in typed.split("\n") if not line.startswith("#"))
    if _WORDS.fullmatch(typed):  # YAML would say the same, a hundred times more slowly
        return typed.strip()
    try:
        return _plain(yaml.compose(f"key: {typed}", yaml.BaseLoader).value[0][1], set(), 0)
    except (yaml.YAMLError, ValueError, OverflowError):  # the last two for an escape that is no character
        return _BLOCK_MARK.sub("", typed.strip()).strip("\"'")
    except RecursionError:
        raise _too_deep() from None


def _plain(node: yaml.Node, seen: set[int], depth: int) -> Any:
    """Only text is made of a node, whatever its tag, and only once, however many aliases it has."""
    if depth > MAX_DEPTH:
        raise _too_deep()
    if id(node) in seen:
        return ""
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, seen, depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        pairs = [(key.value, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]
        return {_key(key): _plain(value, seen, depth + 1) for key, value in pairs}
    return node.value


def _too_deep() -> InputError:
    return InputError(f"its front matter is nested more than {MAX_DEPTH} levels deep, the limit. Flatten it")
