"""The skills builder, as the pipeline sees it."""

from graph_build.config import Collection
from graph_build.kind import NO_ANALYSIS, Corpus, Kind, Tables
from graph_build.skills.assemble import assemble
from graph_build.skills.ranker import SkillRanker
from graph_build.skills.schema import SCHEMA
from graph_build.sources.skills import read_skills


def prepare(corpus: Corpus, _: Collection) -> Tables:
    return {"records": corpus.records, **corpus.extras}


KIND = Kind(SCHEMA, read_skills, prepare, NO_ANALYSIS, assemble, SkillRanker)
