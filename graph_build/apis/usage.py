"""What observed call sequences and feedback say about pairs of operations."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

# How many observations the descriptions are worth.
PRIOR_USES = 2.0
# Calls further apart than this are not taken to belong together, which also keeps the count linear.
WINDOW = 6

USAGE = pl.Schema({"source": pl.UInt32, "target": pl.UInt32, "worked": pl.Float64, "failed": pl.Float64})


class Usage:
    """`pairs` counts how often `source` was called before `target`. `uses` counts each operation's successes."""

    def __init__(self, sequences: pl.DataFrame, rows: Mapping[str, int]) -> None:
        counts: dict[bool, Counter[tuple[int, int]]] = {True: Counter(), False: Counter()}
        uses = [0.0] * len(rows)
        for used, worked, times in sequences.select("used", "worked", "times").iter_rows():
            calls = list(dict.fromkeys(rows[name] for name in used if name in rows))
            for at, target in enumerate(calls):
                uses[target] += times * worked
                for source in calls[max(at - WINDOW, 0) : at]:
                    counts[worked][source, target] += times
        seen = sorted(counts[True].keys() | counts[False].keys())
        self.pairs = pl.DataFrame(
            [(*pair, counts[True][pair], counts[False][pair]) for pair in seen], USAGE, orient="row"
        )
        self.uses = pl.Series(uses, dtype=pl.Float64)

    def beside(self, pairs: pl.DataFrame) -> pl.DataFrame:
        joined = pairs.join(self.pairs, on=["source", "target"], how="left", maintain_order="left")
        return joined.with_columns(pl.col("worked", "failed").fill_null(0))

    def reweigh(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """A pair's weight moves towards the share of its uses that worked. A reviewer's verdict stays."""
        worked, failed, weight = pl.col("worked"), pl.col("failed"), pl.col("weight")
        moves = (worked + failed > 0) & (pl.col("basis") != "verdict")
        seen = pl.format(
            "{}; used together: {} worked, {} failed", "evidence", worked.cast(pl.Int64), failed.cast(pl.Int64)
        )
        return self.beside(pairs).with_columns(
            weight=pl.when(moves)
            .then((PRIOR_USES * weight + worked) / (PRIOR_USES + worked + failed))
            .otherwise(weight),
            evidence=pl.when(moves).then(seen).otherwise("evidence"),
        )

    def share(self, of: str) -> pl.DataFrame:
        """Each pair's `weight`: the share of the uses of its "source" or "target" in which the other took part."""
        uses = self.uses.gather(self.pairs[of])
        return self.pairs.with_columns(weight=pl.col("worked") / (uses + pl.col("failed") + PRIOR_USES))
