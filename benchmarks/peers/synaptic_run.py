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


async def main(database: str, task: str, path: str) -> None:
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    backend = SqliteGraphBackend(database)
    await backend.connect()
    try:
        if task == "build":
            documents = Path(f"{database}.jsonl")
            lines = (json.dumps({"doc_id": row["_id"], "title": row["title"], "content": row["text"]}) for row in rows)
            documents.write_text("\n".join(lines))
            profile = DomainProfile.generic_korean()
            ingester = DocumentIngester(profile=profile, backend=backend, merge_strategy="replace")
            await ingester.ingest(JsonlDocumentSource(str(documents), None))
            await EntityLinker(extractor=create_phrase_extractor(profile), profile=profile).link(backend)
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
