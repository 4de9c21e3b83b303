"""The FAQ builder, as the pipeline sees it."""

from dataclasses import replace

from graph_build.config import Collection
from graph_build.faq.ranking.build import assemble_searchable
from graph_build.faq.ranking.ranker import FaqRanker
from graph_build.faq.schema import SCHEMA
from graph_build.faq.term_files import read_term_files
from graph_build.faq.text.analysis import analyse, version
from graph_build.faq.text.prepare import prepare
from graph_build.kind import Analyser, Corpus, Kind
from graph_build.sources.faq import read_faq


def read(collection: Collection) -> Corpus:
    extras = read_term_files(collection.terms)
    return replace(read_faq(collection), extras=extras)


KIND = Kind(SCHEMA, read, prepare, Analyser(version, analyse), assemble_searchable, FaqRanker)
