"""From pairs of parameters to what an operation needs first. A need is met by any one of its providers."""

import re

import numpy as np
import polars as pl

from graph_build.apis.catalogue import Catalogue
from graph_build.apis.linking import WEAK, WEIGHT_OF
from graph_build.apis.usage import Usage

# How likely it is that an input's value has to come from another call, by its role: if required, and if optional.
URGENCY = {"handle": (1.0, 0.35), "label": (0.4, 0.05), "value": (0.3, 0.03), "text": (0.2, 0.03), "choice": (0.1, 0.0)}
DIRECT, INDIRECT = 1.0, 0.8
# From here on a need is an edge, and its provider a prerequisite.
NEEDED = 0.5
# Looking a thing up is the usual way to its id; making one is the rarer.
PREFERENCE = {"search": 1.0, "list": 0.9, "read": 0.7, "create": 0.5, "update": 0.1}
OTHER_PREFERENCE = 0.5
# A provider is this much less attractive for each identifier that it needs and the operation does not have.
DETOUR = 0.3
_CALL_FIRST = re.compile(r"(?i)\b(?:first|before|after|requires?|obtained|returned by|from)\b|먼저|후에")
_CONTRAST = re.compile(r"(?i)\b(?:instead|rather|not|never|prefer)\b|대신")
_TOOL_NAME = re.compile(r"\w+(?:[-.]\w+)*", re.ASCII)

NEEDS = pl.Schema(
    {"target": pl.UInt32, "need": pl.String, "source": pl.UInt32, "urgency": pl.Float64, "weight": pl.Float64,
     "appeal": pl.Float64, "evidence": pl.String}
)  # fmt: skip


def find_needs(catalogue: Catalogue, feeds: pl.DataFrame, stated: pl.DataFrame, usage: Usage) -> pl.DataFrame:
    """A row for each need and provider, the most appealing provider first. `need` is the input's name, if it has one."""
    rows = catalogue.rows
    declared = stated.filter(pl.col("source_api") != pl.col("target_api"), origin="declared").select(
        target=pl.col("target_api").replace_strict(rows, return_dtype=pl.UInt32),
        source=pl.col("source_api").replace_strict(rows, return_dtype=pl.UInt32),
        urgency=pl.when("direct").then(DIRECT).otherwise(INDIRECT),
        weight=WEIGHT_OF["strong"],
        evidence=pl.lit("a declared dependency"),
        basis=pl.lit("declared"),
        input_param="input_param",
    )
    refused = feeds.filter(strength="none", basis="verdict")
    refused = refused.select("source", "target", input_param=catalogue.inputs["path"].gather(refused["input"]))
    declared = declared.join(refused, on=refused.columns, how="anti")
    inferred = _from_inputs(catalogue, feeds.filter(pl.col("strength") != "none"))
    # Whoever declares an operation's dependencies is taken to have listed the ones that matter.
    is_covered = pl.col("target").is_in(declared["target"].implode())
    inferred = inferred.join(declared, left_on=["target", "need"], right_on=["target", "input_param"], how="anti")
    inferred = inferred.with_columns(urgency=pl.when(is_covered).then(pl.col("urgency") * DETOUR).otherwise("urgency"))
    single = usage.reweigh(pl.concat([declared.drop("input_param"), _from_prose(catalogue)]))
    habits = usage.share("target").filter(pl.col("weight") >= NEEDED, pl.col("worked") > 1)
    habits = habits.join(
        pl.concat(
            [
                inferred.filter(pl.col("urgency") >= NEEDED).select("source", "target"),
                refused.select("source", "target"),
            ]
        ),
        on=["source", "target"],
        how="anti",
    )
    habits = habits.with_columns(
        urgency="weight",
        evidence=pl.format("called first in {} sequences that worked", pl.col("worked").cast(pl.Int64)),
    )
    single = (
        pl.concat([single.with_columns(urgency=pl.col("urgency") * pl.col("weight")), habits], how="diagonal")
        .sort("urgency", "evidence")
        .unique(["source", "target"], keep="last")
        .with_columns(need=pl.format("#{}", "source"), appeal=1.0)
    )
    needs = pl.concat([inferred.select(NEEDS.names()), single.select(NEEDS.names())]).filter(pl.col("urgency") > 0)
    return needs.sort("target", "need", -pl.col("appeal").round(6), "source")


def _from_inputs(catalogue: Catalogue, feeds: pl.DataFrame) -> pl.DataFrame:
    inputs = catalogue.inputs
    handles = inputs.filter("required", role="handle").select("api", "path")
    pairs = feeds.select("source", "target").unique()
    detours = (
        pairs.join(handles, left_on="source", right_on="api")
        .join(handles.with_columns(shared=True), left_on=["target", "path"], right_on=["api", "path"], how="left")
        .group_by("source", "target")
        .agg(detours=pl.col("shared").is_null().sum())
    )
    feeds = feeds.join(inputs.select("role", "required", input="row", need="path"), on="input")
    feeds = feeds.join(detours, on=["source", "target"], how="left")
    preference = np.array([PREFERENCE.get(subject.action, OTHER_PREFERENCE) for subject in catalogue.subjects])
    required, optional = ({role: pair[at] for role, pair in URGENCY.items()} for at in (0, 1))
    urgency = (
        pl.when("required")
        .then(pl.col("role").replace_strict(required, return_dtype=pl.Float64))
        .otherwise(pl.col("role").replace_strict(optional, return_dtype=pl.Float64))
    )
    weight = pl.col("weight")
    odds = weight / (1.05 - weight)
    appeal = odds * pl.Series(preference[feeds["source"].to_numpy()]) * DETOUR ** pl.col("detours").fill_null(0)
    return (
        feeds.with_columns(
            appeal=appeal * (1 + pl.col("worked")),
            urgency=urgency * (weight.max().over("input") / (1.5 * WEAK)).clip(0, 1),
        )
        .sort("appeal", "output")
        .unique(["source", "input"], keep="last")
    )


def _from_prose(catalogue: Catalogue) -> pl.DataFrame:
    """Sentences such as "Call open_session first"."""
    apis = catalogue.apis.select("service", "name", "description").rows()
    named = {
        (service, name): row
        for row, (service, name, _) in enumerate(apis)
        if not (name.isalpha() and name[1:].islower())
    }
    found = [
        (target, source, INDIRECT, 0.8, "its description says to call that first", "features")
        for target, (service, _, description) in enumerate(apis)
        for sentence in re.split(r"(?<=[.!?])\s|\n", description)
        if _CALL_FIRST.search(sentence) and not _CONTRAST.search(sentence)
        for word in _TOOL_NAME.finditer(sentence)
        if (source := named.get((service, word[0]), target)) != target
        # "Use this before calling merge" says the opposite.
        and not re.search(
            r"(?i)\b(?:before|then)\b(?:\W+\w+){0,2}\W*$", sentence[max(word.start() - 40, 0) : word.start()]
        )
    ]
    schema = {
        name: NEEDS.get(name, pl.String) for name in ("target", "source", "urgency", "weight", "evidence", "basis")
    }
    return pl.DataFrame(found, schema, orient="row")


def requirements(needs: pl.DataFrame) -> pl.DataFrame:
    """The REQUIRES edges: for each pressing need, its most appealing provider."""
    first = needs.filter(pl.col("urgency") >= NEEDED).unique(["target", "need"], keep="first", maintain_order=True)
    return first.group_by("target", "source", maintain_order=True).agg(
        weight=pl.min_horizontal("weight", "urgency").max(),
        inputs=pl.col("need").filter(~pl.col("need").str.starts_with("#")),
        evidence=pl.col("evidence").first(),
    )
