"""Finds the skills for a task: its best matches seed a walk through the graph, which adds what they go with."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import Models
from graph_build.search.order import callable_order
from graph_build.search.packing import unpack
from graph_build.search.pagerank import pagerank, transitions
from graph_build.search.results import GRAPH_STAGE, Evidence, Fact, Hit, Result
from graph_build.search.scores import Scores, best, scaled
from graph_build.search.selection import cut, diversify
from graph_build.search.trace import conclude
from graph_build.skills.bundle import Bundle, Entry, fill
from graph_build.skills.index import ARTEFACT, VERSION, TextIndex
from graph_build.skills.profile import SUMMARY_LENGTH, shorten
from graph_build.skills.schema import DEPENDENCY, REVERSE

# The softmax that turns the best matches into seeds, PageRank's α, and what the walk may add to a match of up to 1.
SEEDS, TEMPERATURE, RESTART, GRAPH_WEIGHT = 20, 0.1, 0.5, 1.0
# The weight of an edge from each skill to itself. Without it, a skill's only edge would carry all, however weak.
STAY = 0.2
# What one of the best skills needs is worth this share of its score, even if it shares no word with the task.
LEADERS, PREREQUISITE_SHARE = 3, 0.9
# The cosine between a task and its best skill at which confidence is one half.
EVEN_COSINE = 0.12
# A bundle holds up to this many matches, with at least this share of the best one's score, and what they need.
BUNDLE_SKILLS, BUNDLE_CUT = 10, 0.15


class SkillRanker:
    def __init__(self, artefacts: Mapping[str, bytes], _: Collection, models: Models) -> None:
        parts = unpack(artefacts, ARTEFACT, VERSION)
        self._text = TextIndex(parts, models.embed_queries)
        self._skills: pl.DataFrame = parts["skills"]
        self._edges: pl.DataFrame = parts["edges"]
        self._ids: list[str] = self._skills["id"].to_list()
        self._rows = {name: row for row, name in enumerate(self._ids)}
        rows = pl.int_range(len(self._ids), dtype=pl.UInt32)
        loops = pl.select(source=rows, target=rows, kind=pl.lit(""), weight=pl.lit(STAY))
        self._flows = transitions(pl.concat([self._edges, loops]), len(self._ids), REVERSE)
        needs = self._edges.filter(kind=DEPENDENCY)
        by_source = dict(needs.group_by("source").agg("target").iter_rows())
        self._needs: list[list[int]] = [by_source.get(row, []) for row in range(len(self._ids))]
        self._strengths = {(source, target): weight for source, target, _, weight in needs.iter_rows()}

    def documents(self) -> pl.DataFrame:
        return self._skills.select("id", title="name", text="description")

    def prerequisites(self, id: str) -> list[str]:
        """All that a skill needs, directly or not, each after what it needs itself."""
        if id not in self._rows:
            raise InputError(f'There is no skill "{id}". Use the name of its folder, as a search shows it.')
        return [self._ids[row] for row in callable_order([self._rows[id]], self._needs.__getitem__)[:-1]]

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        degraded: list[str] = []
        stages, cosines = self._text.match(question, degraded)
        *_, matches = stages.values()
        stages[GRAPH_STAGE], walked = self._spread(matches)

        def hit(row: int, score: float) -> Hit:
            name = self._ids[row]
            return Hit(
                name,
                self._skills["name"][row],
                self._skills["description"][row],
                score,
                path=self._path(row, walked) if explain else (),
                details={"prerequisites": self.prerequisites(name)},
            )

        cosine = float(cosines[best(matches, 1)].sum())
        result = conclude(stages, k, self._ids, hit, explain=explain)
        return replace(result, confidence=cosine / (cosine + EVEN_COSINE), degraded=degraded)

    def _spread(self, matches: Scores) -> tuple[Scores, Scores]:
        """The final scores, and the walk's own."""
        seeded = best(matches, SEEDS)
        if not len(seeded):
            return matches, matches
        seeds = np.zeros(len(matches))
        seeds[seeded] = np.exp((matches[seeded] - 1) / TEMPERATURE)
        walked = scaled(pagerank(self._flows, seeds, RESTART))
        # The best match stays first: the graph is there to complete an answer, not to replace it.
        lift = np.sqrt(walked)
        lift[seeded[0]] = 1
        scores = (matches + GRAPH_WEIGHT * lift) / (1 + GRAPH_WEIGHT)
        for row in reversed(callable_order(best(scores, LEADERS).tolist(), self._needs.__getitem__)):
            for needed in self._needs[row]:
                share = PREREQUISITE_SHARE * np.sqrt(self._strengths[row, needed])
                scores[needed] = max(scores[needed], share * scores[row])
        return scores, walked

    def _path(self, row: int, walked: Scores) -> list[str]:
        """The edge over which most relevance came from a skill that has more of it."""
        flows = [
            (walked[other] * weight * share, [self._ids[other], arrow, self._ids[row]])
            for source, target, kind, weight in self._edges.filter(
                (pl.col("source") == row) | (pl.col("target") == row)
            ).iter_rows()
            for other, share, arrow in [
                (source, 1, f"-{kind}→") if target == row else (target, REVERSE[kind], f"←{kind}-")
            ]
            if walked[other] > walked[row]
        ]
        return max(flows)[1] if flows else []

    def evidence(self, question: str, k: int) -> Evidence:
        result = self.search(question, 2 * k)
        hits = diversify(cut(result.hits), k)
        facts = [
            Fact(DEPENDENCY, f"{hit.id} needs {', '.join(needed)} first.", hit.id)
            for hit in hits
            if (needed := hit.details["prerequisites"])
        ]
        return Evidence(replace(result, hits=hits), facts)

    def bundle(self, question: str, budget: int) -> Bundle:
        """The skills for a task, each after those that it needs, in at most `budget` tokens."""
        result = self.search(question, BUNDLE_SKILLS)
        hits = [hit for hit in result.hits if hit.score >= BUNDLE_CUT * result.hits[0].score]
        groups = ([self._entry(name) for name in (*hit.details["prerequisites"], hit.id)] for hit in hits)
        return fill(groups, budget, result.degraded)

    def _entry(self, name: str) -> Entry:
        skill = self._skills.row(row := self._rows[name], named=True)
        needs = [self._ids[needed] for needed in self._needs[row]]
        summary = shorten(skill["description"], SUMMARY_LENGTH)
        return Entry(name, skill["location"], needs, summary, skill["entry_points"], skill["cautions"])
