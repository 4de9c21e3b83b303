"""Keeps the models' answers from one build to the next, so that only changed text reaches a model."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from graph_build.kind import Embed, Models
from graph_build.models.access import open_models
from graph_build.pipeline.run import Run

TEXTS_BETWEEN_PROGRESS = 128


class Answers:
    """One file of answers by the digest of their question, which includes the model's settings."""

    def __init__(self, run: Run, name: str, settings: Any, *, fresh: bool) -> None:
        self._run, self._name = run, f"cache/{run.name}/{name}.parquet"
        self._model = settings.model_dump_json(exclude={"timeout"}) if settings else ""
        stored = None if fresh or not settings else run.work.read_cache(self._name)
        self._known: dict[bytes, bytes] = {} if stored is None else dict(stored.iter_rows())
        self._used: set[bytes] = set()
        self.failures = 0

    def key(self, *question: str) -> bytes:
        key = hashlib.blake2b("\0".join([self._model, *question]).encode(), digest_size=16).digest()
        self._used.add(key)
        return key

    def get(self, key: bytes) -> bytes | None:
        return self._known.get(key)

    def put(self, key: bytes, answer: bytes) -> None:
        self._known[key] = answer

    def save(self, *, only_used: bool) -> None:
        if self._used:
            rows = [row for row in self._known.items() if row[0] in self._used or not only_used]
            schema = {"key": pl.Binary, "answer": pl.Binary}
            self._run.work.write_table(self._name, pl.DataFrame(rows, schema=schema, orient="row"))


@contextmanager
def cached_models(run: Run, *, fresh: bool) -> Iterator[tuple[Models, Answers]]:
    """The models, and the LLM's answers, which count its failures. What a failed stage paid for is kept too."""
    collection = run.collection
    models = open_models(collection.embedder, collection.llm, building=True)
    vectors = Answers(run, "vectors", collection.embedder, fresh=fresh)
    replies = Answers(run, "replies", collection.llm, fresh=fresh)

    def cached_embed(role: str, embed: Embed | None) -> Embed | None:
        def lookup(texts: Sequence[str]) -> npt.NDArray[np.float32]:
            assert embed
            keys = [vectors.key(role, text) for text in texts]
            missing = list({key: text for key, text in zip(keys, texts, strict=True) if not vectors.get(key)}.items())
            for start in range(0, len(missing), TEXTS_BETWEEN_PROGRESS):
                batch = dict(missing[start : start + TEXTS_BETWEEN_PROGRESS])
                for key, vector in zip(batch, embed(list(batch.values())), strict=True):
                    vectors.put(key, vector.astype(np.float16).tobytes())
                run.progress(start + len(batch), len(missing))
            stored = np.frombuffer(b"".join(vectors.get(key) or b"" for key in keys), np.float16)
            return stored.astype(np.float32).reshape(len(keys), -1 if keys else 0)

        return lookup if embed else None

    def cached_ask(instructions: str, text: str) -> str | None:
        assert models.ask
        key = replies.key(instructions, text)
        if (known := replies.get(key)) is not None:
            return known.decode()
        if (reply := models.ask(instructions, text)) is None:
            replies.failures += 1
            return None
        replies.put(key, encoded := reply.encode(errors="replace"))
        return encoded.decode()

    finished = False
    try:
        passages, queries = cached_embed("passage", models.embed_passages), cached_embed("query", models.embed_queries)
        yield Models(passages, queries, cached_ask if models.ask else None), replies
        finished = True
    finally:
        vectors.save(only_used=finished)
        replies.save(only_used=finished)
