"""The first two steps of the cascade: rules, then similarity. No step looks at every pair."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graph_build.apis import keys
from graph_build.apis.catalogue import Catalogue
from graph_build.apis.vocabulary import ACTION_OF
from graph_build.kind import Embed
from graph_build.search.dense import Vectors
from graph_build.search.identifiers import words

# The outputs that one key of one input is compared with, among the operations that share a rare word
# with its own, in its service, and in the whole collection.
PER_SCOPE = {"topic": 8, "service": 24, "all": 6}
TOPICS = 3
MIN_COSINE = 0.5
NEIGHBOURS = 5
# Up to this many comparisons, making them all is quicker than building an index.
MAX_EXACT = 20_000_000


@dataclass(frozen=True)
class Candidates:
    """`pairs` has an `output` and an `input` row, their APIs as `source` and `target`, and how alike they are."""

    pairs: pl.DataFrame
    # Pairs of different operations in all, and those that the rules allow.
    possible: int
    allowed: int


def find_candidates(catalogue: Catalogue, embed: Embed | None) -> Candidates:
    inputs, outputs = _eligible(catalogue)
    wanted, things = keys.wanted(catalogue, inputs)
    wanted = wanted.join(inputs.select("row", "api", "required", "service", "topic"), on="row")
    offered = keys.offered(catalogue, things, set(wanted["key"]))
    offered = offered.join(outputs.select("row", "api", "many", "depth", "service", "topic"), on="row")
    offered, echoes = _split_echoes(offered, wanted)
    lexical = pl.concat(_matches(wanted, offered, scope) for scope in PER_SCOPE)
    near_top = outputs.filter(pl.col("depth") < 2).join(echoes, on="row", how="anti", maintain_order="left")
    pairs = (
        pl.concat([lexical, _neighbours(inputs.filter("required"), near_top, embed)], how="diagonal")
        .group_by("output", "input")
        .max()
        .with_columns(pl.col(pl.Float64).fill_null(0), pl.col("circular", "primary").fill_null(False))
        .join(outputs.select(output="row", source="api", output_type="type"), on="output")
        .join(inputs.select(input="row", target="api", input_type="type"), on="input")
        .filter(pl.col("source") != pl.col("target"), _COMPATIBLE)
        .sort("input", "output")
    )
    return Candidates(
        pairs, _count(catalogue.outputs, catalogue.inputs, pl.lit(True)), _count(outputs, inputs, _COMPATIBLE)
    )


# Ids are numbers in one place and strings in the next, so only times are kept apart from numbers.
_COMPATIBLE = ~pl.concat_str("output_type", "input_type").is_in(["timenumber", "numbertime"])


def _eligible(catalogue: Catalogue) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Choices, flags and paging are the caller's to decide, and what was deleted feeds nothing."""
    subjects = catalogue.subjects
    scopes = catalogue.apis.with_row_index("api").select(
        "api",
        "service",
        topic=pl.Series(_topics(catalogue), dtype=pl.List(pl.String)),
        deletes=pl.Series([subject.action == "delete" for subject in subjects], dtype=pl.Boolean),
    )
    is_detail = (pl.col("depth") > 0) & ~pl.col("required") & ((pl.col("role") != "handle") | (pl.col("depth") > 1))
    inputs = catalogue.inputs.filter(pl.col("noise") == "", pl.col("role") != "choice", ~is_detail)
    outputs = catalogue.outputs.join(scopes, on="api", maintain_order="left").filter(~pl.col("deletes"), noise="")
    return inputs.join(scopes, on="api", maintain_order="left"), outputs


def _topics(catalogue: Catalogue) -> list[list[str]]:
    """The rarest words of each operation's name that another has too, such as a vendor's."""
    holders = Counter(word for name in catalogue.names for word in set(name))
    shared = ({word for word in name if holders[word] > 1 and word not in ACTION_OF} for name in catalogue.names)
    return [sorted(own, key=lambda word: (holders[word], word))[:TOPICS] for own in shared]


