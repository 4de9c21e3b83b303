"""From pairs of parameters to what an operation needs first. A need is met by any one of its providers."""

import re

import polars as pl

from graph_build.apis.catalogue import RESULT, Catalogue, per_value
from graph_build.apis.linking import STRONG
from graph_build.apis.usage import Usage
from graph_build.apis.vocabulary import HANDLES, phrase

# How likely it is that an input's value has to come from another call, by its role.
IF_REQUIRED = {"handle": 1.0, "label": 0.4, "value": 0.3, "text": 0.2, "choice": 0.1}
IF_OPTIONAL = {"handle": 0.35, "label": 0.05, "value": 0.03, "text": 0.03, "choice": 0.0}
DIRECT, INDIRECT, MENTIONED = 1.0, 0.8, 0.7
# From here on a need is an edge, and its provider a prerequisite.
NEEDED = 0.5
# Looking a thing up is the usual way to its id; making one is the rarer.
PREFERENCE = {"search": 1.0, "list": 0.9, "read": 0.7, "create": 0.5, "update": 0.1}
OTHER_PREFERENCE = 0.5
# A provider is this much less attractive for each identifier that it needs and the operation does not have.
DETOUR = 0.4
# A partner's id comes from the list of partners, rather than from a list of transfers that names their partners.
HOME = 3.0
# Begins the name of a need that is for an operation as a whole, and not for an input.
UNNAMED = "\n"

_CALL_FIRST = re.compile(r"(?i)\b(?:first|before|after|requires?|obtained|returned by)\b|먼저")
_CONTRAST = re.compile(r"(?i)\b(?:instead|rather|not|never|prefer)\b|대신")
# "Use this before calling merge" says the opposite.
_CALL_LATER = re.compile(r"(?i)\b(?:before|then)\b(?:\W+\w+){0,2}\W*$")
_TOOL_NAME = re.compile(r"\w+(?:[-.]\w+)*", re.ASCII)
_ENDS = ["source", "target"]
_COLUMNS = ("target", "need", "source", "urgency", "weight", "appeal", "evidence", "position")


def find_needs(catalogue: Catalogue, pairs: pl.DataFrame, stated: pl.DataFrame, usage: Usage) -> pl.DataFrame:
    """A row for each need and provider: declared needs first, as they were listed, and the best provider first."""
    refused = pairs.filter(strength="none", basis="verdict").select(*_ENDS, "input_param")
    declared = _declared(catalogue, stated).join(refused, on=refused.columns, how="anti")
    inferred = _from_inputs(catalogue, pairs.filter(pl.col("strength") != "none")).join(
        declared, on=["target", "input_param"], how="anti"
    )
    explained = pl.concat([inferred.filter(pl.col("urgency") >= NEEDED).select(_ENDS), refused.select(_ENDS)])
    said = usage.reweigh(pl.concat([declared, _from_prose(catalogue)], how="diagonal"))
    habits = usage.habits().filter(pl.col("weight") >= NEEDED).join(explained, on=_ENDS, how="anti")
    whole = (
        pl.concat([said, habits], how="diagonal")
        .with_columns(pl.col("position").min().over(_ENDS))
        .sort("weight", "evidence")
        .unique(_ENDS, keep="last")
        .with_columns(need=UNNAMED + pl.col("source").cast(pl.String), urgency="weight", appeal=1.0)
    )
    needs = pl.concat([inferred, whole], how="diagonal").select(_COLUMNS).filter(pl.col("urgency") > 0)
    return needs.sort("target", "position", "need", -pl.col("appeal").round(6), "source", nulls_last=True)


def _declared(catalogue: Catalogue, stated: pl.DataFrame) -> pl.DataFrame:
    """A link says that a call can follow, not that it must, so it counts through the parameters that it names."""
    return stated.filter(pl.col("source_api") != pl.col("target_api"), origin="declared").select(
        "input_param",
        **{end: pl.col(f"{end}_api").replace_strict(catalogue.rows, return_dtype=pl.UInt32) for end in _ENDS},
        weight=pl.when("direct").then(DIRECT).otherwise(INDIRECT),
        evidence=pl.lit("a declared dependency"),
        basis="origin",
        position=pl.int_range(pl.len()),
    )


