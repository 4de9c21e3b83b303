"""Swagger 2.0, and OpenAPI 3.0 to 3.2."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from graph_build.errors import InputError
from graph_build.sources.apis.operation import Operation, Parameter
from graph_build.sources.apis.references import Library, Node, clean
from graph_build.sources.apis.schemas import MAX_CHOICES, MAX_DESCRIPTION, Flattener
from graph_build.sources.table import Reject

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# The specification says that parameters by these names are ignored.
_TRANSPORT_HEADERS = {"accept", "content-type", "authorization"}
_FROM_RESPONSE = re.compile(r"\$response\.(?:body#/?([^}]*)|header\.([^}]+))")
_CATEGORY = re.compile(r"[^\W\d]{3,30}")
_LOCATION = re.compile(r"^(?:path|query|header|cookie)\.")


def is_openapi(root: Any) -> bool:
    return isinstance(root, dict) and any(
        isinstance(root.get(key), str | float | int) for key in ("openapi", "swagger")
    )


class OpenApiReader:
    def __init__(self, root: Node, library: Library, flattener: Flattener) -> None:
        self._root, self._resolve, self._follow = root, library.resolve, library.follow
        self._flatten = flattener.flatten
        version = root.text("openapi") or root.text("swagger")
        if version[:1] not in ("2", "3"):
            raise InputError(f"{root.document.file.place}: OpenAPI {version} is not supported. Convert it to 2.0 or 3.")

    def read(self) -> Iterator[Operation | Reject]:
        """Callbacks and webhooks are calls that the service makes, so they are not among its operations."""
        found = []
        for path, entry in self._resolve(self._root.get("paths")).entries():
            if path.startswith("x-"):
                continue
            item, place = self._resolve(entry), f"{self._root.document.file.place}, {clean(path)}"
            if entry.value is not None and not isinstance(item.value, dict):
                yield Reject.of(place, "it is neither a path item nor a reference to one", "")
            methods = [(name, node) for name, node in item.entries() if name.lower() in METHODS]
            for method, node in [*methods, *item.get("additionalOperations").entries()]:
                if isinstance((node := self._resolve(node)).value, dict):
                    found.append(self._operation(clean(method).upper(), clean(path), node, item))
                else:
                    yield Reject.of(f"{place}, {clean(method)}", "it is not an object", "")
        named = {operation.name: operation.definition.value for operation in found}
        for operation in found:
            operation.links = list(self._links(operation.definition, named))
            yield operation

    def _operation(self, method: str, path: str, node: Node, item: Node) -> Operation:
        successes = self._successes(node)
        return Operation(
            id=f"{method} {path}",
            name=node.text("operationId"),
            title=node.text("summary") or item.text("summary"),
            description=node.text("description") or item.text("description"),
            inputs=self._inputs(path, node, item),
            outputs=[output for response in successes for output in self._outputs(response)],
            definition=node,
            method=method,
            path=path,
            tags=[clean(tag.value) for tag in node.get("tags").items()],
            examples=_recurring([example for response in successes for example in self._examples(response)]),
            service=self._root.get("info").text("title"),
        )

    def _inputs(self, path: str, node: Node, item: Node) -> list[Parameter]:
        listed = map(self._resolve, [*item.get("parameters").items(), *node.get("parameters").items()])
        inputs = []
        for (name, place), given in {(entry.text("name"), entry.text("in")): entry for entry in listed}.items():
            if not name or (place == "header" and name.lower() in _TRANSPORT_HEADERS):
                continue
            required = given.get("required").value is True or f"{{{name}}}" in path
            schema = self._schema(given) or given  # in Swagger 2.0, a parameter is its own schema
            whole = place in ("body", "querystring")
            flat = self._flatten(schema, is_input=True, name="" if whole else name, required=required or whole)
            said = given.text("description")[:MAX_DESCRIPTION]
            inputs += [one._replace(description=said) if said and one.path == name else one for one in flat]
        if body := self._schema(self._resolve(node.get("requestBody"))):
            inputs += self._flatten(body, is_input=True)
        # People forget to declare what a path plainly needs.
        inputs += [Parameter(name, "", required=True) for name in re.findall(r"\{([^{}]+)\}", path)]
        return [one if one.path else one._replace(path="body") for one in inputs]

    def _successes(self, node: Node) -> list[Node]:
        responses = dict(node.get("responses").entries())
        codes = [code for code in responses if code.startswith("2")] or [
            code for code in responses if code == "default"
        ]
        return [self._resolve(responses[code]) for code in sorted(codes)]

    def _outputs(self, response: Node) -> list[Parameter]:
        schema = self._schema(response)
        headers = [
            Parameter(clean(name), "string", self._resolve(header).text("description")[:MAX_DESCRIPTION])
            for name, header in response.get("headers").entries()
        ]
        return [*self._flatten(schema, is_input=False), *headers] if schema else []

    def _schema(self, holder: Node) -> Node | None:
        media = sorted(holder.get("content").entries(), key=lambda entry: "json" not in entry[0])
        holders = [holder, *(self._resolve(node) for _, node in media)]
        schemas = (one.get(key) for one in holders for key in ("schema", "itemSchema"))
        return next((schema for schema in schemas if isinstance(schema.value, dict)), None)

    def _examples(self, response: Node) -> Iterator[Any]:
        yield response.get("examples").value
        for _, media in response.get("content").entries():
            yield media.get("example").value
            yield from (self._resolve(example).get("value").value for _, example in media.get("examples").entries())

    def _links(self, node: Node, named: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
        for response in self._successes(node):
            for _, entry in response.get("links").entries():
                link = self._resolve(entry)
                if reference := link.text("operationRef"):
                    target = self._follow(link, reference).value
                else:
                    target = named.get(link.text("operationId") or "\0")
                passed = [*link.get("parameters").entries(), *link.get("requestBody").entries()]
                sources = [(name, _FROM_RESPONSE.search(clean(value.value))) for name, value in passed]
                pairs = [(_dotted(source), _LOCATION.sub("", clean(name))) for name, source in sources if source]
                yield from ((output, target, name) for output, name in pairs or [("", "")])


def _recurring(values: list[Any]) -> str:
    counts: Counter[str] = Counter()
    while values:
        below: list[Any] = []
        for value in values:
            if isinstance(value, str):
                counts[value] += 1
            elif isinstance(value, (dict, list)):
                below += value.values() if isinstance(value, dict) else value
        values = below
    recurring = [value for value, count in counts.most_common() if count > 1 and _CATEGORY.fullmatch(value)]
    return " ".join(sorted(map(clean, recurring[:MAX_CHOICES])))


def _dotted(source: re.Match[str]) -> str:
    steps = [step for step in (source[1] or source[2] or "").split("/") if not step.isdigit()]
    return ".".join(steps).replace("~1", "/").replace("~0", "~")
