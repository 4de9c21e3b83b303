"""Terms that their punctuation marks out, or a user's pattern: titles of laws, sums, menu paths and matches."""

import json
import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from graph_build.faq.term_files import term_file
from graph_build.faq.text.analysis import unpack_reading
from graph_build.faq.text.sequence import WordSequence
from graph_build.kind import Tables
from graph_build.korean.reader import Word

MENU_PATH = "menu path"

_TITLE = re.compile(r"[「『]\s*([가-힣][가-힣·ㆍ, ]{0,50}(?:법|법률|령|규칙|규정|기준|약관|조례|고시|지침))\s*[」』(]")
_STEP = r"[가-힣A-Za-z0-9/·&()][가-힣A-Za-z0-9/·&() ]{0,24}"
_QUOTED_PATH = re.compile(rf"[\['\"‘“] ?({_STEP}(?:[>→] *{_STEP}){{1,7}})[\]'\"’”]")
# Without quotes, only a menu's own words tell a path from the stages of a procedure, and show where it ends.
_BARE_PATH = re.compile(
    r"(?<![\w/])((?:로그인|(?!또는)\w{0,10}(?:메뉴|홈페이지|뱅킹|앱))"
    r"(?: ?[>→] ?[\w/]{1,20}?(?: [\w/]{1,20}?){0,2}?){2,8})"
    r"(?= ?(?:메뉴)?에서| 메뉴| *(?:$|[\n\[※■▶]))"
)
_NAMED_PATH = re.compile(r"(?:^|(?<=[은는의.,:] ))([가-힣]{2,10}(?: ?> ?[가-힣]{2,10}(?: [가-힣]{2,10})??){1,4}) 메뉴")
# The standard spacing of a sum, which splits it into words: 1억 5천만 원.
_SPACED_SUM = r"\d[십백천만억조]* 원|\d[천만억조] \d"
_SUM = re.compile(
    r"\d(?<![\d,.]\d)[\d,.]{0,15}(?:[십백천만억조]{1,3}(?: ?\d[\d,]{0,6})?){0,4} ?원(?![^\W이가을를은의에과까부입만으])"
)
_ARROW = re.compile("[>→]")
_PREDICATE = re.compile(
    r"(?:니다|[하되으]면|하여|에서|클릭|경우|또는| or|[하되]는|[세어에해]요|없음|아님|"
    r"아래|[상하]단|\d%?)(?: |$)|[①-⑳]"
)

_SPANS = pl.Schema(
    {"field": pl.Int64, "start": pl.Int64, "end": pl.Int64, "text": pl.String, "type": pl.String, "alone": pl.Boolean}
)
Span = tuple[int, int, int, str, str, bool]


def _punctuated(fields: pl.Series) -> Iterator[Span]:
    for field in fields.str.contains("[「『]").arg_true():
        for match in _TITLE.finditer(fields[field]):
            yield field, match.start(1), match.end(1), " ".join(match[1].split()), "law", True
    for field in fields.str.contains(_SPACED_SUM).arg_true():
        for match in _SUM.finditer(fields[field]):
            if " " in match[0]:
                yield field, match.start(), match.end(), match[0], "amount", True
    for field in fields.str.contains(_ARROW.pattern).arg_true():
        text = fields[field]
        quoted = list(_QUOTED_PATH.finditer(text))
        rest = _QUOTED_PATH.sub(lambda match: "\n" * len(match[0]), text)
        bare = [*_BARE_PATH.finditer(rest), *_NAMED_PATH.finditer(rest)] if _ARROW.search(rest) else []
        for match in [*quoted, *bare]:
            steps = [" ".join(step.split()) for step in _ARROW.split(match[1])]
            path = " > ".join(steps)
            if not _PREDICATE.search(path) and all(step.count("(") == step.count(")") for step in steps):
                yield field, match.start(1), match.end(1), path, MENU_PATH, False


def _matched(fields: pl.Series, sequence: WordSequence, patterns: pl.DataFrame) -> Iterator[Span]:
    from graph_build.korean.patterns import Patterns

    matcher = Patterns((label, json.loads(pattern)) for label, pattern in patterns.iter_rows())
    spellings = sequence.readings["word"].to_list()
    reading_at = cache(lambda row: unpack_reading(sequence.readings.row(row, named=True)))
    grouped = sequence.words.group_by(field=_field(), maintain_order=True).agg("start", "gap", "reading")
    for field, *columns in grouped.iter_rows():
        text = fields[field]
        words = [Word(spellings[row], start, gap, reading_at(row)) for start, gap, row in zip(*columns, strict=True)]
        for start, end, label in matcher.find(text, words):
            yield field, start, end, " ".join(text[start:end].split()), label, True


def _field() -> pl.Expr:
    """Titles and bodies, numbered in reading order."""
    return 2 * pl.col("document").cast(pl.Int64) + ~pl.col("in_title")


def find_spans(tables: Tables, sequence: WordSequence) -> pl.DataFrame:
    """first, last (positions of words), text, type, and `alone`: whether the terms inside the span give way to it."""
    fields = tables["documents"].select(pl.concat_list("title", "text").explode()).to_series()
    patterns = term_file(tables, "patterns")
    found = [*(_matched(fields, sequence, patterns) if patterns.height else ()), *_punctuated(fields)]
    spans = pl.DataFrame(found, _SPANS, orient="row")
    offsets = sequence.words.select(_field() * 2**32 + pl.col("start")).to_series().to_numpy()
    origin = spans["field"].to_numpy() << 32
    # A span may begin inside a word, or at a mark before one.
    first = np.searchsorted(offsets, origin + spans["start"].to_numpy(), side="right") - 1
    ends = offsets[first] - sequence.words["start"].to_numpy()[first] + sequence.words["end"].to_numpy()[first]
    first += (first < 0) | (ends <= origin + spans["start"].to_numpy())
    last = np.searchsorted(offsets, origin + spans["end"].to_numpy()) - 1
    spans = spans.select("text", "type", "alone", first=first, last=last).filter(pl.col("first") <= pl.col("last"))
    spans = spans.filter(~sequence.words["boilerplate"].gather(spans["first"]))
    return (
        spans.cast({"first": pl.UInt32, "last": pl.UInt32})
        .unique(["first", "last"], keep="first")
        .sort("first", "last")
    )