def _from_inputs(catalogue: Catalogue, feeds: pl.DataFrame) -> pl.DataFrame:
    handles = catalogue.inputs.filter("required", role="handle")
    # The {name} of one path is not that of another.
    above = catalogue.apis["path"].gather(handles["api"]).str.split("{" + handles["path"] + "}").list.first()
    is_bare = pl.col("in_route") & pl.col("path").is_in(["id", "name", "key"])
    handles = handles.select("api", path=pl.when(is_bare).then(above).otherwise("path"))
    detours = (
        feeds.select(_ENDS)
        .unique()
        .join(handles, left_on="source", right_on="api")
        .join(handles, left_on=["target", "path"], right_on=["api", "path"], how="anti")
        .group_by(_ENDS)
        .len("detours")
    )
    feeds = feeds.join(catalogue.inputs.select("role", "required", input="row", need="path"), on="input")
    feeds = feeds.join(detours, on=_ENDS, how="left").join(_homes(catalogue, feeds), on=["source", "need"], how="left")
    preference = pl.Series([PREFERENCE.get(subject.action, OTHER_PREFERENCE) for subject in catalogue.subjects])
    required, optional = (
        pl.col("role").replace_strict(by, return_dtype=pl.Float64) for by in (IF_REQUIRED, IF_OPTIONAL)
    )
    weight = pl.col("weight")
    odds = weight / (1.05 - weight)  # finite for a weight of 1
    appeal = odds * preference.gather(feeds["source"]) * DETOUR ** pl.col("detours").fill_null(0)
    # Where people have named an input's producer, no convention may outbid it.
    home = pl.when(pl.col("basis").is_in(["features", "model"]).all().over("input")).then("home").fill_null(1)
    return (
        feeds.with_columns(
            appeal=appeal * home * (1 + pl.col("worked")).sqrt(),
            urgency=pl.when("required").then(required).otherwise(optional)
            * (weight.max().over("input") / STRONG).clip(0, 1),
        )
        .sort("appeal", "output")
        .unique(["source", "input"], keep="last")
    )


def _homes(catalogue: Catalogue, feeds: pl.DataFrame) -> pl.DataFrame:
    """The providers that are about the very thing which an identifier names: /contracts for defaultContractId."""

    def things(path: str) -> list[str]:
        name = phrase(path.rpartition(".")[2])
        is_identifier = not HANDLES.isdisjoint(name[-1:])
        return [" ".join(stems[at:]) for stems in (name, name[:-1]) if is_identifier for at in range(len(stems))]

    nouns = [[" ".join(noun) for noun in subject.nouns[subject.free_from :]] for subject in catalogue.subjects]
    # Without a schema the output was guessed from these very nouns, so they are no further evidence.
    pairs = feeds.filter(pl.col("output_param") != RESULT).select("source", "need").unique()
    about = pl.Series(nouns, dtype=pl.List(pl.String)).gather(pairs["source"])
    named = per_value(pairs["need"], things, pl.List(pl.String))
    return pairs.filter(about.list.set_intersection(named).list.len() > 0).with_columns(home=HOME)


def _from_prose(catalogue: Catalogue) -> pl.DataFrame:
    """Sentences such as "Call open_session first". A name that is a plain word cannot be told from the prose."""
    apis = catalogue.apis.select("service", "name", "description").rows()
    named = {(service, name): row for row, (service, name, _) in enumerate(apis) if not re.fullmatch(".[a-z]*", name)}
    found = {
        (source, target)
        for target, (service, _, description) in enumerate(apis)
        for sentence in re.split(r"(?<=[.!?])\s|\n", description)
        if _CALL_FIRST.search(sentence) and not _CONTRAST.search(sentence)
        for word in _TOOL_NAME.finditer(sentence)
        if (source := named.get((service, word[0]), target)) != target
        and not _CALL_LATER.search(sentence[max(word.start() - 40, 0) : word.start()])
    }
    return pl.DataFrame(sorted(found), dict.fromkeys(_ENDS, pl.UInt32), orient="row").with_columns(
        weight=MENTIONED, evidence=pl.lit("its description says to call that first"), basis=pl.lit("features")
    )


def requirements(needs: pl.DataFrame) -> pl.DataFrame:
    """The REQUIRES edges: for each pressing need, its most appealing provider."""
    first = needs.filter(pl.col("urgency") >= NEEDED).unique(["target", "need"], keep="first", maintain_order=True)
    return first.group_by("target", "source", maintain_order=True).agg(
        weight=pl.min_horizontal("weight", "urgency").max(),
        inputs=pl.col("need").filter(~pl.col("need").str.starts_with(UNNAMED)),
        evidence=pl.col("evidence").first(),
    )
