"""Short forms that the text itself defines: 개인형 퇴직연금(IRP), and 한빛은행(이하 "은행")."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from graph_build.faq.terms.mentions import Mentions
from graph_build.faq.terms.phrases import MAX_WORDS
from graph_build.faq.text.sequence import WordSequence
from graph_build.korean.lexicon import MEDIA, TYPE_PATTERNS
from graph_build.korean.words import CLOSE, OPEN, SENTENCE, SPACE

# Brackets also hold examples and remarks. A definition is the short form's only partner, the long form's usual one...
MIN_AGREEMENT = 0.6
# ... and no rare use of a common word.
MIN_SHARE_OF_USES = 0.2

_DEFINITIONS = pl.Schema({"at": pl.Int64, "short": pl.String, "long": pl.String, "common": pl.String})


def _definitions(mentions: Mentions, sequence: WordSequence) -> Iterator[tuple[int, str, str, str]]:
    """Each short form with every long form that the nouns before it allow, and the side that may be a common word."""
    rows, spellings = mentions.rows, mentions.spellings
    first, last, spelling = (rows[name].to_numpy() for name in ("first", "last", "spelling"))
    joined = np.append(rows["joined"].to_numpy(), False)
    gap = np.append(sequence.words["gap"].to_numpy(), np.uint8(SENTENCE))
    reading = sequence.words["reading"].to_numpy()
    keys, tails = spellings["key"].to_list(), spellings["tail"]
    acronym = (spellings["text"].str.contains("^[A-Z]{2,6}$") & ~spellings["key"].is_in(MEDIA)).to_numpy()
    korean = (spellings["text"].str.contains("^[가-힣].*[가-힣]$") & (tails == "")).to_numpy()
    hereinafter = (sequence.readings["word"] == "이하").to_numpy()

    owner = (
        (spellings["type"] == "name") | spellings["key"].str.contains(f"(?:{TYPE_PATTERNS['organisation']})$")
    ).to_numpy()

    def run_to(end: int, limit: int, *, owners: bool) -> Iterator[str]:
        for start in range(end, max(end - limit, -1), -1):
            # In 한빛은행 자동화기기(ATM), the owner is no part of what ATM stands for.
            if start < end and owner[spelling[start]] and not owners:
                return
            yield "".join(keys[row] for row in spelling[start : end + 1])
            # One long compound is a whole name, unless a kind precedes it: 제휴 현금자동입출금기, 개인형 퇴직연금.
            whole = start == end and not owners and len(keys[spelling[end]]) > 2 * limit + 1
            if not joined[start] or (whole and not keys[spelling[start - 1]].endswith(("형", "식", "적"))):
                return

    opened = np.flatnonzero(gap[last[:-1] + 1] & ~np.uint8(SPACE) & (OPEN | SENTENCE) == OPEN)
    distance = first[opened + 1].astype(np.int64) - last[opened]
    named = (distance == 2) & hereinafter[reading[last[opened] + 1]] & korean[spelling[opened]]
    bracketed = (distance == 1) & (acronym[spelling[opened]] | acronym[spelling[opened + 1]])
    for at, is_named in zip(opened[named | bracketed].tolist(), named[named | bracketed], strict=True):
        end = at + 1
        while joined[end + 1] and end - at < MAX_WORDS:
            end += 1
        outside, inside = keys[spelling[at]], "".join(keys[row] for row in spelling[at + 1 : end + 1])
        if not (gap[last[end] + 1] & CLOSE or tails[int(spelling[end])] in ("라", "이라")):
            continue
        if is_named:
            yield from ((at, inside, long, inside) for long in run_to(at, MAX_WORDS, owners=True))
        elif acronym[spelling[at]]:
            if not inside.isascii():
                yield at, outside, inside, outside
        elif end == at + 1:
            yield from ((at, inside, long, long) for long in run_to(at, min(len(inside), MAX_WORDS), owners=False))


def find_abbreviations(mentions: Mentions, sequence: WordSequence, texts: pl.Series) -> dict[str, str]:
    """The key of each short form, and of what it stands for."""
    found = pl.DataFrame(list(_definitions(mentions, sequence)), _DEFINITIONS, orient="row")
    votes = found.with_columns(defined=pl.col("at").n_unique().over("short"), defining=pl.len().over("long"))
    votes = votes.group_by("short", "long").agg(pl.col("defined", "defining", "common").min(), votes=pl.len())
    uses = mentions.spellings.select(common="key", uses=mentions.uses).group_by("common").sum()
    agreed = (pl.col("votes") == pl.col("defined")) & (pl.col("votes") >= MIN_AGREEMENT * pl.col("defining"))
    # A short form is defined once and then used a few times, so rarity counts only among many uses.
    usual = pl.col("votes") + 2 >= MIN_SHARE_OF_USES * pl.col("uses").fill_null(0)
    # Each letter of an acronym stands for a noun of about two syllables.
    short, long = pl.col("short").str.len_chars(), pl.col("long").str.count_matches("[가-힣]")
    fits = pl.when(pl.col("short").str.contains("^[a-z]+$")).then(long >= 2 * short - 1).otherwise(long > short)
    # Codes and remarks stay in their brackets; an abbreviation goes on to be used.
    used = pl.col("short").replace_strict(uses["common"], uses["uses"], default=None) > pl.col("votes")
    best = votes.join(uses, on="common", how="left").filter(agreed, usual, fits, used.fill_null(True))
    # After an acronym, brackets mostly hold a gloss. A name is the only one, and is also used by itself.
    glosses = best.filter(pl.col("short") == pl.col("common"), pl.col("short").str.contains("^[a-z]+$"))
    for acronym, name, times in glosses.select("short", "long", "votes").rows():
        spoken = texts.str.count_matches(" ?".join(map(pl.escape_regex, name))).sum()
        if spoken <= times or texts.str.count_matches(rf"{acronym.upper()} ?\(").sum() > times:
            best = best.filter(pl.col("long") != name)
    best = best.sort("votes", pl.col("long").str.len_chars(), "long").unique("short", keep="last").sort("short")
    return dict(best.filter(~pl.col("long").is_in(best["short"].implode())).select("short", "long").iter_rows())
