"""Flattens a JSON Schema to its primitives."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from graph_build.sources import limits
from graph_build.sources.apis.operation import Parameter
from graph_build.sources.apis.references import Library, Node, clean

# A Kubernetes pod has over a thousand primitives. The ones that other calls take lie near the top.
MAX_DEPTH = 4
MAX_PARAMETERS = 120
MAX_DESCRIPTION = 300
MAX_CHOICES = 30

_ALTERNATIVES = ("oneOf", "anyOf", "prefixItems")
_COMBINING = {"$ref", "allOf", "items", *_ALTERNATIVES}
_TYPES = {
    **dict.fromkeys(("string", "str"), "string"),
    **dict.fromkeys(("integer", "int", "number", "float", "double"), "number"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    **dict.fromkeys(("object", "dict"), "object"),
    **dict.fromkeys(("date-time", "date", "time"), "time"),
    **dict.fromkeys(("file", "binary"), "file"),
}


@dataclass(slots=True)
class _Shape:
    """One level of a schema, with its references, arrays and combinations worked out."""

    type: str = ""
    description: str = ""
    choices: str = ""
    name: str = ""
    many: bool = False
    read_only: bool = False
    write_only: bool = False
    properties: dict[str, list[Node]] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    # The shapes of its properties, once a walk has needed them.
    children: dict[str, "_Shape"] | None = None

    def absorb(self, others: Sequence["_Shape"]) -> None:
        """What an earlier one says stands. A property gets the schemas of all, each once."""
        for name in ("type", "description", "choices", "name", "many", "read_only", "write_only"):
            if not getattr(self, name) and (said := next(filter(None, map(attrgetter(name), others)), None)):
                setattr(self, name, said)
        added: dict[str, list[Node]] = {}
        for other in others:
            for name, nodes in other.properties.items():
                added.setdefault(name, []).extend(nodes)
        for name, nodes in added.items():
            self.properties[name] = list(
                {id(node.value): node for node in self.properties.get(name, []) + nodes}.values()
            )


class Flattener:
    def __init__(self, library: Library) -> None:
        self._library = library
        # By the identity of a schema. The node is kept beside its shape, so that no other can take that identity.
        self._shapes: dict[int, tuple[Node, _Shape]] = {}
        self._flat: dict[tuple[int, str, bool, bool], list[Parameter]] = {}

    def flatten(self, schema: Node, *, is_input: bool, name: str = "", required: bool = True) -> list[Parameter]:
        """The shallowest primitives. A schema that is one itself is called `name`."""
        schema = self._library.resolve(schema) if isinstance(schema.value, dict) and len(schema.value) == 1 else schema
        if not isinstance(schema.value, dict):
            return [Parameter(name, "", required=required and is_input)] if name else []
        key = id(schema.value), name, is_input, required
        if key not in self._flat:
            self._flat[key] = self._walk(self._shape(schema), name, is_input, required and is_input)
        return self._flat[key]

    def _walk(self, root: _Shape, name: str, is_input: bool, required: bool) -> list[Parameter]:
        found: list[Parameter] = []
        queue: deque[tuple[_Shape, str, str, bool, bool, tuple[int, ...]]]
        queue = deque([(root, name, "", required, False, ())])
        while queue:
            shape, path, owner, required, many, above = queue.popleft()
            many |= shape.many
            # Shapes that begin with the same property are one schema, by whichever reference it was reached.
            mark = id(next(iter(shape.properties.values()))[0].value) if shape.properties else 0
            full = len(found) + len(queue) >= MAX_PARAMETERS and not required
            if not mark or len(above) >= MAX_DEPTH or mark in above or full:
                kind = "object" if mark else shape.type
                if path or kind not in ("", "object", "file"):
                    found.append(Parameter(path, kind, shape.description, shape.choices, owner, required, many))
                continue
            if shape.children is None:
                shape.children = {key: self._merged(nodes) for key, nodes in shape.properties.items()}
            above = (*above, mark)
            for key, child in shape.children.items():
                if not (child.read_only if is_input else child.write_only):
                    needed = required and key in shape.required and len(found) + len(queue) < 10 * MAX_PARAMETERS
                    queue.append(
                        (child, f"{path}.{key}" if path and key else path or key, shape.name, needed, many, above)
                    )
        return found

    def _merged(self, nodes: Sequence[Node], depth: int = 0) -> _Shape:
        """Of alternatives: what any may have, and what all require."""
        if len(nodes) == 1:
            return self._shape(nodes[0], depth)
        shapes = [self._shape(node, depth) for node in nodes if node.get("type").value != "null"]
        merged = _Shape(required=set.intersection(*(shape.required for shape in shapes)) if shapes else set())
        merged.absorb(shapes)
        merged.name = " | ".join(dict.fromkeys(shape.name for shape in shapes[:MAX_CHOICES] if shape.name))[
            :MAX_DESCRIPTION
        ]
        merged.choices = merged.choices if all(shape.choices for shape in shapes) else ""
        return merged

    def _shape(self, node: Node, depth: int = 0) -> _Shape:
        schema = node.value
        if not isinstance(schema, dict):
            return _Shape(type=_TYPES.get(clean(schema).lower(), ""))
        if known := self._shapes.get(id(schema)):
            return known[1]
        limits.check_nesting(depth, node.document.file.place)
        # Entered before its parts are read, which ends a cycle of references.
        self._shapes[id(schema)] = node, (shape := _own_shape(node))
        if _COMBINING.isdisjoint(schema):
            return shape
        parts = [self._library.follow(node, schema["$ref"])] if isinstance(schema.get("$ref"), str) else []
        parts += [*node.get("allOf").items(), *([node.get("items")] if isinstance(schema.get("items"), dict) else [])]
        shapes = [self._shape(part, depth + 1) for part in parts]
        shapes += [self._merged(node.get(key).items(), depth + 1) for key in _ALTERNATIVES if key in schema]
        shape.absorb(shapes)
        shape.required.update(*(part.required for part in shapes if part is not shape))
        return shape


def _own_shape(node: Node) -> _Shape:
    """What a schema says without the others that it names. Most say little, so what is absent is not looked into."""
    schema = node.value
    declared = schema.get("type")
    named = [schema.get("format"), *(declared if isinstance(declared, list) else [declared])]
    types = [clean(name).lower() for name in named if name]
    title = clean(schema.get("title"))
    shape = _Shape(
        type=next(filter(None, map(_TYPES.get, types)), ""),
        description=(clean(schema.get("description")) or title)[:MAX_DESCRIPTION],
        name=clean(node.name) or title,
        many="array" in types or "items" in schema,
        read_only=schema.get("readOnly") is True,
        write_only=schema.get("writeOnly") is True,
    )
    if "enum" in schema or "const" in schema:
        choices = [item.value for item in node.get("enum").items()] or [schema.get("const")]
        shape.choices = " ".join(filter(None, map(clean, choices[:MAX_CHOICES])))
    if "required" in schema:
        shape.required = {clean(name.value) for name in node.get("required").items()}
    if "properties" in schema:
        shape.properties = {clean(name): [child] for name, child in node.get("properties").entries()}
        shape.required |= {name for name, (child,) in shape.properties.items() if child.get("required").value is True}
    return shape
