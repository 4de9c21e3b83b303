"""Terms of several words. A run of nouns is one where the corpus uses that very run again and again."""

import numpy as np
import polars as pl

from graph_build.faq.terms.mentions import Mentions
from graph_build.korean.lexicon import GENERIC_NOUNS, NEVER_IN_PHRASES
from graph_build.korean.rules import MAX_TERM_LENGTH

MAX_WORDS = 4
MIN_DOCUMENTS = 3
# Of the uses of its rarest word, the share that must be in the phrase.
MIN_COHESION = 0.05
# Two documents are enough for words that hardly occur apart.
FIRM_COHESION = 0.5


def find_phrases(mentions: Mentions, words: pl.DataFrame, vouched: pl.Series) -> pl.DataFrame:
    """Mentions of phrases, none overlapping. A key in `vouched` needs no evidence, nor does one also written solid."""
    rows, spellings = mentions.rows, mentions.spellings
    spelling, position = rows["spelling"].to_numpy(), rows["first"].to_numpy()
    joined = np.append(rows["joined"].to_numpy(), False)
    used = spellings.select("key", uses=mentions.uses)
    uses = used.select(pl.col("uses").sum().over("key")).to_series().to_numpy()
    solid = used.filter(pl.col("uses") > 0)["key"]
    vouched = pl.concat([vouched, used.filter(pl.col("uses") > 0, uses >= MIN_DOCUMENTS)["key"]])
    loose = spellings["key"].is_in(NEVER_IN_PHRASES).to_numpy()
    inflected = (spellings["tail"] != "").to_numpy()
    generic = spellings["key"].is_in(GENERIC_NOUNS).to_numpy()

    word = words["word"].to_numpy()
    before, after = (word.take(position.astype(np.int64) + step, mode="clip").astype(np.uint64) for step in (-1, 1))

    starts = {1: np.arange(rows.height)}
    for size in range(2, MAX_WORDS + 1):
        starts[size] = starts[size - 1][joined[starts[size - 1] + size - 1]]
    taken = np.zeros(rows.height, np.bool_)
    found = []
    for size in range(MAX_WORDS, 1, -1):
        at = starts[size]
        parts = [spelling[at + step] for step in range(size)]
        runs = pl.DataFrame(
            {
                "at": at,
                "key": pl.select(pl.concat_str(spellings["key"].gather(part) for part in parts)).to_series(),
                "document": words["document"].gather(position[at]),
                "setting": before[at] << 32 | after[at + size - 1],
                "closed": inflected[parts[-1]] | words["in_title"].gather(position[at]).to_numpy(),
                "rarest": np.minimum.reduce([uses[part] for part in parts]),
            }
        )
        # Only a whole run shows where a phrase begins and ends.
        whole = ~joined[at] & ~joined[at + size]
        clean = ~np.logical_or.reduce([loose[part] for part in parts]) & ~generic[parts[0]]
        # A pasted paragraph repeats a run between the same neighbours, which is no further evidence.
        evidence = (
            runs.filter(whole & clean)
            .group_by("key")
            .agg(
                closed=pl.col("closed").any(),
                documents=pl.min_horizontal(pl.col("document").n_unique(), pl.col("setting").n_unique()),
                cohesion=pl.len() / pl.col("rarest").min(),
            )
        )
        common = (pl.col("documents") >= MIN_DOCUMENTS) & (pl.col("cohesion") >= MIN_COHESION)
        firm = (pl.col("documents") > 1) & (pl.col("cohesion") >= FIRM_COHESION)
        # A run that never takes a particle, and is in no question, is more likely a row of a table.
        attested = evidence.filter(common | firm, "closed", pl.col("key").str.len_chars() <= MAX_TERM_LENGTH)["key"]
        accepted = runs["key"].is_in(pl.concat([attested, vouched]).implode())
        at = at[accepted.to_numpy() | (clean & runs["key"].is_in(solid.implode()).to_numpy())]
        at = at[~np.logical_or.reduce([taken[at + step] for step in range(size)])]
        # Of two that overlap the later stays, since a Korean noun phrase ends in its head.
        at = at[np.diff(at, append=rows.height + size) >= size]
        for step in range(size):
            taken[at + step] = True
        texts = [mentions.column("text", at + step).alias(str(step)) for step in range(size)]
        found.append(
            pl.DataFrame(texts).select(
                first=position[at],
                last=position[at + size - 1],
                text=pl.concat_str(pl.all(), separator=" "),
                type=pl.lit("noun"),
                head=texts[-1],
                tail=mentions.column("tail", at + size - 1),
            )
        )
    return pl.concat(found)
