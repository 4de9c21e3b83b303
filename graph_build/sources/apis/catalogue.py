"""All the operations of a collection's sources, each under an id of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from graph_build.errors import InputError
from graph_build.kind import REJECTS, REPEAT, Corpus
from graph_build.sources.apis.openapi import OpenApiReader, is_openapi
from graph_build.sources.apis.operation import APIS, PARAMETERS, STATED, Operation, Parameter
from graph_build.sources.apis.parsing import YAML_SUFFIXES
from graph_build.sources.apis.references import Library, Node
from graph_build.sources.apis.schemas import Flattener
from graph_build.sources.apis.tools import find_tools, read_tools
from graph_build.sources.files import SourceFile, list_files
from graph_build.sources.table import Reject

SUFFIXES = (".json", ".jsonl", *YAML_SUFFIXES)
_FORMATS = "Swagger 2.0 or OpenAPI 3 document, MCP tool list or OpenAI function list"


@dataclass(frozen=True)
class Catalogue:
    operations: list[Operation]  # sorted by id
    rejects: list[Reject]
    library: Library

    def corpus(self) -> Corpus:
        records = [[getattr(operation, column) for column in APIS] for operation in self.operations]
        ids = {id(operation.definition.value): operation.id for operation in self.operations}
        links = {
            (operation.id, output, ids[id(target)], name, True, "link")
            for operation in self.operations
            for output, target, name in operation.links
            if id(target) in ids
        }
        extras = {
            "parameters": self._parameters(),
            "stated": pl.DataFrame(sorted(links), STATED, orient="row"),
            "unresolved": pl.DataFrame(
                sorted(self.library.unresolved), dict.fromkeys(("reference", "reason"), pl.String), orient="row"
            ),
        }
        rejects = pl.DataFrame(list(map(tuple, self.rejects)), REJECTS, orient="row")
        return Corpus(pl.DataFrame(records, APIS, orient="row"), rejects, extras)

    def _parameters(self) -> pl.DataFrame:
        sides = [side for operation in self.operations for side in (operation.inputs, operation.outputs)]
        # Operations share their schemas' parameters, and turning each into a row once is most of the work.
        numbers: dict[Parameter, int] = {}
        rows = [numbers.setdefault(parameter, len(numbers)) for side in sides for parameter in side]
        ids = pl.Series([operation.id for operation in self.operations], dtype=pl.String)
        side_of = np.repeat(np.arange(len(sides)), list(map(len, sides)))
        distinct = pl.DataFrame(list(numbers), {name: PARAMETERS[name] for name in Parameter._fields}, orient="row")
        table = distinct[rows].with_columns(api=ids.gather(side_of // 2), is_input=pl.Series(side_of % 2 == 0))
        key = ("api", "is_input", "path")
        return table.select(PARAMETERS.names()).unique(key, keep="first", maintain_order=True).sort(key)


def read_catalogue(sources: Sequence[str]) -> Catalogue:
    library = Library()
    flattener = Flattener(library)
    found: list[Operation | Reject] = []
    for file in list_files(sources, SUFFIXES):
        # A folder also holds the files that references lead to, and others that are no concern of ours.
        if not (own := list(_read_file(file, library, flattener))) and not file.relative:
            raise InputError(f"{file.place}: it holds no operation. Name a {_FORMATS}.")
        found += own
    if not found:
        places = ", ".join(SourceFile(source).place for source in sources)
        raise InputError(f"{places}: there is no {_FORMATS} with an operation. Add one.")
    rejects = [entry for entry in found if isinstance(entry, Reject)]
    operations = _distinct([entry for entry in found if isinstance(entry, Operation)], rejects)
    if not operations:
        raise InputError(
            f"{rejects[0].place}: {rejects[0].reason}, and no other operation is usable. Check the source."
        )
    return Catalogue(sorted(operations, key=lambda operation: operation.id), rejects, library)


def has_operations(file: SourceFile) -> bool:
    return any(is_openapi(found.root) or find_tools(Node(found.root, found)) for found in Library().open(file))


def _read_file(file: SourceFile, library: Library, flattener: Flattener) -> Iterator[Operation | Reject]:
    roots = [Node(document.root, document) for document in library.open(file)]
    if not roots:
        raise InputError(f"{file.place}: the file is empty. Restore it, or remove it from the sources.")
    found = [
        entry for root in roots if is_openapi(root.value) for entry in OpenApiReader(root, library, flattener).read()
    ]
    found += read_tools([tool for root in roots if not is_openapi(root.value) for tool in find_tools(root)], flattener)
    for entry in found:
        if isinstance(entry, Operation):
            entry.place = file.place
            # Tools that are kept one to a file belong together.
            entry.service = entry.service or (file.stem if len(found) > 1 else "")
        yield entry


def _distinct(operations: list[Operation], rejects: list[Reject]) -> list[Operation]:
    """Operations that share an id are told apart by their service, or failing that by their file."""
    distinct, contents, names = [], set(), set()
    for operation in operations:
        content, name = _content(operation), (operation.id, operation.place, operation.service)
        if content in contents or name in names:
            reason = REPEAT if content in contents else "another operation of this file has the same name"
            rejects.append(Reject.of(f"{operation.place}, {operation.id}", reason, operation.description))
        else:
            distinct.append(operation)
            contents.add(content)
            names.add(name)
    # One service may be split over files, but files that repeat an id merely share a title, such as a generator's.
    holders = Counter((operation.id, operation.service) for operation in distinct)
    namesakes = Counter(operation.id for operation in distinct)
    apart = {(one.place, one.service) for one in distinct if holders[one.id, one.service] > 1}
    for operation in distinct:
        by_file = f"{operation.place} {operation.service}".strip()
        if (operation.place, operation.service) in apart:
            operation.service = by_file
        if namesakes[operation.id] > 1:
            operation.id = f"{operation.service or by_file}: {operation.id}"
    if len({operation.service for operation in distinct}) == 1:
        for operation in distinct:  # so that renaming the only file changes nothing
            operation.service = operation.service if operation.method else ""
    return distinct


def _content(operation: Operation) -> tuple[object, ...]:
    service = operation.service if operation.method else ""
    texts = operation.id, service, operation.name, operation.title, operation.description
    return texts, tuple(operation.inputs), tuple(operation.outputs)
