"""From evidence to weighted edges."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from graph_build.graph import EDGES, WEIGHT_DECIMALS
from graph_build.search.identifiers import tokenise
from graph_build.search.order import cycles
from graph_build.skills.profile import Profile
from graph_build.skills.schema import ALTERNATIVE, DEPENDENCY, SEMANTIC, WORKFLOW, Link
from graph_build.skills.vectors import Counts

# Cosines of whole texts: unrelated skills, two write-ups of one job, and copies.
MIN_LIKENESS, ALTERNATIVE_LIKENESS, COPY_LIKENESS = 0.08, 0.55, 0.95

# An output matches an input if they share this much of their tokens, other than those that fit anything.
MIN_OVERLAP = 0.6
_VAGUE = frozenset(
    tokenise(
        "input output in out file data result report text path name format content example my new test sample config "
        "metadata json csv txt md yaml yml xml html pdf png jpg svg wav mp3 mp4 파일 입력 출력 결과 데이터"
    )
)
# What more skills than this produce is too general to say which of them is meant.
MAX_PRODUCERS = 20
MATCHED_TRUST = 0.7

# How many reported uses the evidence of the texts is worth, and how far apart two steps of a use may be.
PRIOR_USES, USE_WINDOW = 2, 8
# Any two skills may meet once by chance, so this much of their first success is not counted.
CHANCE_USES = 0.75
MIN_WEIGHT = 10**-WEIGHT_DECIMALS


def similar(counts: Counts, neighbours: int) -> list[Link]:
    return [
        Link(source, target, ALTERNATIVE if cosine >= ALTERNATIVE_LIKENESS else SEMANTIC, cosine, "similarity")
        for source, target, cosine in counts.neighbours(neighbours)
        if cosine >= MIN_LIKENESS
    ]


def matched(profiles: Sequence[Profile], declares_inputs: Sequence[bool], counts: Counts) -> Iterator[Link]:
    """For each input, the one skill whose output fits it best."""
    producers: dict[str, list[tuple[int, frozenset[str], str]]] = defaultdict(list)
    for row, profile in enumerate(profiles):
        taken = set(map(_telling, profile.inputs))
        for output in profile.outputs:
            # A skill that needs the thing itself only passes it on.
            if (tokens := _telling(output)) not in taken:
                for token in tokens:
                    producers[token].append((row, tokens, output))
    fits = [
        (row, wanted, producer, output, overlap)
        for row, profile in enumerate(profiles)
        for wanted, tokens in zip(profile.inputs, map(_telling, profile.inputs), strict=True)
        for producer, made, output in {
            one for token in tokens if len(producers[token]) <= MAX_PRODUCERS for one in producers[token]
        }
        if producer != row and (overlap := len(tokens & made) / len(tokens | made)) >= MIN_OVERLAP
    ]
    likeness = counts.likeness([fit[0] for fit in fits], [fit[2] for fit in fits])
    best = {}
    for cosine, (row, wanted, producer, output, overlap) in sorted(
        zip(likeness, fits, strict=True), key=lambda pair: (pair[1][-1], pair)
    ):
        # What was only read off the text may be an example's file name, so the skills must share a subject too.
        if declares_inputs[row] or MIN_LIKENESS <= cosine < ALTERNATIVE_LIKENESS:
            best[row, wanted] = Link(
                row, producer, DEPENDENCY, MATCHED_TRUST * overlap, "match", f"{output} → {wanted}"
            )
    yield from best.values()


def _telling(item: str) -> frozenset[str]:
    return frozenset(tokenise(item)) - _VAGUE


def without_guessed_cycles(links: Sequence[Link], skills: int) -> list[Link]:
    """Outputs and inputs that go round in a circle only show that the skills are used together."""
    needs = [(link.source, link.target) for link in links if link.kind == DEPENDENCY]
    circle = {row: number for number, rows in enumerate(cycles(needs, skills)) for row in rows}
    return [
        link._replace(kind=WORKFLOW)
        if link.origin == "match" and circle.get(link.source, -1) == circle.get(link.target)
        else link
        for link in links
    ]


def weigh(links: Sequence[Link], counts: Counts, ids: Sequence[str], feedback: pl.DataFrame | None) -> pl.DataFrame:
    """One edge for each pair and kind, from its most trusted evidence and from the reported uses of the pair."""
    chosen = {link[:3]: link for link in sorted(links, key=lambda link: (link.trust, link))}
    cited = Counter((target, kind) for _, target, kind in chosen)
    likeness = counts.likeness([key[0] for key in chosen], [key[1] for key in chosen])
    weights = {
        # An edge says more if the two share a subject, and less if many skills have one to the same target.
        key: link.trust * (0.8 + 0.2 * cosine) / (1 + 0.1 * math.log(cited[key[1:]]))
        for (key, link), cosine in zip(chosen.items(), likeness.tolist(), strict=True)
    }
    worked, failed = _uses(feedback, ids)
    for source, target in worked:
        if (source, target, DEPENDENCY) not in chosen and (target, source, DEPENDENCY) not in chosen:
            chosen.setdefault((source, target, WORKFLOW), Link(source, target, WORKFLOW, 0, "feedback"))
    rows = []
    for key, link in sorted(chosen.items()):
        properties: dict[str, str | int] = {"origin": link.origin, "evidence": link.evidence}
        weight = weights.get(key, 0.0)
        good, bad = (uses[key[:2]] + uses[key[1], key[0]] for uses in (worked, failed))
        if good or bad:
            credit = max(good - CHANCE_USES, 0)
            weight = (PRIOR_USES * weight + credit) / (PRIOR_USES + credit + bad)
            properties |= {"worked": good, "failed": bad}
        rows.append((*key, max(round(weight, WEIGHT_DECIMALS), MIN_WEIGHT), json.dumps(properties, ensure_ascii=False)))
    return pl.DataFrame(rows, EDGES, orient="row")


def _uses(feedback: pl.DataFrame | None, ids: Sequence[str]) -> tuple[Counter[tuple[int, int]], ...]:
    """How often each pair, the earlier skill first, worked and failed."""
    rows = {name: row for row, name in enumerate(ids)}
    worked, failed = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for used, success, times in () if feedback is None else feedback.iter_rows():
        steps = [rows[name] for name in dict.fromkeys(used) if name in rows]
        for at, earlier in enumerate(steps, 1):
            for later in steps[at : at + USE_WINDOW]:
                (worked if success else failed)[earlier, later] += times
    return worked, failed
