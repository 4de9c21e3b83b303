"""The Python API. The HTTP and MCP servers are thin layers over the same Client."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

from graph_build.config import Environment
from graph_build.config.section import anchored
from graph_build.errors import GraphBuildError, InputError, NotFoundError, machine_errors, raise_first
from graph_build.history import Build
from graph_build.pipeline import operations, reports
from graph_build.pipeline.following import Follower, Status
from graph_build.pipeline.operations import Outcome
from graph_build.pipeline.run import Run
from graph_build.pipeline.searching import Searcher, checked_question
from graph_build.pipeline.settings import find_collection
from graph_build.pipeline.work import WorkFolder
from graph_build.search.browsing import Neighbourhood, Node, Quotation
from graph_build.search.results import Evidence, Result
from graph_build.store import feedback
from graph_build.store.database import connect

DEFAULT_BUDGET = 2_000


@dataclass(frozen=True)
class Entity(Node):
    """A node, with the whole text if it is a document, a tool or a skill."""

    text: str | None = None


class Bundle(Protocol):
    """The skills for a task, written out for an agent."""

    @property
    def text(self) -> str: ...

    @property
    def omitted(self) -> Sequence[str]:
        """The skills that match, but did not fit."""

    @property
    def degraded(self) -> Sequence[str]: ...

    def as_json(self) -> dict[str, Any]: ...


class Client:
    """Builds collections and answers from their live builds. Any number of threads may share one.

    It follows builds that other processes publish or roll back, and answers from memory while PostgreSQL is down.
    With `preload`, it loads every collection in the background rather than each on first use.
    """

    def __init__(self, config: str | os.PathLike[str] | None = None, *, preload: bool = False) -> None:
        self._config = Path(config).absolute() if config else None
        self._environment = Environment.read()
        with machine_errors():
            self._follower = Follower(self._environment, preload=preload)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops following, and lets the private PostgreSQL cluster stop."""
        self._follower.close()

    def build(self, collection: str, *sources: str | os.PathLike[str], full: bool = False, **settings: Any) -> Outcome:
        """Builds, audits and publishes. Raises BuildBlockedError if the audit refuses.

        `sources` and `settings` are laid over the collection's entry in graph-build.toml, if it has one.
        """
        if sources:
            settings["sources"] = [anchored(os.fspath(source)) for source in sources]
        with self._run(collection, settings) as run:
            outcome = operations.build(run, full=full)
        self._conclude(outcome.failures)
        return outcome

    def accept(self, collection: str, reason: str) -> Build:
        """Publishes the newest build, which the audit blocked, on purpose."""
        with self._run(collection) as run:
            accepted = operations.accept(run, reason)
            self._conclude(operations.follow_up(run))
        return accepted

    def rollback(self, collection: str) -> Build:
        """Makes the previous build live again, and returns it."""
        with self._run(collection) as run:
            earlier = operations.roll_back(run)
            self._conclude(operations.follow_up(run))
        return earlier

    def search(self, collection: str, question: str, k: int = 3, *, explain: bool = False) -> Result:
        """The best `k` distinct documents, each with its best passage. `details["build"]` says which build answered."""
        searcher = self._follower.searcher(collection)
        return self._signed(searcher.search(question, k, explain=explain), searcher)

    def evidence(self, collection: str, question: str, k: int = 3) -> Evidence:
        """What to give an answering model: at most `k` passages that differ, and facts from the graph."""
        searcher = self._follower.searcher(collection)
        found = searcher.evidence(question, k)
        return replace(found, result=self._signed(found.result, searcher))

    def find(self, collection: str, text: str = "", kind: str | None = None, limit: int = 20) -> list[Node]:
        """Nodes whose label or alias holds the text. Without a text, the best connected."""
        return self._follower.browser(collection).find(text, kind, limit)

    def entity(self, collection: str, name: str) -> Entity:
        """Any node, by its id, its label, an alias or the id that a search shows."""
        browser = self._follower.browser(collection)
        if browser.hit_id(node := browser.node(name)) is None:
            return Entity(**vars(node))
        searcher, browser = self._follower.both(collection)  # only the search index has the whole text
        node = browser.node(name)
        texts = searcher.ranker.documents().filter(id=browser.hit_id(node))["text"].to_list()
        return Entity(**vars(node), text=texts[0] if texts else None)

    def neighbours(self, collection: str, name: str, limit: int = 10, kinds: Sequence[str] = ()) -> Neighbourhood:
        """A node's strongest `limit` edges of each kind and direction, or of the given kinds only."""
        return self._follower.browser(collection).neighbours(name, limit, _listed(kinds))

    def sentences(self, collection: str, source: str, target: str) -> list[Quotation]:
        """Up to three sentences of the corpus behind the edge between two nodes."""
        return self._follower.browser(collection).sentences(source, target)

    def topics(self, collection: str, limit: int = 50) -> list[Node]:
        """The largest topics of an FAQ. A topic's entities are its neighbours."""
        return self.find(collection, kind="Topic", limit=limit) if self.status(collection).kind == "faq" else []

    def prerequisites(self, collection: str, name: str) -> list[str]:
        """The ids of what must come before a tool or a skill, in an order in which to use them."""
        searcher, browser = self._follower.both(collection)
        ranker = _of_kind(searcher, "Prerequisites", "api", "skills")
        node = browser.node(name, documents_only=True)
        return list(ranker.prerequisites(browser.hit_id(node)))

    def bundle(self, collection: str, question: str, budget: int = DEFAULT_BUDGET) -> Bundle:
        """The skills for a task, prerequisites first, within a budget of tokens."""
        ranker = _of_kind(self._follower.searcher(collection), "Bundles", "skills")
        bundle: Bundle = ranker.bundle(checked_question(question), budget)
        return bundle

    def feedback(self, collection: str, used: Sequence[str], worked: bool) -> None:
        """Records which tools or skills were used together, in order. The next build weighs its edges by it."""
        name = self.status(collection).collection
        with connect(self._environment) as database:
            feedback.record(database, name, _listed(used), worked)

    def collections(self) -> list[Status]:
        return self._follower.statuses()

    def status(self, collection: str) -> Status:
        return self._follower.status(collection)

    def report(self, collection: str, build: int) -> str:
        """A build's report, as one HTML page."""
        name = self.status(collection).collection
        with connect(self._environment) as database:
            try:
                return reports.fullest_report(database, WorkFolder(self._environment.work_url), name, build)
            except InputError as error:
                raise NotFoundError(str(error)) from None

    @property
    def connected(self) -> bool:
        """Whether PostgreSQL answers. While it does not, nothing new is seen."""
        return self._follower.connected

    def answers_at_once(self, collection: str) -> bool:
        """Whether a search would wait for nothing, neither a load nor a model, so that an event loop may call it."""
        build = self._follower.in_memory(collection)
        return build is not None and not build.settings.get("embedder") and not build.settings.get("llm")

    def refresh(self) -> None:
        """Waits for the move to the live builds, which otherwise happens in the background."""
        self._follower.refresh()

    def _run(self, collection: str, settings: Mapping[str, Any] | None = None) -> Run:
        return Run(find_collection(collection, self._config, settings), self._environment)

    def _conclude(self, failures: Sequence[GraphBuildError]) -> None:
        self.refresh()
        raise_first(failures)

    def _signed(self, result: Result, searcher: Searcher) -> Result:
        problem = self.status(searcher.build.collection).problem
        degraded = [*result.degraded, problem] if problem else result.degraded
        return replace(result, degraded=degraded, details={**result.details, "build": searcher.build.id})


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _of_kind(searcher: Searcher, what: str, *kinds: str) -> Any:
    """The ranker, whose further methods only some kinds of graph have."""
    if searcher.build.kind not in kinds:
        raise InputError(
            f'"{searcher.build.collection}" is of kind {searcher.build.kind}. {what} are for collections of kind '
            f"{' or '.join(kinds)}."
        )
    return searcher.ranker
