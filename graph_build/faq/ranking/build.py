"""Adds to an FAQ graph what search needs."""

from dataclasses import replace

import polars as pl

from graph_build.config import Collection
from graph_build.faq.assemble import assemble
from graph_build.faq.ranking.index import build_index
from graph_build.faq.sequence import resolve
from graph_build.graph import Graph
from graph_build.kind import Models, Tables


def assemble_searchable(tables: Tables, analysis: pl.DataFrame, collection: Collection, models: Models) -> Graph:
    graph = assemble(tables, analysis, collection, models)
    return replace(graph, artefacts=build_index(tables, resolve(tables, analysis)))
