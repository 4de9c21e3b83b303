"""What search needs of an API graph, packed with its build."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from graph_build.apis import vocabulary as v
from graph_build.apis.catalogue import Catalogue
from graph_build.apis.glossary import gloss
from graph_build.apis.usage import Usage
from graph_build.kind import Models
from graph_build.search.dense import dense_parts
from graph_build.search.identifiers import tokenise, words
from graph_build.search.lexical import TokenIndex
from graph_build.search.packing import nest, pack
from graph_build.sources.apis.operation import PAIR

VERSION = 1
SEARCH, PAIRS = "search", "pairs"
FIELD_WEIGHTS = {"name": 2.0, "description": 1.0, "inputs": 0.4, "outputs": 0.3}
MAX_DESCRIPTION = 1_000
EMBEDDED_DESCRIPTION = 300
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)|https?://\S+")


def terms(text: str) -> list[str]:
    """Korean words also count in English, so that either language finds the other."""
    return tokenise(f"{text} {gloss(text)}")


def action_term(action: str) -> str:
    return f"<{action}>"


def build_index(
    catalogue: Catalogue, pairs: pl.DataFrame, needs: pl.DataFrame, usage: Usage, models: Models
) -> dict[str, bytes]:
    apis = catalogue.apis
    texts = list(_texts(catalogue))
    tokens = {field: [terms(text[field]) for text in texts] for field in FIELD_WEIGHTS}
    # An operation's path, id and summary repeat each other, and that says nothing.
    tokens["name"] = [
        [*dict.fromkeys(own), action_term(s.action)] for own, s in zip(tokens["name"], catalogue.subjects, strict=True)
    ]
    lexical = TokenIndex.build([(weight, tokens[field]) for field, weight in FIELD_WEIGHTS.items()])
    searches = np.zeros(apis.height, bool)
    searches[catalogue.inputs.filter(role="text", depth=0)["api"].to_numpy()] = True
    together = pl.concat(
        [usage.share("target"), usage.share("source").rename({"source": "target", "target": "source"})], how="diagonal"
    )
    parts: dict[str, Any] = {
        "documents": apis.select(
            "id",
            title=pl.when(pl.col("title") != "").then("title").otherwise("name"),
            text=pl.when(pl.col("description") != "").then("description").otherwise("title"),
        ),
        "needs": needs.drop("evidence"),
        "together": together.group_by("target", "source").agg(pl.col("weight").max()).sort("target", "source"),
        "uses": usage.uses.to_numpy(),
        "searches": searches,
        **nest("lexical", lexical.parts()),
    }
    if models.embed_passages:
        passages = [f"{text['plain']}. {text['description'][:EMBEDDED_DESCRIPTION]}" for text in texts]
        parts |= nest("dense", dense_parts(models.embed_passages(passages)))
    inputs = catalogue.inputs.select(api=pl.lit(apis["id"]).gather(pl.col("api")), path="path")
    linked = {"pairs": pairs.select(*PAIR, "weight", "strength", "basis", "evidence"), "inputs": inputs}
    return {SEARCH: pack(VERSION, parts), PAIRS: pack(VERSION, linked)}


def _texts(catalogue: Catalogue) -> Iterator[dict[str, str]]:
    def joined(table: pl.DataFrame, text: pl.Expr) -> dict[int, str]:
        return dict(table.group_by("api").agg(text.unique(maintain_order=True).str.join(" ")).iter_rows())

    said = pl.concat_str("path", pl.col("description").str.head(100), "choices", separator=" ")
    inputs = joined(
        catalogue.inputs.filter(pl.col("required") | (pl.col("depth") == 0), pl.col("noise") != "paging"), said
    )
    outputs = joined(catalogue.outputs.filter(pl.col("depth") < 3), pl.col("path").str.split(".").explode())
    for row, api in enumerate(catalogue.apis.iter_rows(named=True)):
        route = re.sub(r"\{[^}]*\}", " ", api["path"])
        name = " ".join(words(api["name"] if not route or v.phrase(api["name"]) else route))
        yield {
            "name": " ".join([api["name"], route, api["title"], *api["tags"]]),
            "plain": f"{name}: {api['title']}".strip(": "),
            "description": _LINK_TARGET.sub(" ", api["description"][:MAX_DESCRIPTION]) or api["title"],
            "inputs": inputs.get(row, ""),
            "outputs": outputs.get(row, ""),
        }
