"""What every format is read into."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from graph_build.sources.apis.references import Node

_TEXTS = ("id", "service", "name", "method", "path", "title", "description", "examples")
APIS = pl.Schema([*((name, pl.String) for name in _TEXTS), ("tags", pl.List(pl.String))])
PARAMETERS = pl.Schema(
    {
        "api": pl.String,
        "is_input": pl.Boolean,
        **dict.fromkeys(("path", "type", "description", "choices", "owner"), pl.String),
        **dict.fromkeys(("required", "many"), pl.Boolean),
    }
)
PAIR = ("source_api", "output_param", "target_api", "input_param")
# Dependencies that someone stated. Either parameter may be "".
STATED = pl.Schema({**dict.fromkeys(PAIR, pl.String), "direct": pl.Boolean, "origin": pl.String})


class Parameter(NamedTuple):
    path: str  # dotted, with arrays transparent
    type: str  # string, number, boolean, object, time, file, or "" if it is not given
    description: str = ""
    choices: str = ""  # the values of an enum, between spaces
    owner: str = ""  # the name of the schema that it is a property of
    required: bool = False
    many: bool = False  # whether it lies in an array


@dataclass
class Operation:
    id: str
    name: str
    title: str
    description: str
    inputs: list[Parameter]
    outputs: list[Parameter]
    # The object that a file has for it, which holds its description.
    definition: Node
    method: str = ""
    path: str = ""
    tags: list[str] = field(default_factory=list)
    # The values that recur in its example responses, and so are categories rather than data.
    examples: str = ""
    service: str = ""
    place: str = ""
    # OpenAPI's links: an output, the definition of the operation that it feeds, and that one's input.
    links: list[tuple[str, Any, str]] = field(default_factory=list)