def _count(outputs: pl.DataFrame, inputs: pl.DataFrame, rule: pl.Expr) -> int:
    def pairs(*within: str) -> int:
        given = outputs.group_by(*within, output_type="type").len()
        taken = inputs.group_by(*within, input_type="type").len()
        both = given.join(taken, on=within) if within else given.join(taken, how="cross")
        return int(both.filter(rule).select((pl.col("len").cast(pl.Int64) * pl.col("len_right")).sum()).item())

    return pairs() - pairs("api")


def _split_echoes(offered: pl.DataFrame, wanted: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """An operation that hands back the id that it was given is no source of it. One that lists others is a poor one."""
    needed = (
        wanted.filter("required", "named", pl.col("fit") > keys.SHORTENED).select("api", "key", circular=True).unique()
    )
    marked = offered.join(needed, on=["api", "key"], how="left").with_columns(pl.col("circular").fill_null(False))
    is_echo = pl.col("circular") & (pl.col("own") | ~pl.col("many"))
    return marked.filter(~is_echo.any().over("row")), marked.filter(is_echo)


def _matches(wanted: pl.DataFrame, offered: pl.DataFrame, scope: str) -> pl.DataFrame:
    on = {"topic": ["key", "service", "topic"], "service": ["key", "service"], "all": ["key"]}[scope]
    if scope == "topic":
        wanted, offered = wanted.explode("topic"), offered.explode("topic")
    elif scope == "all":  # another service is asked only for what an input's own lacks
        wanted = wanted.filter("named").join(offered, on=["key", "service"], how="anti")
    best = (
        offered.sort("circular", -pl.col("fit"), "depth", "own", "row")
        .unique([*on, "api"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over(on) < PER_SCOPE[scope])
    )
    fit = pl.col("fit") * pl.col("fit_right")
    return wanted.join(best, on=on).select(
        "circular",
        primary=pl.col("named") & ~pl.col("own"),
        output="row_right",
        input="row",
        name=fit * pl.col("named"),
        described=fit * ~pl.col("named"),
    )


def _neighbours(inputs: pl.DataFrame, outputs: pl.DataFrame, embed: Embed | None) -> pl.DataFrame:
    """For each input, the outputs of its service that read most like it."""
    found = [pl.DataFrame(schema={"output": pl.UInt32, "input": pl.UInt32, "cosine": pl.Float64})]
    if not embed:
        return found[0]
    givers = _by_text(outputs.filter(pl.col("path") != "")).partition_by("service", as_dict=True)
    for service, takers in _by_text(inputs).partition_by("service", as_dict=True).items():
        if (given := givers.get(service)) is not None:
            rows, cosines = _nearest(embed(given["text"].to_list()), embed(takers["text"].to_list()))
            taker, place = np.nonzero(cosines >= MIN_COSINE)
            columns = {
                "output": given["row"].list.head(NEIGHBOURS).gather(rows[taker, place]),
                "input": takers["row"].gather(taker),
                "cosine": cosines[taker, place].astype(np.float64).round(3),
            }
            found.append(pl.DataFrame(columns).explode("output").explode("input").drop_nulls())
    return pl.concat(found)


def _by_text(parameters: pl.DataFrame) -> pl.DataFrame:
    texts = [
        f"{' '.join(words(path))}: {said}".strip(": ")
        for path, said in parameters.select("path", "description").iter_rows()
    ]
    return (
        parameters.with_columns(text=pl.Series(texts, dtype=pl.String))
        .group_by("service", "text", maintain_order=True)
        .agg("row")
    )


def _nearest(vectors: Vectors, questions: Vectors) -> tuple[NDArray[np.intp], Vectors]:
    count = min(NEIGHBOURS, len(vectors))
    if len(vectors) * len(questions) <= MAX_EXACT:
        rows = np.argpartition(questions @ vectors.T, -count)[:, -count:]
    else:
        from usearch.index import Index

        index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
        index.add(np.arange(len(vectors)), vectors, threads=1)  # threads would make builds differ
        rows = index.search(questions, count, threads=1).keys.astype(np.intp).reshape(len(questions), -1)
    return rows, np.einsum("qd,qnd->qn", questions, vectors[rows])
