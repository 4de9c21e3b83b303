"""A JSON or YAML file as plain values."""

import json
import re
from typing import Any, ClassVar

import yaml

from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.files import SourceFile
from graph_build.sources.json_text import parse_json

YAML_SUFFIXES = (".yaml", ".yml")
# Aliases of aliases let a few lines stand for billions of values.
MAX_ALIASED_VALUES = 5_000_000

_DECODER = json.JSONDecoder(strict=False)


class _Loader(yaml.CSafeLoader):  # type: ignore[misc]
    """OpenAPI's YAML holds JSON's types alone: `no`, `on` and `2024-01-31` are text, and so is every key."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": "-?(0|[1-9][0-9]{0,30})",
    "float": r"-?[0-9]+\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def parse(file: SourceFile) -> list[Any]:
    """The file's values: one, or several as in JSON Lines and YAML streams."""
    text = file.data_text()
    is_json = file.suffix.startswith(".json") or (file.suffix not in YAML_SUFFIXES and text.lstrip()[:1] in "[{")
    try:
        return parse_json(text, file.place, _DECODER) if is_json else _yaml(text, file.place)
    except RecursionError:
        raise limits.too_deep(file.place) from None
    except json.JSONDecodeError as error:
        place, cause = f", line {error.lineno}", error.msg
    except yaml.MarkedYAMLError as error:
        place, cause = f", line {error.problem_mark.line + 1}" if error.problem_mark else "", str(error.problem)
    except (yaml.YAMLError, ValueError, KeyError) as error:
        place, cause = "", str(error).partition("\n")[0]
    raise InputError(
        f"{file.place}{place}: this is not valid {'JSON' if is_json else 'YAML'} ({cause}). Correct it, or copy the "
        "file again if it is half-written."
    )


def _yaml(text: str, place: str) -> list[Any]:
    _check_events(text, place)
    return [value for value in yaml.load_all(text, _Loader) if value is not None]


def _check_events(text: str, place: str) -> None:
    """Before anything is built, since the C composer recurses without a limit of its own."""
    sizes: dict[str | None, float] = {}
    opened: list[tuple[str | None, float]] = []
    values = aliased = 0.0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            values += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = float("inf")  # an alias inside its own anchor never ends
            values += 1
            limits.check_nesting(len(opened), place)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, 1)
            values, aliased = values + size, aliased + size
            if aliased > MAX_ALIASED_VALUES:
                raise InputError(
                    f"{place}: its aliases stand for more than {MAX_ALIASED_VALUES:,} values, the limit. Use $ref."
                )
