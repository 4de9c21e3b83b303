"""Turn the analysed corpus into a graph."""

import numpy as np
import polars as pl

from graph_build.config import Collection
from graph_build.faq import weights
from graph_build.faq.categories import find_categories
from graph_build.faq.defects import find_defects
from graph_build.faq.layout import lay_out, node_table
from graph_build.faq.relations.edges import is_a, typed_relations
from graph_build.faq.relations.llm import model_relations
from graph_build.faq.relations.support import supported
from graph_build.faq.terms.entities import Entities, find_entities
from graph_build.faq.text.sequence import WordSequence
from graph_build.faq.topics import find_topics
from graph_build.graph import Graph
from graph_build.kind import Models, Tables
from graph_build.korean.rules import Reason

LABEL_LENGTH = 80
FINDING_ROWS = 200


def _passages(tables: Tables, bodies: list[str]) -> pl.DataFrame:
    """The chunks with their text, and their document's id and question."""
    chunks = tables["chunks"]
    # Python slices in constant time, where polars would count the characters of a long answer for every chunk.
    texts = [bodies[document][start:end] for document, start, end in chunks.select("document", "start", "end").rows()]
    owners = tables["documents"].select(document="id", question="title")[chunks["document"]]
    passages = chunks.with_columns(*owners, text=pl.Series(texts, dtype=pl.String))
    return passages.with_columns(key=pl.format("{}#{}", "document", "index"))


def _rejected_terms(sequence: WordSequence) -> pl.DataFrame:
    """The commonest words that splitting on spaces would have made entities, the reasons taking turns."""
    uses = np.bincount(
        sequence.words["reading"].filter(~sequence.words["boilerplate"]), minlength=sequence.readings.height
    )
    rows = sequence.readings.select(text="word", reason="rejection", count=uses).filter(pl.col("count") > 0)
    rows = rows.drop_nulls().top_k(50 * FINDING_ROWS, by=["count", "text", "reason"])
    rows = rows.filter(pl.col("text").str.contains("^[가-힣]{2,}$")).group_by("text", "reason").sum()
    rows = rows.sort(pl.col("text").str.len_chars() < 3, -pl.col("count"), "text", "reason")
    telling = pl.col("reason").is_in([Reason.PARTICLE.value, Reason.PREDICATE.value])
    turn = pl.int_range(1, pl.len() + 1).over("reason") * pl.when(telling).then(1).otherwise(5)
    return rows.sort(turn, "reason").head(FINDING_ROWS)


def weigh(found: Entities, tables: Tables, collection: Collection) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The entities with their `chunks` and `hub`, and the MENTIONS edges."""
    salient = weights.salience(found.mentions, tables["chunks"], found.table.height)
    entities = found.table.with_columns(chunks=np.bincount(salient["target"], minlength=found.table.height))
    return entities.with_columns(hub=weights.is_hub(tables["chunks"].height, collection.graph)), salient


def assemble(tables: Tables, sequence: WordSequence, collection: Collection, models: Models) -> Graph:
    documents = tables["documents"]
    found = find_entities(tables, sequence)
    entities, salient = weigh(found, tables, collection)
    associated = weights.association(found.mentions, entities["hub"].to_numpy(), collection.graph)
    topics, in_topic = find_topics(entities, associated)
    categories, in_category = find_categories(documents)
    findings = {
        "top_terms": entities.select("text", "chunks", "hub")
        .sort(-pl.col("chunks"), maintain_order=True)
        .head(FINDING_ROWS),
        "rejected_terms": _rejected_terms(sequence),
        "defects": find_defects(tables, sequence, found),
    }

    bodies = documents["text"].to_list()
    passages = _passages(tables, bodies)
    relations = supported(
        pl.concat([is_a(found), typed_relations(found)]), documents["title"].to_list(), bodies, sequence
    )
    del bodies
    if models.ask:
        proposed, findings["model_relations"] = model_relations(passages, found, models.ask)
        relations = pl.concat([relations, proposed]).unique(["kind", "source", "target"], keep="first")
    quoted = pl.struct("sentence", chunk="chunk:" + passages["key"].gather(relations["chunk"]))
    relations = relations.with_columns(properties=quoted.struct.json_encode())

    opening = pl.col("text").str.head(LABEL_LENGTH).str.replace_all(r"\s+", " ").str.strip_chars()
    records = documents.with_columns(key="id", question="title")
    nodes = {
        "Document": node_table(
            records, pl.coalesce(pl.col("title").replace("", None), opening), "id", "question", "category"
        ),
        "Chunk": node_table(passages, opening, "document", "question", "index", "start", "end", "text"),
        "Entity": node_table(entities, pl.col("text"), "chunks", "frequency", "type", "aliases"),
        "Category": node_table(categories, pl.col("text"), "documents"),
        "Topic": node_table(topics, pl.col("text"), "entities"),
    }
    edges = {
        "HAS_CHUNK": tables["chunks"].select(source="document", target=pl.int_range(pl.len()), weight=1.0),
        "MENTIONS": salient,
        "CO_OCCURS": associated,
        "IN_CATEGORY": in_category,
        "IN_TOPIC": in_topic,
        **{str(kind): part for (kind,), part in relations.group_by("kind")},
    }
    return Graph(*lay_out(nodes, edges), findings)
