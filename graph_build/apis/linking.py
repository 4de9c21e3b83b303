"""Labels each candidate pair strong, weak or none. People's word comes before a model's, and that before features."""

from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from graph_build.apis import context, llm
from graph_build.apis.candidates import find_candidates
from graph_build.apis.catalogue import Catalogue
from graph_build.kind import Models

STRONG, WEAK = 0.75, 0.5
# Pairs between these probabilities are worth a second opinion.
UNCERTAIN = (0.25, STRONG)
WEIGHT_OF = {"strong": 1.0, "weak": 0.6, "none": 0.0}
# A model's opinion weighs less than a person's verdict.
MODEL_TRUST = 0.9
# The producers that are kept for one input, the best first.
MAX_PRODUCERS = 20


@dataclass(frozen=True)
class Links:
    """`pairs` has rows of the catalogue (`output`, `input`, `source`, `target`), and a `weight`, `strength`,
    `evidence` and `basis`: features, model, declared, link or verdict."""

    pairs: pl.DataFrame
    cascade: pl.DataFrame
    classifier: pl.DataFrame


def link(catalogue: Catalogue, stated: pl.DataFrame, models: Models) -> Links:
    """`stated` names pairs by their APIs and parameters, each with a `verdict` and its `basis`."""
    candidates = find_candidates(catalogue, models.embed_passages)
    stated = _numbered(stated, catalogue)
    pairs = context.add_features(candidates.pairs, catalogue)
    examples = pairs.join(stated.filter(basis="verdict"), on=["output", "input"], how="left", maintain_order="left")
    weights = context.train(examples.with_columns(truth=_weight_of("verdict")))
    pairs = (
        pairs.select(
            "output",
            "input",
            "source",
            "target",
            "depth",
            weight=context.probability(weights),
            evidence=context.evidence(),
            basis=pl.lit("features"),
        )
        .join(stated, on=["output", "input"], how="anti")
        # Of one operation's outputs, an input takes the best.
        .sort("input", -pl.col("weight"), "depth", "output")
        .unique(["source", "input"], keep="first", maintain_order=True)
        .join(stated.filter(pl.col("verdict") != "none"), on=["source", "input"], how="anti", maintain_order="left")
        .filter(pl.int_range(pl.len()).over("input") < MAX_PRODUCERS)
        .drop("depth")
    )
    if models.ask:
        opinions = llm.judge(uncertain(pairs), catalogue, models.ask)
        judged = pl.col("opinion").is_not_null()
        pairs = (
            pairs.join(opinions, on=["output", "input"], how="left")
            .with_columns(
                weight=pl.when(judged).then(MODEL_TRUST * _weight_of("opinion")).otherwise("weight"),
                evidence=pl.when(judged)
                .then(pl.format("the model says {}; {}", "opinion", "evidence"))
                .otherwise("evidence"),
                basis=pl.when(judged).then(pl.lit("model")).otherwise("basis"),
            )
            .drop("opinion")
        )
    found = pairs.filter(pl.col("weight") >= WEAK).height
    said = {"verdict": "a reviewer's verdict", "declared": "a declared dependency", "link": "an OpenAPI link"}
    stated = stated.with_columns(weight=_weight_of("verdict"), evidence=pl.col("basis").replace(said))
    pairs = pl.concat([pairs, stated.select(pairs.columns)]).sort("input", "output").with_columns(strength=strength())
    left = [candidates.possible, candidates.allowed, candidates.pairs.height, found]
    cascade = {
        "step": ["all pairs", "rules", "similarity", "context"],
        "removed": [0, *(before - after for before, after in pairwise(left))],
        "left": left,
    }
    classifier = {"feature": list(context.FEATURES), "weight": weights, "verdicts": examples["verdict"].count()}
    return Links(pairs, pl.DataFrame(cascade), pl.DataFrame(classifier))


def strength() -> pl.Expr:
    weight = pl.col("weight")
    return (
        pl.when(weight >= STRONG)
        .then(pl.lit("strong"))
        .when(weight >= WEAK)
        .then(pl.lit("weak"))
        .otherwise(pl.lit("none"))
    )


def uncertain(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that only features speak for, the least certain first."""
    unsure = pairs.filter(pl.col("weight").is_between(*UNCERTAIN, closed="left"), basis="features")
    return unsure.sort((pl.col("weight") - WEAK).abs(), maintain_order=True)


def _weight_of(column: str) -> pl.Expr:
    return pl.col(column).replace_strict(WEIGHT_OF, default=None, return_dtype=pl.Float64)


def _numbered(stated: pl.DataFrame, catalogue: Catalogue) -> pl.DataFrame:
    ids = catalogue.apis["id"]
    outputs = catalogue.outputs.select(
        output="row", source="api", source_api=ids.gather(catalogue.outputs["api"]), output_param="path"
    )
    inputs = catalogue.inputs.select(
        input="row", target="api", target_api=ids.gather(catalogue.inputs["api"]), input_param="path"
    )
    numbered = stated.join(outputs, on=["source_api", "output_param"]).join(inputs, on=["target_api", "input_param"])
    return numbered.sort(pl.col("basis") != "verdict", "verdict", "basis").unique(["output", "input"], keep="first")
