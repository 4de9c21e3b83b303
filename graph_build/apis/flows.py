"""The labelled pairs of a stored build, and the questions that they answer."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from graph_build.apis.index import PAIRS, SEARCH, VERSION
from graph_build.apis.linking import uncertain
from graph_build.apis.relevance import Matcher
from graph_build.errors import InputError
from graph_build.search.packing import unpack
from graph_build.sources.apis.operation import PAIR

TOP = (1, 2, 5, 10)
MAX_HINTED = 3


class Flows:
    def __init__(self, artefacts: Mapping[str, bytes]) -> None:
        parts, search = unpack(artefacts, PAIRS, VERSION), unpack(artefacts, SEARCH, VERSION)
        self._pairs: pl.DataFrame = parts["pairs"]
        self._inputs: pl.DataFrame = parts["inputs"]
        self._ids: list[str] = search["documents"]["id"].to_list()
        self._matcher = Matcher(search, None)
        self.edges = self._best_first(self._pairs.filter(pl.col("strength") != "none"))

    def producers(self, api: str, name: str) -> pl.DataFrame:
        """Every other operation, the likeliest source of this input first. The rest follow by their text."""
        inputs = self._inputs.filter(api=api)
        if api not in self._ids:
            raise InputError(f'There is no operation "{api}". Use an id that a search shows, such as "{self._ids[0]}".')
        if name not in inputs["path"]:
            raise InputError(f'{api} has no input "{name}". Its inputs are: {", ".join(inputs["path"]) or "none"}.')
        own = self._best_first(self._pairs.filter(target_api=api, input_param=name))
        own = own.select("source_api", "output_param", "weight", "strength", "evidence")
        (scores,) = self._matcher.match(f"{name} {inputs.filter(path=name)['description'][0]}").stages.values()
        others = pl.DataFrame({"source_api": pl.Series(self._ids).gather(np.argsort(-scores, kind="stable"))})
        others = others.with_columns(output_param=pl.lit(""), weight=0.0, strength=pl.lit("none"), evidence=pl.lit(""))
        ranked = pl.concat([own, others]).unique("source_api", keep="first", maintain_order=True)
        refused = (pl.col("weight") == 0) & (pl.col("evidence") != "")
        return ranked.filter(pl.col("source_api") != api).sort(refused, maintain_order=True)

    def rank_producers(self, gold: pl.DataFrame) -> dict[str, Any]:
        """How high the known producers of inputs rank. An input's other known producers do not count against one."""
        inputs = self._inputs.select(target_api="api", input_param="path")
        gold = gold.select("source_api", "target_api", "input_param").unique()
        usable = gold.join(inputs, on=inputs.columns).filter(
            pl.col("source_api").is_in(self._ids), pl.col("source_api") != pl.col("target_api")
        )
        if usable.is_empty():
            raise InputError("None of these pairs is in the collection. Name operations by their ids, and each input.")
        ranks = []
        for api, name, sources in usable.group_by("target_api", "input_param").agg("source_api").iter_rows():
            places = self.producers(api, name)["source_api"].is_in(sources).arg_true()
            ranks += [place - ahead + 1 for ahead, place in enumerate(places)]
        shares = {f"top@{k}": round(fmean(rank <= k for rank in ranks), 3) for k in TOP}
        counts = {"pairs": len(ranks), "unknown": gold.height - usable.height}
        return counts | {"mean_rank": round(fmean(ranks), 2), "worst_rank": max(ranks)} | shares

    def for_review(self, limit: int) -> pl.DataFrame:
        """The verdicts so far, so that the new file can replace the old one, and then the least certain pairs."""
        given = self._pairs.filter(basis="verdict").with_columns(verdict="strength")
        open_ones = uncertain(self._pairs).head(limit).with_columns(verdict=pl.lit(None, pl.String))
        return pl.concat([given, open_ones]).select(*PAIR, "verdict", "weight", "evidence")

    def sources_of_inputs(self) -> dict[str, list[tuple[str, list[tuple[str, str]]]]]:
        """By operation: each input that another call provides, with its best operations and outputs."""
        handed = self._inputs.filter((pl.col("role") == "handle") | (pl.col("required") & (pl.col("role") == "label")))
        fed = self.edges.join(
            handed, left_on=["target_api", "input_param"], right_on=["api", "path"], how="semi", maintain_order="left"
        )
        found: dict[str, list[tuple[str, list[tuple[str, str]]]]] = {}
        best = fed.group_by("target_api", "input_param").agg(pl.col("source_api", "output_param").head(MAX_HINTED))
        for api, name, sources, outputs in best.sort("target_api", "input_param").iter_rows():
            found.setdefault(api, []).append((name, list(zip(sources, outputs, strict=True))))
        return found

    @staticmethod
    def _best_first(pairs: pl.DataFrame) -> pl.DataFrame:
        # A stated pair has no appeal, since it is no choice among several.
        appeal = pl.col("appeal").fill_null(pl.when(pl.col("strength") == "none").then(0.0).otherwise(float("inf")))
        return pairs.sort(pl.col("strength") != "strong", -appeal, -pl.col("weight"), *PAIR)
