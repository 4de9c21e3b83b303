"""JSON as people type it, within the limit on nesting."""

import json
import re
from collections.abc import Iterable
from typing import Any

from graph_build.sources import limits

# Numbers stay as they were written: the id 1E5 is not 100000.0.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_TRAILING_COMMA_OR_COMMENT = re.compile(
    r'(?s)("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*[^\n]{0,500}?\*/|,(?=(?:\s|//[^\n]*\n)*+[\]}])'
)
_SPACE = re.compile(r"\s*")


def parse_json(text: str, place: str, decoder: json.JSONDecoder = _DECODER) -> list[Any]:
    """The values in the text, which may have the comments and trailing commas that people type."""
    try:
        return _parse_strictly(text, place, decoder)
    except json.JSONDecodeError:
        return _parse_strictly(_TRAILING_COMMA_OR_COMMENT.sub(r"\1", text), place, decoder)


def _parse_strictly(text: str, place: str, decoder: json.JSONDecoder) -> list[Any]:
    values, position = [], 0
    while (position := next(_SPACE.finditer(text, position)).end()) < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise limits.too_deep(place) from None
        _check_depth(value, place)
        values.append(value)
    return values


def _check_depth(value: Any, place: str) -> None:
    level: list[Iterable[Any]] = [[value]]
    depth = 0
    # A tuple of types is checked several times faster than a union, and this visits every value.
    while level := [
        child.values() if isinstance(child, dict) else child
        for children in level
        for child in children
        if isinstance(child, (list, dict))
    ]:
        limits.check_nesting(depth := depth + 1, place)


def cause(error: json.JSONDecodeError) -> str:
    # Some of the library's messages lead up to a position.
    return error.msg.removesuffix(" at").removesuffix(" starting")
