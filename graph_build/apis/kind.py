"""The API builder, as the pipeline sees it."""

from graph_build.apis.assemble import assemble
from graph_build.apis.prepare import prepare, read
from graph_build.apis.ranker import ApiRanker
from graph_build.apis.schema import SCHEMA
from graph_build.kind import NO_ANALYSIS, Kind

KIND = Kind(SCHEMA, read, prepare, NO_ANALYSIS, assemble, ApiRanker)
