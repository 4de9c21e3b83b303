"""The FAQ builder, as the pipeline sees it."""

from graph_build.faq.analysis import analyse, version
from graph_build.faq.assemble import assemble
from graph_build.faq.prepare import prepare
from graph_build.faq.schema import SCHEMA
from graph_build.kind import Analyser, Kind
from graph_build.sources.faq import read_faq

KIND = Kind(SCHEMA, read_faq, prepare, Analyser(version, analyse), assemble)
