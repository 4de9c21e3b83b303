"""Learn from the corpus the names that Kiwi cuts wrongly. What takes several different particles is a noun."""

import polars as pl

from graph_build.faq.text.sequence import WordSequence
from graph_build.korean.rules import judge_spelling

_ENDING = "(?:에서|에게|으로|로|에|부터|까지)[는도의만]?|[을를이가의은는과와도만]|입니다|이란"
# Particles that no verb takes as an ending, with each one's other form.
_CASES = {"을": "를", "이": "가", "으로": "로", "과": "와"} | {
    case: case for case in ("를", "가", "로", "와", "의", "에", "에서")
}
MIN_CASES = 2
# More is asked of a name that Kiwi never once read whole: 톡톡상담 and 빠른정산 begin with an adverb and an adjective.
MIN_CASES_UNREAD = 3
_UNREAD = r"^\S+ (?:MAG|IC) |^\S+ VA \d+ \d+\t\S+ ETM \d+ \d+\t\S\S+ NN[GP] "


def learn_names(sequence: WordSequence, terms: pl.DataFrame) -> pl.DataFrame:
    """`terms`, with those of some readings replaced by a learnt name."""
    readings = sequence.readings.with_row_index("reading").filter(pl.col("word").str.contains("^[가-힣A-Za-z]{2,}$"))
    read = terms.unique("reading", keep="last").select("reading", "start", "end", "type")
    readings = readings.join(read, on="reading", how="left").with_columns(pl.col("start", "end").fill_null(0))
    stripped = readings.with_columns(stem=pl.col("word").str.replace(f"(?:{_ENDING})$", ""))
    stripped = stripped.filter(pl.col("stem") != pl.col("word"))
    forms = pl.concat([stripped, readings.with_columns(stem="word")]).with_columns(size=pl.col("stem").str.len_chars())
    forms = forms.with_columns(
        case=pl.col("word").str.slice("size").replace_strict(_CASES, default=None),
        whole=(pl.col("start") == 0) & (pl.col("end") == pl.col("size")),
    )
    cases = forms.select("stem", "case").drop_nulls().unique().group_by("stem").agg(cases=pl.len())
    forms = forms.join(cases.filter(pl.col("cases") >= MIN_CASES), on="stem")
    unread = (pl.col("cases") >= MIN_CASES_UNREAD) & pl.col("morphemes").str.contains(_UNREAD)
    unread = (
        unread.all()
        & (pl.col("case") == "를").any()
        & pl.col("end").is_in([0]).or_(pl.col("end") == pl.col("size")).all()
    )
    names = forms.group_by("stem").agg(named=pl.col("whole").any() | unread).filter("named")
    forms = forms.join(names, on="stem", how="semi")

    # 판매가 is a name, but so is 판매: there Kiwi's choice, made in context, stands.
    doubted = forms.filter(~pl.col("whole").any().over("reading"))
    cut = (pl.col("end") > 0) & (pl.col("end") <= pl.col("size"))
    # 수도 and 입고 are nouns in one place and not in another.
    missed = (pl.col("end") == 0) & ((pl.col("size") > 2) | pl.col("case").is_in(["를", "의", "로"]))
    # Kiwi guesses that an unknown name includes its particle.
    swallowed = (pl.col("type") == "guess") & (pl.col("size") > 2)
    learnt = doubted.filter(cut | missed | swallowed).sort("reading", "size").unique("reading", keep="last")
    learnt = learnt.filter(pl.Series([judge_spelling(stem) is None for stem in learnt["stem"]], dtype=pl.Boolean))
    learnt = learnt.select("reading", start=0, end="size", head=0, type=pl.lit("name")).cast(terms.schema)
    return pl.concat([terms.join(learnt, on="reading", how="anti"), learnt]).sort("reading", "start")
