"""The search index of a skill graph, and how well each skill's text matches a task."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from graph_build.config.skills import Skills
from graph_build.errors import GraphBuildError
from graph_build.kind import Embed, Models
from graph_build.search.dense import DenseIndex, dense_parts
from graph_build.search.identifiers import tokenise, words
from graph_build.search.lexical import Field, Postings
from graph_build.search.packing import nest, pack, within
from graph_build.search.scores import Scores, fuse, scaled
from graph_build.skills.vectors import DESCRIPTION_WEIGHT, NAME_WEIGHT, Counts

ARTEFACT, VERSION = "search", 1

# BM25F, and the cosines with the whole text and with the name and description alone.
SIGNALS = {"bm25": 1.0, "whole": 1.0, "head": 0.5}
# A long task shares a word or two with every long skill. So repeats saturate late, and length is fully discounted.
SATURATION, BODY_NORMALISATION = 10, 1.0
# A task has several steps, each with its own skill, and small embedders read only a text's beginning.
PART_LENGTH, MAX_PARTS = 300, 12
_SENTENCE_BREAK = re.compile(r"\n+|(?<=[.!?;])\s+")


def build_index(skills: pl.DataFrame, counts: Counts, edges: pl.DataFrame, settings: Skills, models: Models) -> bytes:
    fields = [
        Field(counts.name, NAME_WEIGHT),
        Field(counts.description, DESCRIPTION_WEIGHT),
        Field(counts.body, 1, BODY_NORMALISATION),
    ]
    parts = {
        "skills": skills,
        "edges": edges.drop("properties"),
        "tokens": counts.tokens,
        "semantic_weight": settings.semantic_weight,
        **nest("bm25", Postings.build(fields, SATURATION).parts()),
        **nest("whole", Postings.of(counts.whole.T.tocsr()).parts()),
        **nest("head", Postings.of(counts.directions(counts.head).T.tocsr()).parts()),
    }
    if models.embed_passages and settings.semantic_weight:
        heads = [f"{' '.join(words(name))}. {text}" for name, text in skills.select("id", "description").iter_rows()]
        parts |= nest("dense", dense_parts(models.embed_passages(heads)))
    return pack(VERSION, parts)


class TextIndex:
    def __init__(self, parts: Mapping[str, Any], embed: Embed | None) -> None:
        self._columns = {token: column for column, token in enumerate(parts["tokens"])}
        self._postings = {name: Postings(**within(name, parts)) for name in SIGNALS}
        self._dense = DenseIndex(dense) if (dense := within("dense", parts)) else None
        self._embed, self._semantic_weight = embed, parts["semantic_weight"]

    def match(self, task: str, degraded: list[str]) -> tuple[dict[str, Scores], Scores]:
        """The scores after each stage, up to 1, and each skill's cosine with the task."""
        tokens = Counter(tokenise(task))
        features = np.array([self._columns.get(token, -1) for token in tokens], np.intp)
        known = features >= 0
        rarity = self._postings["bm25"].rarity(features[known])
        weights = 1 + np.log(np.array(list(tokens.values()), np.float32))
        weights[known] *= rarity
        weights[~known] *= np.log1p(self._postings["bm25"].documents)
        weights /= np.linalg.norm(weights) or 1
        signals = {name: postings.score(features[known], weights[known]) for name, postings in self._postings.items()}
        stages = {"lexical": scaled(fuse((SIGNALS[name], scores) for name, scores in signals.items()))}
        if self._dense and self._embed:
            stages["semantic"] = stages["lexical"]
            try:
                by_part = np.array([self._dense.score(vector) for vector in self._embed(_parts(task))])
            except GraphBuildError as error:
                degraded.append(f"Ranked without embeddings. {error}")
            else:
                share, meaning = self._semantic_weight, by_part.max(axis=0) + by_part.mean(axis=0)
                stages["semantic"] = scaled(fuse([(1 - share, stages["lexical"]), (share, meaning)]))
        return stages, np.maximum(signals["whole"], signals["head"])


def _parts(task: str) -> list[str]:
    length = max(PART_LENGTH, len(task) // MAX_PARTS)
    parts = [""]
    for sentence in _SENTENCE_BREAK.split(task):
        if parts[-1] and len(parts[-1]) + len(sentence) > length:
            parts.append("")
        parts[-1] = f"{parts[-1]} {sentence.strip()}".strip()
    return parts
