"""synaptic-memory on SQLite: documents in and entities linked, as its own documentation describes, or queries timed.

usage: synaptic_run.py DATABASE build CORPUS.jsonl | DATABASE search QUERIES.jsonl
For an update, CORPUS holds the edited documents alone.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from synaptic import SynapticGraph
from synaptic.backends.sqlite_graph import SqliteGraphBackend
from synaptic.extensions.document_ingester import DocumentIngester, JsonlDocumentSource
from synaptic.extensions.domain_profile import DomainProfile
from synaptic.extensions.entity_linker import EntityLinker
from synaptic.extensions.phrase_extractor import create_phrase_extractor

CHUNK_CHARACTERS = 800


def chunked(row: dict[str, str]) -> str:
    """Its ingester expects a document to come with its chunks, and its linker reads only those."""
    pieces = [row["text"][at : at + CHUNK_CHARACTERS] for at in range(0, len(row["text"]), CHUNK_CHARACTERS)]
    chunks = [{"chunk_id": f"{row['_id']}#{n}", "index": n, "text": text} for n, text in enumerate(pieces)]
    return json.dumps({"doc_id": row["_id"], "title": row["title"], "chunks": chunks})


async def main(database: str, task: str, path: str) -> None:
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    backend = SqliteGraphBackend(database)
    await backend.connect()
    try:
        if task == "build":
            documents = Path(f"{database}.jsonl")
            documents.write_text("\n".join(map(chunked, rows)))
            profile = DomainProfile.generic_korean()
            ingester = DocumentIngester(profile=profile, backend=backend, merge_strategy="replace")
            await ingester.ingest(JsonlDocumentSource(str(documents), None))
            linked = await EntityLinker(extractor=create_phrase_extractor(profile), profile=profile).link(backend)
            if not linked.mentions_edges_created:
                sys.exit("No entity was linked, so this was not the building of a graph.")
        else:
            graph, milliseconds = SynapticGraph(backend), []
            await graph.search("준비")
            for row in rows:
                started = time.perf_counter()
                await graph.search(row["text"], limit=10)
                milliseconds.append(1000 * (time.perf_counter() - started))
            print(json.dumps(milliseconds))
    finally:
        await backend.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
