"""The one search path: a stored build, loaded into memory."""

from collections.abc import Mapping
from dataclasses import dataclass

from graph_build.config import Collection, Environment, collection_name
from graph_build.errors import InputError
from graph_build.history import Build
from graph_build.models.access import open_models
from graph_build.pipeline.golden import read_golden
from graph_build.pipeline.kinds import load_kind
from graph_build.search.evaluation import Evaluation, evaluate
from graph_build.search.golden import resolve_golden
from graph_build.search.results import Evidence, Ranker, Result
from graph_build.sources.text import normalise
from graph_build.store import builds, tables
from graph_build.store.database import connect

# Room for a pasted e-mail, or for the whole description of an agent's task.
MAX_QUESTION_LENGTH = 20_000
MAX_HITS = 1_000


@dataclass(frozen=True)
class Searcher:
    """One build. It needs no database, and any number of threads may share it."""

    build: Build
    ranker: Ranker

    def search(self, question: str, k: int = 3, *, explain: bool = False) -> Result:
        """The best `k` distinct documents, each with its best passage."""
        return self.ranker.search(checked_question(question, k), k, explain=explain)

    def evidence(self, question: str, k: int = 3) -> Evidence:
        """What to give an answering model: at most `k` passages that differ, and facts from the graph."""
        return self.ranker.evidence(checked_question(question, k), k)

    def evaluate(self, golden: str | None = None) -> Evaluation:
        """On a spreadsheet or a BEIR folder; by default, the one that the build was configured with."""
        if not (location := golden or settings_of(self.build).search.golden):
            raise InputError(f'"{self.build.collection}" has no golden set. Name one, or set `search.golden`.')
        questions = resolve_golden(read_golden(location), self.ranker.documents())
        if not any(question.gold for question in questions):
            raise InputError(
                f'{location}: none of its expected answers is in "{self.build.collection}". Check that it is the '
                "golden set of this collection, and that its ids are those that a search shows."
            )
        return evaluate(self.ranker, questions)


def checked_question(question: str, k: int = 1) -> str:
    """The question as a ranker takes it, if it and `k` are within the limits."""
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(f"The question has {len(question):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,}.")
    if not 1 <= k <= MAX_HITS:
        raise InputError(f"k is {k}. Ask for 1 to {MAX_HITS:,} hits.")
    if not (question := normalise(question).strip()):
        raise InputError("The question is empty. Write what to search for.")
    return question


def settings_of(build: Build) -> Collection:
    """What a search needs of a build's settings. The rest may be those of another release."""
    wanted = {name: build.settings[name] for name in ("embedder", "llm", "search") if name in build.settings}
    return Collection(name=build.collection, kind=build.kind, **wanted)


def open_ranker(build: Build, artefacts: Mapping[str, bytes]) -> Ranker:
    settings = settings_of(build)
    return load_kind(build.kind).open_ranker(artefacts, settings, open_models(settings.embedder, settings.llm))


def open_search(name: str, environment: Environment | None = None, build: int | None = None) -> Searcher:
    """The live build of a collection, or the one with the given number."""
    name = collection_name(name)
    with connect(environment or Environment.read()) as database:
        chosen = builds.get(database, name, build) if build else builds.require_live(database, name)
        artefacts = tables.read_artefacts(database, chosen.id)
    return Searcher(chosen, open_ranker(chosen, artefacts))
