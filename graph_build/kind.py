"""What the pipeline asks of a builder. Only `read` touches files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt
import polars as pl

from graph_build.config import Collection
from graph_build.graph import Graph, Schema
from graph_build.search.results import Ranker

REJECTS = pl.Schema({"place": pl.String, "reason": pl.String, "excerpt": pl.String})
# The reason for a row that equals another in every column that is read. Nothing is lost with such a row.
REPEAT = "it repeats another row"
EMPTY_ANSWER = "the answer is empty"

Tables = Mapping[str, pl.DataFrame]
Progress = Callable[[int, int], None]  # steps done, steps in all
Embed = Callable[[Sequence[str]], npt.NDArray[np.float32]]


@dataclass(frozen=True)
class Corpus:
    """Everything that a build reads. With the settings and the code, it decides the graph.

    `records` is sorted by its unique `id` column and holds no path or row position, so that moving a file or
    reordering its rows changes nothing.
    """

    records: pl.DataFrame
    rejects: pl.DataFrame = field(default_factory=REJECTS.to_frame)
    # The contents of the other files that the collection names, such as its dictionary.
    extras: Tables = field(default_factory=dict)


@dataclass(frozen=True)
class Shard:
    index: int = 0
    count: int = 1


@dataclass(frozen=True)
class Analyser:
    """The costly, cacheable part of a build.

    `run(tables, known, shard, progress)` returns this shard's rows of the analysis. A row depends on its own
    content alone, so rows of `known`, an earlier build's whole analysis, are reused, and rows that the corpus no
    longer needs are left out. `version(tables)` changes whenever earlier rows stop being valid.
    """

    version: Callable[[Tables], str]
    run: Callable[[Tables, pl.DataFrame | None, Shard, Progress], pl.DataFrame]


# For a builder whose every decision depends on the whole corpus. The models' answers have a cache of their own.
NO_ANALYSIS = Analyser(lambda _: "none", lambda *_: pl.DataFrame(schema={"id": pl.String}))


@dataclass(frozen=True)
class Models:
    """The optional models of a collection. During a build their answers are cached by content.

    The embedders return one unit-length row for each text, and raise a GraphBuildError if the model fails.
    `ask(instructions, text)` returns an LLM's reply, or None if it failed.
    """

    embed_passages: Embed | None = None
    embed_queries: Embed | None = None
    ask: Callable[[str, str], str | None] | None = None


@dataclass(frozen=True)
class Kind:
    """A builder. `prepare` returns all that `analyser` and `assemble` need, since they may run on other machines."""

    schema: Schema
    read: Callable[[Collection], Corpus]
    prepare: Callable[[Corpus, Collection], Tables]
    analyser: Analyser
    assemble: Callable[[Tables, pl.DataFrame, Collection, Models], Graph]
    # From a graph's artefacts. Of the collection, only the name, the models and `search` are filled in.
    open_ranker: Callable[[Mapping[str, bytes], Collection, Models], Ranker]
