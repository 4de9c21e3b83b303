"""Turns a collection's settings into the functions that builders and search call."""

import os
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import numpy.typing as npt

from graph_build.config.models import Embedder, Llm
from graph_build.errors import GraphBuildError
from graph_build.kind import Embed, Models

BUILD_PATIENCE = 10


def open_models(embedder: Embedder | None, llm: Llm | None, *, building: bool = False) -> Models:
    """Nothing is loaded or contacted until it is first called."""
    patience = BUILD_PATIENCE if building else 1
    ask = _asker(llm, patience) if llm else None
    if not embedder:
        return Models(ask=ask)

    @cache
    def model() -> Embed:
        if embedder.url:
            from graph_build.models.client import Client

            key = os.environ.get("GRAPH_BUILD_EMBEDDER_KEY", "").strip()
            return Client(embedder.url, embedder.model, key, embedder.timeout * patience).embed
        return _load_local(embedder)

    def with_prefix(prefix: str) -> Embed:
        def embed(texts: Sequence[str]) -> npt.NDArray[np.float32]:
            vectors = model()([prefix + text for text in texts])
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(np.float32).tiny)
            return np.asarray(vectors / lengths, np.float32)

        return embed

    return Models(with_prefix(embedder.passage_prefix), with_prefix(embedder.query_prefix), ask)


@cache
def _load_local(embedder: Embedder) -> Embed:
    """Once in a process, however many builds and collections use it."""
    from graph_build.models.local import load_embedder

    return load_embedder(embedder)


def _asker(llm: Llm, patience: int) -> Callable[[str, str], str | None]:
    from graph_build.models.client import Client

    client = Client(llm.url, llm.model, os.environ.get("GRAPH_BUILD_LLM_KEY", "").strip(), llm.timeout * patience)

    def ask(instructions: str, text: str) -> str | None:
        try:
            return client.ask(instructions, text)
        except GraphBuildError:
            return None

    return ask
