"""Relations between entities, each with the sentence that supports it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from graph_build.faq.entities import Entities
from graph_build.faq.sequence import WordSequence
from graph_build.korean.words import ARROW, MARK, OPEN

# In a longer sentence, the two ends of a frame too often belong to different clauses.
MAX_SENTENCE_WORDS = 40
# A claim: `first` and `last` are the positions of the words that make it.
CLAIMS = pl.Schema({"kind": pl.String, **dict.fromkeys(("source", "target", "first", "last"), pl.UInt32)})
NEGATION = re.compile(r"않|없|불가|불필요|못[하합해 ]|아[니닌닙]|안 ?[되됩돼]|면제|생략|제외|말고|마[세십]")


def _entity(role: str = "", kind: str = "[^|]*", text: str = "[^⟩]*") -> str:
    """In the sentences that frames read, a mention is ⟨number|type|text⟩, followed by its particle."""
    number = rf"(?P<{role}>\d+)" if role else r"\d+"
    return rf"⟨{number}\|(?:{kind})\|(?:{text})⟩"


def _noun(text: str) -> str:
    """A word that may or may not be an entity."""
    return f"(?:{text}|{_entity(text=text)})"


# A verb, an adverb, or a noun of action such as 신청: a word that brings no new subject into the clause.
_LIGHT = rf"(?:(?:[^ ⟨,(]+|{_entity(text='..')}[이가을를]?) )"
# The start of a noun phrase, and no person, quantity or place.
_MATTER = "(?<!⟩ )" + _entity("source", "|document|product", "[^⟩]{2,}[^⟩자님인객원사점시]")
_ACTION = rf"{_MATTER}(?: {_noun('신청|가입|발급|재발급|등록|변경|해지|조회|확인|이용')})?"
_PLACE = rf"{_entity('target', 'menu path|channel')}(?: {_noun('메뉴|화면')})? ?에서만? "
_CAN = r"(?:[^ ⟨]|⟨[^⟩]*\|..⟩)*(?:가능|[할실] 수 있)"
_DO = r"(?:\S+ 주세요|\S*시면 됩니다|(?:신청|접수|처리|발급)?(?:합니다|하며|하세요))"
_MUST = r"[^ ⟨]*[해여셔]야"
_WITHIN = rf"(?<!최근 ){_entity('target', 'period')} ?(?:이내|내|안)(?:에는?)? (?!확인|\S*조회)"
_PAPER = "(?!서류⟩)[^⟩]*"
_HAND_IN = "지참|제출|첨부|필요|구비"
_FEE = "수수료|이용료|요금|연회비|비용"
_PRICE = rf"[은는]? (?:(?:건당|월|연) )?{_entity('target', 'amount')}(?:입니다|이며|[이가을를] \S*(?:부과|청구|발생))"


class Frame(NamedTuple):
    """`needs` and `cue` only choose the sentences worth trying: an entity's type, and a word."""

    kind: str
    needs: str
    cue: str
    patterns: tuple[str, ...]


FRAMES = (
    Frame(
        "DONE_AT",
        "menu path|channel",
        "에서만?$",
        (
            rf"{_ACTION}[은는] {_PLACE}{_LIGHT}{{0,2}}(?:{_CAN}|{_DO})",
            rf"{_PLACE}{_ACTION} ?[을를이가] {_LIGHT}?{_CAN}",
        ),
    ),
    Frame(
        "REQUIRES",
        "document",
        _HAND_IN,
        (
            rf"{_ACTION}(?: ?시(?:에는?)?|[을를]? ?(?:위해서?는?|[^ ⟨]+려면|[^ ⟨]+ 때[는에]*)|[은는]|에는) (?:, )?"
            rf"(?:[^ (]+(?<![은는면우고며]) ){{0,5}}?(?P<list>(?:{_entity('', 'document', _PAPER)}(?:[과와]| ,| 및) )*)"
            rf"{_entity('target', 'document', _PAPER)} ?[을를이가도]? (?:반드시 |꼭 )?{_noun(_HAND_IN)}",
        ),
    ),
    Frame(
        "COSTS",
        "amount",
        "(?:[료비]|요금|비용)[은는]?$",
        (
            rf"{_entity('source', text=f'[^⟩]+(?:{_FEE}|배송비)')}{_PRICE}",
            rf"(?<!⟩ )(?<! \S ){_entity('source', '|document|product')}의? {_noun(_FEE)}{_PRICE}",
        ),
    ),
    Frame(
        "HAS_DEADLINE",
        "period",
        "이내|^[내안]에?$",
        (
            rf"{_WITHIN}{_ACTION}[을를이가]? (?:{_CAN}|{_LIGHT}?{_MUST})",
            rf"{_ACTION}[은는] (?:\S+(?<![은는면우고며,]) ){{0,3}}{_WITHIN}{_LIGHT}?(?:{_CAN}|{_MUST})",
        ),
    ),
    Frame(
        "DEFINED_AS",
        "",
        "란$",
        (
            rf"(?:^|, |[서는] ){_entity('source')} ?이?란 (?:\S+ ){{1,25}}?{_entity('target')}"
            r"(?:[을를] (?:말[하합한함]|의미|뜻)| ?입니다|으?로서? ,)",
        ),
    ),
)


