"""Reads a collection's descriptions, and ties what people have added to the operations that it is about."""

from dataclasses import replace

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import Corpus, Tables
from graph_build.sources.apis import knowledge
from graph_build.sources.apis.catalogue import read_catalogue
from graph_build.sources.files import SourceFile

_ENDS = ("source_api", "target_api")


def read(collection: Collection) -> Corpus:
    corpus, files = read_catalogue(collection.sources).corpus(), collection.api
    ids = _ids_by_name(corpus.records)
    unknown: set[str] = set()

    def check(location: str, names: pl.Series) -> None:
        # One stale name is a warning of the audit. A file of nothing else is the wrong file.
        strange = set(names.drop_nulls()) - ids.keys()
        if strange and len(strange) == names.drop_nulls().n_unique():
            raise InputError(
                f"{SourceFile(location).place}: it names no operation of this collection, only others such as "
                f'"{min(strange)}". Use the ids that a search shows.'
            )
        unknown.update(strange)

    def known(location: str, table: pl.DataFrame) -> pl.DataFrame:
        check(location, pl.concat(table[end] for end in _ENDS))
        return table.with_columns(pl.col(_ENDS).replace_strict(ids, default=None, return_dtype=pl.String)).drop_nulls()

    stated, verdicts, sequences = corpus.extras["stated"], knowledge.VERDICTS.to_frame(), knowledge.SEQUENCES.to_frame()
    if files.dependencies:
        stated = pl.concat([stated, known(files.dependencies, knowledge.read_dependencies(files.dependencies))])
    if files.verdicts:
        verdicts = known(files.verdicts, knowledge.read_verdicts(files.verdicts))
    if files.sequences:
        sequences = knowledge.read_sequences(files.sequences)
        check(files.sequences, sequences["used"].explode())
        sequences = sequences.with_columns(pl.col("used").list.eval(pl.element().replace(ids)))
    added = {
        # The order of one operation's dependencies is their priority. No other order matters.
        "stated": stated.unique(maintain_order=True).sort("target_api", maintain_order=True),
        "verdicts": verdicts.sort(pl.all()),
        "sequences": sequences,
        "unknown": pl.DataFrame({"name": sorted(unknown)}, {"name": pl.String}),
    }
    return replace(corpus, extras={**corpus.extras, **added})


def _ids_by_name(records: pl.DataFrame) -> dict[str, str]:
    """An operation may be named by its id, or by an operationId that no other has."""
    named = records.filter(pl.col("name").is_unique(), pl.col("name") != "")
    return dict(named.select("name", "id").iter_rows()) | {name: name for name in records["id"]}


def prepare(corpus: Corpus, _: Collection) -> Tables:
    tables = {"records": corpus.records, **corpus.extras}
    if (feedback := tables.pop("feedback", None)) is not None:
        columns = knowledge.SEQUENCES
        tables["sequences"] = pl.concat([tables["sequences"], feedback.select(columns.names()).cast(columns)])
    return tables
