"""Puts an API graph together."""

import polars as pl

from graph_build.apis import llm
from graph_build.apis.catalogue import RESULT, Catalogue, make_catalogue
from graph_build.apis.index import build_index
from graph_build.apis.linking import UNCERTAIN, link, strength
from graph_build.apis.needs import find_needs, requirements
from graph_build.apis.usage import Usage
from graph_build.config import Collection
from graph_build.graph import EDGES, NODES, WEIGHT_DECIMALS, Graph
from graph_build.kind import Models, Tables
from graph_build.sources.apis.operation import PAIR

# An output is a hub if it feeds this share of the operations, and at least this many.
HUB_SHARE, MIN_HUB_TARGETS = 0.3, 30


def assemble(tables: Tables, _: pl.DataFrame, collection: Collection, models: Models) -> Graph:
    stated, stale = _stated_pairs(tables)
    catalogue = make_catalogue(tables, stated)
    if models.ask:
        catalogue = llm.describe(catalogue, models.ask)
    links = link(catalogue, stated, models)
    usage = Usage(tables["sequences"], catalogue.rows)
    # Use confirms only what was plausible: two calls in a row do not make every pair of their parameters fit.
    pairs = links.pairs.filter((pl.col("weight") >= UNCERTAIN[0]) | (pl.col("basis") != "features"))
    pairs = _named(usage.reweigh(pairs).with_columns(strength=strength()), catalogue)
    needs = find_needs(catalogue, pairs, tables["stated"], usage)
    feeds, requires = pairs.filter(pl.col("strength") != "none"), requirements(needs)
    nodes, edges = _tables(catalogue, feeds, requires)
    unmet = catalogue.inputs.filter("required", role="handle").join(feeds, left_on="row", right_on="input", how="anti")
    findings = {
        "cascade": links.cascade,
        "pruned_outputs": catalogue.pruned,
        "classifier": links.classifier,
        "unproduced_inputs": unmet.sort("row").select(
            api=pl.lit(catalogue.apis["id"]).gather(pl.col("api")), input="path"
        ),
        "identifier_inputs": catalogue.inputs.filter("required", role="handle").select(count=pl.len()),
        "unresolved_references": tables["unresolved"],
        "unknown_names": pl.concat([tables["unknown"], stale]),
    }
    return Graph(nodes, edges, findings, build_index(catalogue, pairs, needs, usage, models))


def _stated_pairs(tables: Tables) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs of parameters that people have stated, and those among them that do not exist."""
    verdict = pl.when("direct").then(pl.lit("strong")).otherwise(pl.lit("weak"))
    # A refusal also covers a declaration that does not say which output it means.
    refused = tables["verdicts"].filter(verdict="none").with_columns(output_param=pl.lit(RESULT))
    stated = pl.concat(
        [
            tables["stated"]
            .filter(pl.col("input_param") != "")
            .join(refused, on=PAIR, how="anti")
            .select(*PAIR, verdict=verdict, basis="origin"),
            tables["verdicts"].with_columns(basis=pl.lit("verdict")),
        ]
    ).filter(pl.col("source_api") != pl.col("target_api"))
    inputs = tables["parameters"].filter("is_input").select(target_api="api", input_param="path")
    outputs = tables["parameters"].filter(~pl.col("is_input")).select(source_api="api", output_param="path")
    # A link or a declaration may know an output that no schema shows. A verdict was given on one that a schema did.
    judged = stated.filter(pl.col("output_param") != RESULT, basis="verdict")
    stale = pl.concat(
        [stated.join(inputs, on=inputs.columns, how="anti"), judged.join(outputs, on=outputs.columns, how="anti")]
    )
    names = stale.select(name=pl.format("{} {} → {} {}", *PAIR)).unique().sort("name")
    return stated.join(stale, on=stated.columns, how="anti"), names


def _named(pairs: pl.DataFrame, catalogue: Catalogue) -> pl.DataFrame:
    ids = catalogue.apis["id"]
    return pairs.with_columns(
        pl.col("weight").round(WEIGHT_DECIMALS),
        source_api=ids.gather(pairs["source"]),
        output_param=catalogue.outputs["path"].gather(pairs["output"]),
        target_api=ids.gather(pairs["target"]),
        input_param=catalogue.inputs["path"].gather(pairs["input"]),
    )


def _tables(catalogue: Catalogue, feeds: pl.DataFrame, requires: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    apis, inputs, outputs = catalogue.apis, catalogue.inputs, catalogue.outputs
    reach = feeds.group_by("output").agg(pl.col("target").n_unique())
    hubs = reach.filter(pl.col("target") >= max(HUB_SHARE * apis.height, MIN_HUB_TARGETS))["output"]

    def parameters(table: pl.DataFrame, direction: str, hub: pl.Expr) -> pl.DataFrame:
        name = pl.when(pl.col("path") == RESULT).then(pl.lit("(result)")).otherwise("path")
        return table.with_columns(api=apis["id"].gather(table["api"]), direction=pl.lit(direction)).select(
            id=pl.format("{}:{} #{}", "direction", "api", "path"),
            kind=pl.lit("Parameter"),
            label=pl.concat_str("api", name, separator=" → " if direction == "output" else " ← "),
            hub=hub,
            properties=pl.struct("api", "direction", "path", "type", "required", "description").struct.json_encode(),
        )

    described = pl.struct(pl.exclude("id", "examples")).struct.json_encode()
    nodes = pl.concat(
        [
            apis.select(id="api:" + pl.col("id"), kind=pl.lit("Api"), label="id", hub=False, properties=described),
            parameters(inputs, "input", pl.lit(False)),
            parameters(outputs, "output", pl.col("row").is_in(hubs.implode())),
        ]
    )
    order = nodes["id"].arg_sort()
    place = pl.lit(order.arg_sort())
    first_input, first_output = apis.height, apis.height + inputs.height

    def edges(table: pl.DataFrame, kind: str, source: pl.Expr, target: pl.Expr, *properties: str) -> pl.DataFrame:
        return table.select(
            source=place.gather(source),
            target=place.gather(target),
            kind=pl.lit(kind),
            weight=pl.col("weight").round(WEIGHT_DECIMALS) if properties else 1.0,
            properties=pl.struct(properties).struct.json_encode() if properties else pl.lit(None, pl.String),
        )

    api, row = pl.col("api"), pl.col("row")
    every = pl.concat(
        [
            edges(inputs, "HAS_INPUT", api, row + first_input),
            edges(outputs, "HAS_OUTPUT", api, row + first_output),
            edges(
                feeds,
                "FEEDS",
                pl.col("output") + first_output,
                pl.col("input") + first_input,
                *PAIR,
                "strength",
                "evidence",
            ),
            edges(requires, "REQUIRES", pl.col("target"), pl.col("source"), "inputs", "evidence"),
        ]
    )
    return nodes[order].cast(NODES), every.sort("source", "target", "kind").cast(EDGES)
