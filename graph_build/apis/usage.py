"""What observed call sequences and feedback say about pairs of operations."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

# How many observations the descriptions are worth.
PRIOR_USES = 2
# Calls further apart than this are not taken to belong together, which also keeps the count linear.
WINDOW = 6
# Any two operations may meet once by chance.
CHANCE = 1
MAX_COMPANIONS = 20

_COUNTS = pl.Schema({"source": pl.UInt32, "target": pl.UInt32, "worked": pl.Int64, "failed": pl.Int64})
_WORKED, _FAILED = pl.col("worked"), pl.col("failed")


class Usage:
    """Counts how often a `source` was called before a `target`, in sequences that worked and in ones that failed."""

    def __init__(self, sequences: pl.DataFrame, rows: Mapping[str, int]) -> None:
        counts: dict[bool, Counter[tuple[int, int]]] = {True: Counter(), False: Counter()}
        uses = [0] * len(rows)
        for used, worked, times in sequences.select("used", "worked", "times").iter_rows():
            calls = list(dict.fromkeys(rows[name] for name in used if name in rows))
            for at, target in enumerate(calls):
                uses[target] += times * worked
                for source in calls[max(at - WINDOW, 0) : at]:
                    counts[worked][source, target] += times
        seen = sorted(counts[True].keys() | counts[False].keys())
        self._pairs = pl.DataFrame(
            [(*pair, counts[True][pair], counts[False][pair]) for pair in seen], _COUNTS, orient="row"
        )
        self.uses = pl.Series(uses, dtype=pl.Int64)

    def reweigh(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """A pair's weight moves towards the share of its uses that worked. A reviewer's verdict stays."""
        moves = (_WORKED + _FAILED > 0) & (pl.col("basis") != "verdict")
        weight = (PRIOR_USES * pl.col("weight") + _WORKED) / (PRIOR_USES + _WORKED + _FAILED)
        evidence = pl.format("{}; used together: {} worked, {} failed", "evidence", _WORKED, _FAILED)
        return (
            pairs.join(self._pairs, on=["source", "target"], how="left", maintain_order="left")
            .with_columns(pl.col("worked", "failed").fill_null(0))
            .with_columns(
                weight=pl.when(moves).then(weight).otherwise("weight"),
                evidence=pl.when(moves).then(evidence).otherwise("evidence"),
            )
        )

    def habits(self) -> pl.DataFrame:
        """Each pair's `weight` is the share of its target's uses in which its source came first."""
        return self._shares(self._pairs).with_columns(
            evidence=pl.format("called first in {} sequences that worked", _WORKED)
        )

    def together(self) -> pl.DataFrame:
        """An operation, another, and the share of the first one's uses in which the other took part."""
        turned = self._pairs.rename({"source": "target", "target": "source"}).select(_COUNTS.names())
        both = self._shares(pl.concat([self._pairs, turned]).group_by("source", "target").sum()).filter(
            pl.col("weight") > 0
        )
        best = both.sort("target", -pl.col("weight"), "source").select("target", "source", "weight")
        return best.filter(pl.int_range(pl.len()).over("target") < MAX_COMPANIONS)

    def _shares(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.with_columns(
            weight=(_WORKED - CHANCE) / (self.uses.gather(pairs["target"]) + _FAILED + PRIOR_USES)
        )
