"""Which documents name which: articles that cite articles, and answers that name other questions."""

import re
from collections.abc import Iterator, Mapping

import polars as pl

# Rows of the documents.
REFERENCES = pl.Schema(dict.fromkeys(("source", "target"), pl.UInt32))

# A title that is a sentence, and not a label that any text might happen to contain.
QUESTION = r"(?:[?？]|[요까죠]\.?|니다\.?)\s*(?:\([^()]*\))?$"
MIN_QUESTION_LENGTH = 10
# A longer range of articles is a whole chapter, and says little about any one of them.
MAX_RANGE = 10
_LOOK_BACK = 200

_NUMBER = r"제 ?(\d{1,4}) ?조(?:의 ?(\d{1,3}))?"
_TITLE = re.compile(rf"([^()]*?)\s*{_NUMBER}(?:\s*[(\[【]|\s|$)")
_CITATION = re.compile(rf"{_NUMBER}|같은 ?조(?![가-힣]{{2}}|[건치합항])")
_LINE_END = re.compile(r"[?. ]*(?:\n|$)")
_QUOTED_LAW = re.compile(r"[「『｢]([^「『｢」』｣]+)[」』｣] ?(?:\([^()]*\))? ?(시행령|시행규칙)?$")
_LAW_WORD = re.compile(r"(?:(같은|이|동|본) ?)?(법률?|영|규칙|규정|약관|시행령|시행규칙)(?: ?(시행령|시행규칙))?")
_ENDS_AS_A_LAW = re.compile(r"(?:법|법률|령|규칙|규정|조례|약관|정관|세칙|부칙)$")
_SUBORDINATE = re.compile(r"(?:시행령|시행규칙)$")
# What may stand between two articles of one list, which are then of one law.
_LIST = re.compile(
    r"(?:제\d+[항호](?:의\d+)?|[가-하]목|\([^()]*\)|본문|단서|[전후]단|각 호|부터|까지|내지|및|또는|이나|[와과ㆍ·,~ ])*"
)

Article = tuple[int, int]  # 제7조의2 is (7, 2)
Laws = Mapping[str, Mapping[Article, int]]  # the row of each article, by its law's name without spaces


def _key(law: str) -> str:
    return "".join(law.strip("「」『』 ").split())


def _law_before(before: str, own: str, latest: str, laws: Laws) -> str:
    """The law that the words before an article's number name, or else the citing article's own."""
    before = before.rstrip()
    if quoted := _QUOTED_LAW.search(before) if before.endswith((*"」』｣)", "시행령", "시행규칙")) else None:
        return _key(quoted[1]) + (quoted[2] or "")
    if not before.endswith("영") and not _ENDS_AS_A_LAW.search(before[-3:]):
        return own
    words = re.split(r"[^\w·ㆍ]+", before)[-15:]
    tails = ["".join(words[at:]) for at in range(len(words))]
    if named := next((tail for tail in tails if tail in laws), None):
        return named
    if not (short := next(filter(None, map(_LAW_WORD.fullmatch, tails[-3:])), None)):
        return own if before.endswith("영") else tails[-1]
    pointer, kind, subordinate = short.groups()
    family = _SUBORDINATE.sub("", latest if pointer in ("같은", "동") else own)
    if kind in ("영", "시행령", "시행규칙") or subordinate:
        return family + (subordinate or {"영": "시행령"}.get(kind, kind))
    if kind.startswith("법"):
        # Rules that implement no act of the collection mean some other act by 법.
        return family if family.endswith(("법", "법률")) else kind
    return latest if pointer in ("같은", "동") else family + "시행규칙" if family != own and kind == "규칙" else own


