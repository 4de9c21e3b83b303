"""What the answers state: the typed relations, between keys, before those have become entities."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from graph_build.faq.relations.frames import FRAMES, Finding
from graph_build.faq.relations.statements import Part, read_statements
from graph_build.faq.relations.subjects import VAGUE, Name, subject_of_question
from graph_build.faq.terms.mentions import Mentions
from graph_build.faq.text.sequence import WordSequence

# In a longer sentence, the two ends of a frame too often belong to different clauses.
MAX_SENTENCE_WORDS = 40
# A longer question tells a story, and later sentences have moved on from it.
MAX_QUESTION_WORDS, OPENING_SENTENCES = 12, 3
# A target's cue is in its own last word or one of the next few.
CUE_WORDS = 4

# `source` and `target` are keys, and `action` is the source with its verb (청약철회 for 청약을 철회),
# preferred if it is an entity. `first` and `last` are the positions of the words that make the claim.
_CLAIMS = pl.Schema(
    {**dict.fromkeys(("kind", "source", "action", "target"), pl.String), "first": pl.UInt32, "last": pl.UInt32}
)
Claim = tuple[str, str, str, str, int, int]
_QUESTION = re.compile("(?:[나가까]요|[습입합됩]니까)$")
# These add nothing to their object: 청약철회를 신청.
_LIGHT_VERBS = (
    "",
    "신청",
    "요청",
    "요구",
    "청구",
    "접수",
    "행사",
    "진행",
    "처리",
    "완료",
    "제출",
    "신고",
    "통보",
    "확인",
)


def _worth_reading(sequence: WordSequence, mentions: Mentions, types: pl.Series) -> dict[str, np.ndarray]:
    """For each frame, the sentences of answers that hold its cue."""
    sentence, reading = sequence.words["sentence"].to_numpy(), sequence.words["reading"].to_numpy()
    stating = ~sequence.words["in_title"].to_numpy()
    short = np.bincount(sentence) <= MAX_SENTENCE_WORDS
    typed = mentions.rows.filter(types.is_not_null().gather(mentions.rows["spelling"]))
    found = {}
    for kind, frame in FRAMES.items():
        if frame.target:
            ends = typed["last"].filter(types.gather(typed["spelling"]).str.contains(frame.target)).to_numpy()
            near = np.minimum(np.add.outer(ends, np.arange(CUE_WORDS)), len(reading) - 1)
            cued = sequence.readings["word"].gather(reading[near.ravel()]).str.contains(frame.cue).to_numpy()
            at = ends[cued.reshape(near.shape).any(axis=1)]
        else:
            at = np.flatnonzero(sequence.readings["word"].str.contains(frame.cue).to_numpy()[reading])
        found[kind] = np.unique(sentence[at[stating[at] & short[sentence[at]]]])
    return found


def _questions(sequence: WordSequence, sentences: np.ndarray) -> dict[int, int]:
    """For those of the sentences that open an answer, the question before them, if that is one short sentence."""
    words = sequence.words
    titles = words.select("document", "sentence").filter(words["in_title"]).group_by("document")
    asked = titles.agg(pl.col("sentence").min(), words=pl.len(), last=pl.col("sentence").max())
    asked = asked.filter(pl.col("words") <= MAX_QUESTION_WORDS, pl.col("sentence") == pl.col("last"))
    return {
        int(question) + step: int(question)
        for step in range(OPENING_SENTENCES, 0, -1)
        for question in np.intersect1d(asked["sentence"].to_numpy() + step, sentences) - step
    }


def _key(name: Name) -> str:
    return "".join(noun.key for noun in name)


def _claims(kind: str, found: Finding, question: Sequence[Part]) -> Iterator[Claim]:
    source = found.source
    if source is None and re.search(FRAMES[kind].asked, "".join(part.text for part in question)):
        source = subject_of_question(question)
    key = action = _key(source or ())
    if found.verb not in _LIGHT_VERBS and not key.endswith(found.verb):
        action += found.verb * bool(key)
        # What has the deadline in 상품을 7일 안에 반품 is the 반품.
        if kind == "HAS_DEADLINE" and found.verb not in VAGUE:
            key = found.verb
    if not key or (kind == "HAS_DEADLINE" and key.endswith(("일", "율"))):
        return
    for target in found.targets:
        quoted = [*target, *(found.source or ())]
        yield kind, key, action, _key(target), min(noun.first for noun in quoted), max(noun.last for noun in quoted)


def find_claims(sequence: WordSequence, mentions: Mentions, types: pl.Series) -> pl.DataFrame:
    """A question or a denial claims nothing. `types` has the entity type of each spelling, or null."""
    cued = _worth_reading(sequence, mentions, types)
    sentences = np.concatenate(list(cued.values()))
    questions = _questions(sequence, sentences)
    statements = read_statements(sequence, mentions, types, np.union1d(sentences, np.fromiter(questions.values(), int)))
    claims: list[Claim] = []
    for kind, frame in FRAMES.items():
        for sentence in cued[kind].tolist():
            parts = statements[sentence]
            if _QUESTION.search(parts[-1].text):
                continue
            question = statements[questions[sentence]] if sentence in questions else []
            for at, part in enumerate(parts):
                for found in frame.find(parts, at) if part.nouns else ():
                    claims += _claims(kind, found, question)
    return pl.DataFrame(claims, _CLAIMS, orient="row")
