"""Operations and their parameters, numbered, pruned and classified."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from graph_build.apis import vocabulary as v
from graph_build.apis.vocabulary import Phrase, phrase
from graph_build.kind import Tables
from graph_build.search.identifiers import words

# The output that stands for a result as a whole, where a description does not say what is in it.
RESULT = ""
_CONNECTIVES = {"by", "for", "from", "of", "in", "with", "to", "on"}
_VERSION = re.compile(r"v\d+\w*|\d+|json")


class Subject(NamedTuple):
    """What an operation does, and to what. `nouns` are its path's fixed segments, or its name without the verb."""

    action: str
    nouns: list[Phrase]
    # Nouns from here on follow the path's last variable.
    free_from: int


@dataclass(frozen=True)
class Catalogue:
    """Parameters name their operation by its row in `apis`, and have a `row` of their own among their kind."""

    apis: pl.DataFrame
    inputs: pl.DataFrame
    outputs: pl.DataFrame
    subjects: list[Subject]
    # How many outputs were left out, by reason.
    pruned: pl.DataFrame

    @cached_property
    def names(self) -> list[Phrase]:
        """The words of each operation's path, or else its name, and of its tags."""
        named = self.apis.select("name", "path", "tags").iter_rows()
        return [phrase(f"{path or name} {' '.join(tags)}") for name, path, tags in named]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.apis["id"])}


def per_value(column: pl.Series, function: Callable[[Any], Any], dtype: Any) -> pl.Series:
    """Calls the function once for each distinct value."""
    values = column.unique()
    results = pl.Series([function(value) for value in values], dtype=dtype)
    return column.replace_strict(values, results, return_dtype=dtype) if len(values) else results


def make_catalogue(tables: Tables, stated: pl.DataFrame) -> Catalogue:
    """The parameters that `stated` pairs name are kept, or added, whatever the rules say."""
    apis, parameters = tables["records"], tables["parameters"]
    named = pl.concat(
        [
            stated.select(api="source_api", is_input=False, path="output_param"),
            stated.select(api="target_api", is_input=True, path="input_param"),
        ]
    ).unique()
    key = ["api", "is_input", "path"]
    reason = (
        pl.when(pl.col("type") == "boolean")
        .then(pl.lit("flag"))
        .when(pl.col("type").is_in(["object", "file"]))
        .then(pl.lit("not a primitive"))
        .otherwise(per_value(parameters["path"], v.noise, pl.String))
    )
    parameters = parameters.with_columns(noise=reason)
    dropped = parameters.filter(~pl.col("is_input"), pl.col("noise") != "").join(named, on=key, how="anti")
    kept = parameters.join(dropped, on=key, how="anti")
    silent = apis.select(api="id").join(kept.filter(~pl.col("is_input")), on="api", how="anti")
    added = pl.concat([named, silent.with_columns(is_input=False, path=pl.lit(RESULT))]).unique()
    every = (
        pl.concat([kept, added.join(kept, on=key, how="anti")], how="diagonal")
        .with_columns(pl.col(pl.String).fill_null(""), pl.col(pl.Boolean).fill_null(False))
        .join(apis.select(api="id", route="path").with_row_index("number"), on="api")
        .with_columns(api="number", depth=pl.col("path").str.count_matches(".", literal=True))
        .sort("api", "path")
    )
    inputs = every.filter("is_input")
    in_route = pl.col("route").str.contains(pl.format("{}{}{}", pl.lit("{"), "path", pl.lit("}")), literal=True)
    subjects = [_subject(*row) for row in apis.select("name", "method", "path").iter_rows()]
    makes = pl.Series([subject.action == "create" for subject in subjects], dtype=pl.Boolean)
    role = per_value(inputs["path"], _role, pl.String)
    inputs = inputs.with_columns(in_route=in_route, role=role).with_columns(
        role=pl.when(pl.col("choices") != "")
        .then(pl.lit("choice"))
        .when("in_route", pl.col("role").is_in(["label", "value"]), pl.col("type") != "time")
        .then(pl.lit("handle"))
        # The id of a thing that is being made is the caller's to choose.
        .when(pl.col("path") == "id", ~pl.col("in_route"), makes.gather(inputs["api"]))
        .then(pl.lit("value"))
        .otherwise("role")
    )
    inputs, outputs = (
        side.drop("number", "route", "is_input").with_row_index("row")
        for side in (inputs, every.filter(~pl.col("is_input")))
    )
    return Catalogue(apis, inputs, outputs, subjects, dropped.group_by(reason="noise").len("outputs").sort("reason"))


def alternatives(name: str) -> list[Phrase]:
    """`username_or_id` takes either."""
    return [found for part in " ".join(words(name)).split(" or ") if (found := phrase(part))]


def _role(path: str) -> str:
    """A handle comes from another call. A label may. Text and other values usually come from the user."""
    heads = {name[-1] for name in alternatives(path.rpartition(".")[2])}
    return (
        "handle" if heads & v.HANDLES else "text" if heads & v.FREE_TEXT else "label" if heads & v.LABELS else "value"
    )


def meaningful(stems: Iterable[str]) -> Phrase:
    return tuple(word for word in stems if word not in v.WRAPPERS and not _VERSION.fullmatch(word))


def _subject(name: str, method: str, path: str) -> Subject:
    named = next((v.ACTION_OF[word] for word in phrase(name) if word in v.ACTION_OF), "")
    if not method:
        parts = words(name)
        end = next((at for at, word in enumerate(parts) if at and word in _CONNECTIVES), len(parts))
        stems = list(phrase(" ".join(parts[:end])))
        if verb := next((word for word in stems if word in v.ACTION_OF), None):
            stems.remove(verb)
        return Subject(named, [noun] if (noun := meaningful(stems)) else [], 0)
    nouns: list[Phrase] = []
    free_from = 0
    for segment in path.split("/"):
        if "{" in segment:
            free_from = len(nouns)
        elif noun := meaningful(phrase(segment)):
            nouns.append(noun)
    action = v.ACTION_OF_METHOD.get(method, "")
    if method == "GET" and "search" in path.lower():
        action = "search"
    elif method == "POST" or (method == "GET" and named in ("list", "search")):
        action = named or action
    return Subject(action, nouns, free_from)