def _cited(text: str, own: str, laws: Laws) -> Iterator[int]:
    law, latest, article, end = own, own, None, 0
    for citation in _CITATION.finditer(text):
        between = text[max(end, citation.start() - _LOOK_BACK) : citation.start()]
        earlier, end = article, citation.end()
        listed = earlier is not None and _LIST.fullmatch(between)
        if citation[1]:
            article = (int(citation[1]), int(citation[2] or 0))
            law = law if listed else _law_before(between, own, latest, laws)
            latest = law if law != own else latest
        articles = laws.get(law, {})
        if listed and earlier and article and between.rstrip().endswith(("부터", "내지", "~")):
            inner = [row for number, row in articles.items() if earlier < number < article]
            yield from inner if len(inner) <= MAX_RANGE else ()
        if article and article in articles:
            yield articles[article]


def find_articles(documents: pl.DataFrame) -> Laws:
    """The documents whose titles name an article, such as 근로기준법 시행령 제7조의2 (…)."""
    title = pl.col("title")
    numbered = documents.with_row_index("row").filter(title.str.contains(_NUMBER), ~title.str.contains(QUESTION))
    laws: dict[str, dict[Article, int]] = {}
    for row, name, category in numbered.select("row", "title", "category").iter_rows():
        if named := _TITLE.match(name):
            articles = laws.setdefault(_key(named[1] or category or ""), {})
            articles.setdefault((int(named[2]), int(named[3] or 0)), row)
    return laws


def find_citations(texts: pl.Series, laws: Laws) -> pl.DataFrame:
    """A row for each time that a text cites an article."""
    law_of = {row: law for law, articles in laws.items() for row in articles.values()}
    # Any other text can only cite a law by naming it.
    names = "|".join(" ?".join(map(pl.escape_regex, name)) for name in sorted({_SUBORDINATE.sub("", n) for n in laws}))
    citing = sorted({*law_of, *texts.str.contains(names).arg_true().to_list()}) if laws else []
    # A bare number in a document that is no article belongs to no law, which "?" stands for.
    found = [(row, cited) for row in citing for cited in _cited(texts[row], law_of.get(row, "?"), laws) if cited != row]
    return pl.DataFrame(found, REFERENCES, orient="row")


def find_named_questions(documents: pl.DataFrame) -> pl.DataFrame:
    """The questions that other answers spell out: where, and whether `alone` on a line, as in a list of links."""
    title = pl.col("title")
    # Whoever quotes a question may leave out its mark.
    wording = title.str.strip_chars_end("?. ")
    questions = documents.with_row_index("target").select("target", title, wording=wording)
    # A question that two FAQs share names neither.
    questions = questions.filter(
        title.str.contains(QUESTION), title.str.len_chars() >= MIN_QUESTION_LENGTH, wording.is_unique()
    )
    found = []
    if questions.height:
        targets = dict(zip(questions["wording"], questions["target"], strict=True))
        named = pl.col("text").str.extract_many(pl.lit(questions["wording"]).implode(), overlapping=True)
        naming = documents.with_row_index("source").select("source", "title", "text", named=named)
        for source, own, text, held in naming.filter(pl.col("named").list.len() > 0).iter_rows():
            spans: list[tuple[int, int]] = []
            for question in sorted(set(held), key=lambda question: (-len(question), question)):
                start = text.rfind(question)
                end = start + len(question)
                # One question may be the end of another.
                if question not in own and not any(left <= start and end <= right for left, right in spans):
                    spans.append((start, end))
                    alone = text[start - 1 : start] == "\n" and bool(_LINE_END.match(text, end))
                    found.append((source, targets[question], start, end, alone))
    places = {"start": pl.UInt32(), "end": pl.UInt32(), "alone": pl.Boolean()}
    return pl.DataFrame(found, {**REFERENCES, **places}, orient="row")


def weigh_references(references: pl.DataFrame) -> pl.DataFrame:
    """An edge is stronger the more often it is stated, and the fewer others its source has."""
    pairs = references.group_by("source", "target").len()
    share = pl.col("len") / (pl.col("len").sum().over("source") + 1)
    return pairs.select("source", "target", weight=share.sqrt())
