"""The API builder, as the pipeline sees it."""

import polars as pl

from graph_build.apis.assemble import assemble
from graph_build.apis.prepare import prepare, read
from graph_build.apis.ranker import ApiRanker
from graph_build.apis.schema import SCHEMA
from graph_build.kind import Analyser, Kind

# Every decision depends on the other operations, and the models' answers have a cache of their own.
_NOTHING_TO_CACHE = Analyser(lambda _: "api", lambda *_: pl.DataFrame(schema={"id": pl.String}))

KIND = Kind(SCHEMA, read, prepare, _NOTHING_TO_CACHE, assemble, ApiRanker)
