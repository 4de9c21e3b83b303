"""What search needs of an API graph, packed with its build."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from graph_build.apis.catalogue import Catalogue
from graph_build.apis.glossary import gloss
from graph_build.apis.usage import Usage
from graph_build.kind import Embed, Models
from graph_build.search.dense import dense_parts
from graph_build.search.identifiers import STOP_WORDS, tokenise, words
from graph_build.search.lexical import TokenIndex
from graph_build.search.packing import nest, pack
from graph_build.sources.apis.operation import PAIR

VERSION = 1
SEARCH, PAIRS = "search", "pairs"
FIELD_WEIGHTS = {"name": 2.0, "description": 0.9, "inputs": 0.5, "outputs": 0.8, "examples": 0.6, "kind": 1.5}
MAX_DESCRIPTION, EMBEDDED_DESCRIPTION, INPUT_DESCRIPTION = 1_000, 300, 100
MAX_EMBEDDED_WORDS = 4_000
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)|https?://\S+")


def terms(text: str) -> list[str]:
    """Korean words also count in English, so that either language finds the other."""
    return tokenise(f"{text} {gloss(text)}")


def action_term(action: str) -> str:
    return f"<{action}>"


def subject_term(stem: str) -> str:
    return f"#{stem}"


def plain_words(text: str) -> list[str]:
    return [
        word for word in words(text) if word.isalpha() and word.isascii() and len(word) > 2 and word not in STOP_WORDS
    ]


def build_index(
    catalogue: Catalogue, pairs: pl.DataFrame, needs: pl.DataFrame, usage: Usage, models: Models
) -> dict[str, bytes]:
    apis, texts = catalogue.apis, list(_texts(catalogue))
    tokens = {field: [terms(text[field]) for text in texts] for field in FIELD_WEIGHTS if field != "kind"}
    # An operation's path, id and summary repeat each other, and that says nothing.
    tokens["name"] = [list(dict.fromkeys(own)) for own in tokens["name"]]
    tokens["kind"] = [
        [action_term(subject.action), *(subject_term(word) for noun in subject.nouns[-1:] for word in noun[-2:])]
        for subject in catalogue.subjects
    ]
    takes_text = (pl.col("role") == "text") | (pl.col("required") & (pl.col("path") == "name") & ~pl.col("in_route"))
    parts: dict[str, Any] = {
        "documents": apis.select(
            "id",
            title=pl.when(pl.col("title") != "").then("title").otherwise("name"),
            text=pl.when(pl.col("description") != "").then("description").otherwise("title"),
        ),
        "needs": needs.select("target", "need", "urgency", "source", "appeal"),
        "uses": usage.uses.to_numpy(),
        "together": usage.together(),
        "looks_up": np.isin(np.arange(apis.height), catalogue.inputs.filter(takes_text, depth=0)["api"].to_numpy()),
        **nest(
            "lexical", TokenIndex.build([(weight, tokens[field]) for field, weight in FIELD_WEIGHTS.items()]).parts()
        ),
    }
    if models.embed_passages:
        parts |= _vectors(texts, models.embed_passages)
    linked = {
        "pairs": pairs.join(
            needs.select("source", "target", "appeal", input_param="need"),
            on=["source", "target", "input_param"],
            how="left",
        )
        .sort(PAIR)
        .select(*PAIR, "weight", "strength", "basis", "evidence", pl.col("appeal").round(6)),
        "inputs": catalogue.inputs.select(
            "path", "required", "role", "description", api=apis["id"].gather(catalogue.inputs["api"])
        ),
    }
    return {SEARCH: pack(VERSION, parts), PAIRS: pack(VERSION, linked)}


def _vectors(texts: Sequence[dict[str, str]], embed: Embed) -> dict[str, Any]:
    passages = [f"{text['plain']}. {text['description'][:EMBEDDED_DESCRIPTION]}" for text in texts]
    named = (f"{text['name']} {text['outputs']} {text['examples']}" for text in texts)
    counts = Counter(word for text in named for word in dict.fromkeys(plain_words(text)))
    vocabulary = sorted(word for word, _ in counts.most_common(MAX_EMBEDDED_WORDS))
    vectors = embed(passages + vocabulary)
    of_words = {"words": vocabulary, "word_vectors": vectors[len(passages) :].astype(np.float16)}
    return nest("dense", dense_parts(vectors[: len(passages)])) | of_words


def _texts(catalogue: Catalogue) -> Iterator[dict[str, str]]:
    def joined(table: pl.DataFrame, text: pl.Expr) -> dict[int, str]:
        return dict(table.group_by("api").agg(text.unique(maintain_order=True).str.join(" ")).iter_rows())

    said = pl.concat_str("path", pl.col("description").str.head(INPUT_DESCRIPTION), "choices", separator=" ")
    inputs = joined(
        catalogue.inputs.filter(pl.col("required") | (pl.col("depth") == 0), pl.col("noise") != "paging"), said
    )
    outputs = joined(catalogue.outputs.filter(pl.col("depth") < 3), pl.col("path").str.split(".").explode())
    for row, api in enumerate(catalogue.apis.iter_rows(named=True)):
        route = re.sub(r"\{[^}]*\}", " ", api["path"])
        yield {
            "name": " ".join([api["name"], route, api["title"], *api["tags"]]),
            "plain": f"{' '.join(words(api['name'] or api['method'] + route))}: {api['title']}".strip(": "),
            "description": _LINK_TARGET.sub(" ", api["description"][:MAX_DESCRIPTION]) or api["title"],
            "inputs": inputs.get(row, ""),
            "outputs": outputs.get(row, ""),
            "examples": api["examples"],
        }
