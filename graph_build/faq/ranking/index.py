"""Builds the search index of an FAQ corpus."""

import numpy as np
import polars as pl
from scipy import sparse

from graph_build.faq.sequence import WordSequence, dictionary_of
from graph_build.kind import Tables
from graph_build.search.lexical import Field, Postings
from graph_build.search.packing import nest, pack

ARTEFACT, VERSION = "search", 0


def build_index(tables: Tables, sequence: WordSequence) -> dict[str, bytes]:
    found = sequence.morphemes().filter(pl.col("tag").str.contains("^(N|V[VA]|XR|S[LNH])"))
    found = found.with_columns(pl.col("form").str.to_lowercase())
    forms = found["form"].unique().sort()
    cells = (found["reading"].to_numpy(), (found["form"].rank("dense") - 1).to_numpy())
    features = sparse.csr_array((np.ones(found.height), cells), (sequence.readings.height, len(forms)))
    fields = []
    for in_title, weight in ((True, 3), (False, 1)):
        words = sequence.words.filter(pl.col("in_title") == in_title, ~pl.col("boilerplate"))
        cells = (words["document"].to_numpy(), words["reading"].to_numpy())
        uses = sparse.csr_array((np.ones(words.height), cells), (tables["documents"].height, features.shape[0]))
        fields.append(Field(uses @ features, weight))
    parts = {"documents": tables["documents"], "forms": forms.to_frame(), "dictionary": dictionary_of(tables)}
    return {ARTEFACT: pack(VERSION, parts | nest("postings", Postings.build(fields).parts()))}
