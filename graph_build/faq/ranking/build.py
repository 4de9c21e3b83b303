"""Adds to an FAQ graph what search needs: the references between documents, and a calibrated index."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.config import Collection
from graph_build.faq.assemble import assemble
from graph_build.faq.ranking import references
from graph_build.faq.ranking.calibration import calibrate, probe_trials
from graph_build.faq.ranking.citations import link_table
from graph_build.faq.ranking.entities import EntityGraph
from graph_build.faq.ranking.index import Index, Weights
from graph_build.faq.ranking.lexicon import Lexicon, spread
from graph_build.faq.ranking.passages import Passages
from graph_build.faq.term_files import term_file
from graph_build.faq.text.sequence import WordSequence, dictionary_of, resolve
from graph_build.graph import EDGES, WEIGHT_DECIMALS, Graph
from graph_build.kind import Models, Tables
from graph_build.search.dense import dense_parts
from graph_build.search.golden import GOLDEN_TABLE, resolve_golden
from graph_build.threads import aside

# This many characters of a document that has no title say what type of question it answers.
OPENING = 80
# A smaller build would gain a fraction of a second, and take the core on which a server is answering.
WORDS_FOR_TWO_CORES = 1_000_000


class _Text(NamedTuple):
    """The part of the index that owes nothing to the entities."""

    words: pl.DataFrame
    features: sparse.csr_array
    passages: Passages
    links: pl.DataFrame
    references: pl.DataFrame


def assemble_searchable(tables: Tables, analysis: pl.DataFrame, collection: Collection, models: Models) -> Graph:
    sequence = resolve(tables, analysis)
    # Both spend their time in polars, numpy and scipy, outside the interpreter's lock.
    job = partial(_index_text, tables, sequence)
    with aside(job) if sequence.words.height >= WORDS_FOR_TWO_CORES else nullcontext(job) as text:
        graph = assemble(tables, sequence, collection, models)
    return _make_searchable(graph, text(), tables, sequence, models)


def _index_text(tables: Tables, sequence: WordSequence) -> _Text:
    documents, owners = tables["documents"], tables["chunks"]["document"].to_numpy().astype(np.intp)
    laws = references.find_articles(documents)
    citations, named = references.find_citations(documents["text"], laws), references.find_named_questions(documents)
    words = _indexed_words(sequence.words, named.filter("alone"))
    lexicon, features = Lexicon.build(sequence)
    headings = documents["title"].zip_with(documents["title"] != "", documents["text"].str.head(OPENING))
    return _Text(
        words,
        features,
        Passages.build(lexicon, features, words, owners, headings),
        link_table(citations, laws),
        references.weigh_references(pl.concat([citations, named.select(citations.columns)])),
    )


def _make_searchable(graph: Graph, text: _Text, tables: Tables, sequence: WordSequence, models: Models) -> Graph:
    documents, chunks = tables["documents"], tables["chunks"]
    owners = documents["id"].gather(chunks["document"])
    synonyms = term_file(tables, "synonyms").group_by("same_as", maintain_order=True).agg("term")
    index = Index(
        documents=documents.select("id", "title", "text"),
        chunks=chunks.select("start", "end"),
        passages=text.passages,
        graph=EntityGraph.build(graph, _node_rows(graph, "chunk:" + owners + "#" + chunks["index"].cast(pl.String))),
        links=text.links,
        dense=dense_parts(models.embed_passages(_texts_to_embed(tables))) if models.embed_passages else {},
        dictionary=dictionary_of(tables),
        synonyms=synonyms["term"].to_list(),
        weights=Weights(),
    )
    golden = resolve_golden(tables[GOLDEN_TABLE], index.documents) if GOLDEN_TABLE in tables else []
    probes = partial(probe_trials, index, sequence, text.words, text.features, models)
    weights, finding = calibrate(index, golden, probes, models)
    return replace(
        graph,
        edges=_with_references(graph, text.references, _node_rows(graph, "document:" + documents["id"])),
        findings={**graph.findings, "search_weights": finding},
        artefacts=replace(index, weights=weights).artefacts(),
    )


def _indexed_words(words: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Without boilerplate, and without links to other FAQs, which would match those FAQs' questions."""
    left_out = words["boilerplate"].to_numpy().copy()
    if links.height:

        def place(document: str, in_body: pl.Expr, offset: str) -> pl.Expr:
            return (pl.col(document).cast(pl.Int64) * 2 + in_body) * 2**32 + pl.col(offset)

        places = words.select(place("document", ~pl.col("in_title"), "start")).to_series().to_numpy()
        first, end = (
            places.searchsorted(links.select(place("source", pl.lit(1), at)).to_series()) for at in ("start", "end")
        )
        left_out[spread(first, end - first)] = True
    return words.select("document", "chunk", "in_title", "sentence", "gap", "reading").filter(~left_out)


def _texts_to_embed(tables: Tables) -> list[str]:
    documents = tables["documents"].select("title", "text").rows()
    spans = tables["chunks"].select("document", "start", "end").iter_rows()
    return [f"{documents[row][0]}\n{documents[row][1][start:end]}".strip() for row, start, end in spans]


def _node_rows(graph: Graph, ids: pl.Series) -> NDArray[np.uint32]:
    return graph.nodes["id"].search_sorted(ids).to_numpy()


def _with_references(graph: Graph, links: pl.DataFrame, nodes: NDArray[np.uint32]) -> pl.DataFrame:
    if links.is_empty():
        return graph.edges
    edges = links.select(
        source=nodes[links["source"].to_numpy()],
        target=nodes[links["target"].to_numpy()],
        kind=pl.lit("REFERS_TO"),
        weight=pl.col("weight").round(WEIGHT_DECIMALS),
        properties=None,
    )
    # No other kind of edge joins two documents, so the ends alone give the order.
    ends = pl.col("source").cast(pl.UInt64) * 2**32 + pl.col("target")
    return pl.concat([graph.edges, edges.cast(EDGES)]).sort(ends, maintain_order=True)
