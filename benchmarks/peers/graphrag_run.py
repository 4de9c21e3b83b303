"""The extraction step of graphrag's fast mode, with its default extractor. It fetches NLTK's data on first use.

usage: graphrag_run.py CORPUS.jsonl
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

# LiteLLM would otherwise download a price list when it is imported.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

from graphrag.config.models.extract_graph_nlp_config import TextAnalyzerConfig
from graphrag.index.operations.build_noun_graph.build_noun_graph import build_noun_graph
from graphrag.index.operations.build_noun_graph.np_extractors.factory import create_noun_phrase_extractor
from graphrag_cache.noop_cache import NoopCache


class TextUnits:
    """A document to a text unit, in memory, which spares graphrag its chunking and its storage."""

    def __init__(self, path: str) -> None:
        self.rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]

    async def length(self) -> int:
        return len(self.rows)

    async def __aiter__(self) -> AsyncIterator[dict[str, str]]:
        for row in self.rows:
            yield {"id": row["_id"], "text": f"{row['title']}\n{row['text']}"}


if __name__ == "__main__":
    extractor = create_noun_phrase_extractor(TextAnalyzerConfig())
    nodes, edges = asyncio.run(build_noun_graph(TextUnits(sys.argv[1]), extractor, True, NoopCache()))
    print(f"{len(nodes)} entities, {len(edges)} edges", file=sys.stderr)
