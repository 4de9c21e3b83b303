"""Which hits are worth an answering model's attention: a dynamic cut, and MMR against near-duplicates."""

from collections.abc import Sequence

from graph_build.search.results import Hit

# A hit with less than this share of the best one's score is seldom the answer.
CUT = 0.7
# MMR's weight of relevance against novelty.
RELEVANCE = 0.7
# Passages that share this much of their text say the same thing.
DUPLICATE = 0.9


def letters(text: str) -> str:
    """The letters and digits alone, so that spacing and punctuation make no difference."""
    return "".join(filter(str.isalnum, text.lower()))


def trigrams(text: str) -> set[str]:
    plain = letters(text)
    return {plain[at : at + 3] for at in range(len(plain) - 2)} or {plain}


def cut(hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= CUT * hits[0].score]


def diversify(hits: Sequence[Hit], k: int) -> list[Hit]:
    """Up to `k` of the ranked hits, by maximal marginal relevance. A near-copy of a chosen hit is left out."""
    grams = [trigrams(f"{hit.title} {hit.text}") for hit in hits]
    likeness = dict.fromkeys(range(len(hits)), 0.0)
    chosen: list[Hit] = []
    while likeness and len(chosen) < k:
        taken = max(
            likeness, key=lambda at: RELEVANCE * hits[at].score / hits[0].score - (1 - RELEVANCE) * likeness[at]
        )
        chosen.append(hits[taken])
        overlap = {at: len(grams[at] & grams[taken]) / len(grams[at] | grams[taken]) for at in likeness}
        likeness = {at: max(likeness[at], shared) for at, shared in overlap.items() if shared < DUPLICATE}
    return chosen
