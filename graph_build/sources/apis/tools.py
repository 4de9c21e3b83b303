"""MCP tool lists and OpenAI function lists."""

from collections.abc import Iterator
from typing import Any

from graph_build.sources.apis.operation import Operation, Parameter
from graph_build.sources.apis.references import Document, Node
from graph_build.sources.apis.schemas import Flattener
from graph_build.sources.table import Reject

_INPUTS = ("inputSchema", "input_schema", "parameters", "path_parameters", "query_parameters")
_OUTPUTS = ("outputSchema", "output_schema", "output_parameters")
_WRAPPERS = ("result", "tools", "functions")
_SCHEMA_WORDS = {"properties", "$ref", "allOf", "oneOf", "anyOf", "$schema", "additionalProperties"}


def find_tools(node: Node, *, wrapped: bool = False) -> list[Node]:
    """The entries of a list of tools, whether it is bare, in its usual wrappers, or one tool alone."""
    if _is_tool(node):
        return [node]
    for key in _WRAPPERS:
        if node.get(key).value:
            return find_tools(node.get(key), wrapped=key != "result")
    entries = node.items()
    return entries if any(_is_tool(entry) or (wrapped and entry.text("name")) for entry in entries) else []


def _unwrapped(entry: Node) -> Node:
    return entry.get("function") if isinstance(entry.get("function").value, dict) else entry


def _is_tool(entry: Node) -> bool:
    tool = _unwrapped(entry)
    has_schema = any(isinstance(tool.get(key).value, dict | list) for key in _INPUTS)
    return bool(tool.text("name")) and (has_schema or entry.text("type") == "function")


def read_tools(entries: list[Node], flattener: Flattener) -> Iterator[Operation | Reject]:
    for number, entry in enumerate(entries, 1):
        tool = _unwrapped(entry)
        if not (name := tool.text("name")):
            yield Reject.of(f"{tool.document.file.place}, tool {number}", "it has no name", tool.text("description"))
            continue
        yield Operation(
            id=name,
            name=name,
            title=tool.text("title") or tool.get("annotations").text("title"),
            description=tool.text("description"),
            inputs=[one for one in _parameters(tool, _INPUTS, flattener) if one.path],
            outputs=_parameters(tool, _OUTPUTS, flattener),
            definition=tool,
        )


def _parameters(tool: Node, keys: tuple[str, ...], flattener: Flattener) -> list[Parameter]:
    found = []
    for key in keys:
        if schema := _as_schema(tool.get(key)):
            # A tool's schema is the root of its own references.
            document = Document(tool.document.file, schema, tool.document.folder)
            found += flattener.flatten(Node(schema, document), is_input=keys is _INPUTS)
    return found


def _as_schema(given: Node) -> dict[str, Any] | None:
    """People also write just the properties, by name or as a list."""
    if isinstance(given.value, list):
        return {"properties": {entry.text("name"): entry.value for entry in given.items() if entry.text("name")}}
    if not isinstance(given.value, dict):
        return None
    is_schema = given.value.keys() & _SCHEMA_WORDS or isinstance(given.value.get("type"), str | list)
    return given.value if is_schema else {"properties": given.value}