def is_a(entities: Entities) -> pl.DataFrame:
    """A compound is a kind of its head. Each document that uses the compound is a claim."""
    # English does not put its heads last: FOR YOU is no kind of YOU.
    heads = entities.table.select(pl.when(pl.col("key").str.contains("[가-힣]")).then("head")).to_series()
    mentions = entities.mentions.filter(heads.is_not_null().gather(entities.mentions["entity"]))
    claims = mentions.select(
        "first", "last", kind=pl.lit("IS_A"), source="entity", target=heads.gather(mentions["entity"])
    )
    return claims.select(CLAIMS.names())


def _render(sequence: WordSequence, entities: Entities, mentions: pl.DataFrame, chosen: np.ndarray) -> pl.DataFrame:
    """The chosen sentences as frames read them. The number in a mention is its row in `mentions`."""
    at = np.flatnonzero(chosen[sequence.words["sentence"].to_numpy()]).astype(np.uint32)
    words = sequence.words.select("sentence", "gap", "reading")[at]
    words = words.with_columns(first=at, word=sequence.readings["word"].gather(words["reading"]))
    inside = mentions.with_row_index("row").filter(chosen[mentions["sentence"].to_numpy()]).unique("first", keep="last")
    named = entities.table[inside["entity"]].select(
        pl.col("type").fill_null(""), pl.col("text").str.replace_all(" ", "")
    )
    inside = inside.with_columns(*named, entities.spellings["tail"].gather(inside["spelling"]))
    marks = inside.select("first", "last", mark=pl.format("⟨{}|{}|{}⟩{}", "row", "type", "text", "tail"))
    words = words.join(marks, on="first", how="left", maintain_order="left")
    words = words.filter(
        pl.col("mark").is_not_null() | (pl.col("first") > pl.col("last").forward_fill()).fill_null(True)
    )
    marked = pl.when(pl.col("gap") & (MARK | ARROW) > 0).then(pl.lit(", "))
    comma = marked.when(pl.col("gap") == OPEN).then(pl.lit("( ")).otherwise(pl.lit(""))
    return words.group_by("sentence", maintain_order=True).agg(text=(comma + pl.coalesce("mark", "word")).str.join(" "))


def _matches(frame: Frame, texts: pl.Series) -> Iterator[tuple[int, int]]:
    for pattern in frame.patterns:
        # Korean negates after the verb: 제출하지 않아도 됩니다.
        compiled = re.compile(pattern + r"(?=(?P<sequel>\S*(?:(?<![고며]) \S+){0,4}))")
        for match in chain.from_iterable(map(compiled.finditer, texts)):
            if not NEGATION.search(match[0] + match["sequel"]):
                listed = re.findall(r"⟨(\d+)", match.groupdict().get("list", ""))
                yield from ((int(match["source"]), int(target)) for target in [*listed, match["target"]])


def typed_relations(sequence: WordSequence, entities: Entities) -> pl.DataFrame:
    """Claims made by the case frames of single statements. A question or a denial claims nothing."""
    sentence, reading = sequence.words["sentence"].to_numpy(), sequence.words["reading"].to_numpy()
    mentions = entities.mentions.filter(~pl.col("nested"), ~pl.col("in_title")).select(
        "entity", "first", "last", "spelling", "sentence"
    )
    lengths = np.bincount(sentence)
    entity, home = mentions["entity"].to_numpy(), mentions["sentence"].to_numpy()
    types = entities.table["type"].fill_null("")
    chosen = np.zeros(len(lengths), np.bool_)
    for needs, cue in {(frame.needs, frame.cue) for frame in FRAMES}:
        typed = np.zeros_like(chosen)
        typed[home[types.str.contains(needs).to_numpy()[entity]]] = True
        cued = sentence[sequence.readings["word"].str.contains(cue).to_numpy()[reading]]
        chosen[cued[typed[cued]]] = True
    texts = _render(sequence, entities, mentions, chosen & (lengths <= MAX_SENTENCE_WORDS))["text"]
    texts = texts.filter(~texts.str.contains("(?:[나가까]요|니까)$"))

    first, last = mentions["first"].to_numpy(), mentions["last"].to_numpy()
    claims = []
    for frame in FRAMES:
        for source, target in _matches(frame, texts.filter(texts.str.contains(rf"\|(?:{frame.needs})\|"))):
            if entity[source] != entity[target]:
                span = first[min(source, target)], last[max(source, target)]
                claims.append((frame.kind, *map(int, (entity[source], entity[target], *span))))
    return pl.DataFrame(claims, CLAIMS, orient="row")
