"""The work folder: what stages hand to each other, and what one run leaves for the next."""

import contextlib
import io
import json
import posixpath
import re
import uuid
from collections.abc import Callable, Iterator

import fsspec
import polars as pl

from graph_build.errors import GraphBuildError, InputError, ServiceError
from graph_build.graph import Graph
from graph_build.kind import Tables


@contextlib.contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # botocore's errors share no base with OSError
        raise ServiceError(f"The work folder failed ({error}). Check the storage and GRAPH_BUILD_WORK_URL.") from None


class WorkFolder:
    """Files under a local path or an fsspec URL. A file is there whole, or not at all."""

    def __init__(self, url: str) -> None:
        # The URL is shown wherever a report is named.
        if re.match(r"[\w+]+://[^/]*[:@]", url):
            raise InputError("GRAPH_BUILD_WORK_URL is a path or s3://BUCKET/PREFIX, with no credentials or port in it.")
        try:
            self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"GRAPH_BUILD_WORK_URL cannot be used: {error}. S3 needs the extra `s3`.") from None

    @_storage_errors()
    def read(self, name: str) -> bytes | None:
        with contextlib.suppress(FileNotFoundError):
            return bytes(self._files.cat_file(f"{self._root}/{name}"))
        return None

    @_storage_errors()
    def write(self, name: str, data: bytes) -> None:
        path = f"{self._root}/{name}"
        if "file" not in self._files.protocol:
            self._files.pipe_file(path, data)  # an object store shows an object only once it is complete
            return
        aside = f"{path}.{uuid.uuid4().hex}.part"
        self._files.makedirs(posixpath.dirname(path), exist_ok=True)
        try:
            self._files.pipe_file(aside, data)
            self._files.mv(aside, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                self._files.rm_file(aside)

    def read_table(self, name: str) -> pl.DataFrame | None:
        data = self.read(name)
        return None if data is None else pl.read_parquet(data)

    def write_table(self, name: str, table: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        table.write_parquet(buffer, compression="lz4", statistics=False)
        self.write(name, buffer.getvalue())

    @_storage_errors()
    def names(self, folder: str) -> list[str]:
        with contextlib.suppress(FileNotFoundError):
            return sorted(posixpath.basename(path) for path in self._files.ls(f"{self._root}/{folder}", detail=False))
        return []

    def remove(self, folder: str, unless: Callable[[str], bool]) -> None:
        """Removes the entries of a folder, except those whose name is wanted."""
        for name in self.names(folder):
            if not unless(name):
                with _storage_errors(), contextlib.suppress(FileNotFoundError):
                    self._files.rm(f"{self._root}/{folder}/{name}", recursive=True)

    def read_cache(self, name: str) -> pl.DataFrame | None:
        """A cache that a power cut has damaged is simply made again."""
        with contextlib.suppress(pl.exceptions.PolarsError):
            return self.read_table(name)
        return None


class Handover:
    """The tables of one build, on their way from stage to stage.

    Stages that share a process share them in memory. Otherwise they are Parquet files, with the manifest written last.
    """

    def __init__(self, work: WorkFolder | None, folder: str) -> None:
        self._work, self._folder = work, folder
        self._held: dict[str, Tables] = {}
        self._graph: Graph | None = None

    def put(self, name: str, tables: Tables) -> None:
        self._held[name] = tables
        if self._work:
            for table_name, table in tables.items():
                self._work.write_table(f"{self._folder}/{name}/{table_name}.parquet", table)
            self._work.write(f"{self._folder}/{name}/manifest.json", json.dumps(list(tables)).encode())

    def get(self, name: str) -> Tables:
        if name not in self._held:
            names = json.loads(self._read(f"{name}/manifest.json"))
            self._held[name] = {table: pl.read_parquet(self._read(f"{name}/{table}.parquet")) for table in names}
        return self._held[name]

    def take(self, name: str) -> Tables:
        """For the last stage that needs them, so that their memory is freed."""
        tables = self.get(name)
        del self._held[name]
        return tables

    def put_graph(self, graph: Graph) -> None:
        self._graph = graph
        if self._work:
            for name, data in graph.artefacts.items():
                self._work.write(f"{self._folder}/artefacts/{name}", data)
            names = pl.DataFrame({"name": list(graph.artefacts)}, {"name": pl.String})
            self.put("findings", graph.findings)
            self.put("graph", {"nodes": graph.nodes, "edges": graph.edges, "artefacts": names})

    def get_graph(self) -> Graph:
        if not self._graph:
            tables = self.get("graph")
            artefacts = {name: self._read(f"artefacts/{name}") for name in tables["artefacts"]["name"]}
            self._graph = Graph(tables["nodes"], tables["edges"], self.get("findings"), artefacts)
        return self._graph

    def _read(self, name: str) -> bytes:
        if self._work and (data := self._work.read(f"{self._folder}/{name}")) is not None:
            return data
        raise GraphBuildError(
            f"{self._folder}/{name} is not in the work folder. Start a new run; workers on several machines need a "
            "shared folder, in GRAPH_BUILD_WORK_URL."
        )
