"""Turn the analysed corpus into a graph."""

import polars as pl

from graph_build.config import Collection
from graph_build.faq import weights
from graph_build.faq.sequence import WordSequence, resolve, term_key
from graph_build.graph import EDGES, NODES, WEIGHT_DECIMALS, Graph
from graph_build.kind import Tables

LABEL_LENGTH = 80
FINDING_ROWS = 200


def _nodes(table: pl.DataFrame, kind: str, key: pl.Expr, label: pl.Expr, *properties: str | pl.Expr) -> pl.DataFrame:
    return table.select(
        id=f"{kind.lower()}:" + key,
        kind=pl.lit(kind),
        label=label,
        hub=pl.col("hub") if "hub" in table else pl.lit(False),
        properties=pl.struct(*properties).struct.json_encode(),
    )


def _rejected(sequence: WordSequence) -> pl.DataFrame:
    counts = sequence.words["reading"].value_counts()
    rows = sequence.readings[counts["reading"]].with_columns(counts["count"]).drop_nulls("rejection")
    rows = rows.filter(pl.col("word").str.contains("^[가-힣]{3,}$"))
    rows = rows.group_by(text="word", reason="rejection").agg(pl.col("count").sum())
    return rows.sort("count", "text", "reason", descending=[True, False, False]).head(FINDING_ROWS)


def assemble(tables: Tables, analysis: pl.DataFrame, collection: Collection) -> Graph:
    sequence = resolve(tables, analysis)
    documents, chunks = tables["documents"], tables["chunks"]
    terms = sequence.terms()
    terms = terms.with_columns(sequence.readings["word"].gather(terms["reading"]))
    terms = terms.select("reading", text=pl.col("word").str.slice("start", pl.col("end") - pl.col("start")))
    terms = terms.with_columns(key=pl.Series([term_key(text) for text in terms["text"]], dtype=pl.String))
    terms = terms.with_columns(entity=pl.col("key").rank("dense") - 1)
    mentions = sequence.words.join(terms, on="reading", maintain_order="left_right")
    entities = (
        (mentions.group_by("key", "text").len().sort("key", "len", "text", descending=[False, True, False]))
        .group_by("key", maintain_order=True)
        .agg(pl.col("text").first(), frequency=pl.col("len").sum())
    )
    mentions = mentions.with_columns(entity=pl.col("key").rank("dense") - 1)
    salient = weights.salience(mentions, chunks, entities.height)
    entities = entities.with_columns(chunks=salient["target"].value_counts().sort("target")["count"])
    entities = entities.with_columns(hub=weights.is_hub(chunks.height, collection.graph))
    associated = weights.association(mentions, entities["hub"].to_numpy(), collection.graph)

    owners = documents[chunks["document"]]
    passages = chunks.with_columns(document=owners["id"], question=owners["title"], text=owners["text"])
    passages = passages.with_columns(pl.col("text").str.slice("start", pl.col("end") - pl.col("start")))
    opening = pl.col("text").str.head(LABEL_LENGTH).str.replace_all(r"\s+", " ").str.strip_chars()
    label = pl.when(pl.col("title") != "").then("title").otherwise(opening)
    nodes = pl.concat(
        [
            _nodes(documents, "Document", pl.col("id"), label, "id", pl.col("title").alias("question"), "category"),
            _nodes(
                passages,
                "Chunk",
                pl.format("{}#{}", "document", "index"),
                opening,
                "document",
                "question",
                "index",
                "start",
                "end",
                "text",
            ),
            _nodes(entities, "Entity", pl.col("key"), pl.col("text"), "chunks", "frequency"),
        ]
    )
    order = nodes["id"].arg_sort()
    row = order.arg_sort()
    chunk, entity = documents.height, documents.height + chunks.height
    owned = chunks.select(source="document", target=pl.int_range(pl.len()), weight=1.0)
    parts = [
        ("HAS_CHUNK", owned, 0, chunk),
        ("MENTIONS", salient, chunk, entity),
        ("CO_OCCURS", associated, entity, entity),
    ]
    edges = pl.concat(
        part.select(
            source=row.gather(part["source"] + source),
            target=row.gather(part["target"] + target),
            kind=pl.lit(kind),
            weight=pl.col("weight").round(WEIGHT_DECIMALS).clip(10**-WEIGHT_DECIMALS, 1),
            properties=None,
        ).cast(EDGES)
        for kind, part, source, target in parts
    )
    top = entities.sort("chunks", "key", descending=[True, False]).select("text", "chunks", "hub").head(FINDING_ROWS)
    findings = {"top_terms": top, "rejected_terms": _rejected(sequence)}
    return Graph(nodes[order].cast(NODES), edges.sort("source", "target", "kind"), findings)
