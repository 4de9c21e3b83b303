"""Keeps the live build of each collection in memory, and moves on when another becomes live.

A request never waits for a move, nor for the database: it takes whichever whole build is in memory.
"""

import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from graph_build.config import Environment, collection_name
from graph_build.errors import GraphBuildError, InputError, NotFoundError, ServiceError
from graph_build.history import Build
from graph_build.pipeline.kinds import load_kind
from graph_build.pipeline.searching import Searcher, open_search
from graph_build.search.browsing import Browser
from graph_build.store import builds, tables
from graph_build.store.database import Database, connect, database_url

POLL_SECONDS = 0.5
# A server that has said nothing for this long counts as down, though its connection is still open.
SILENCE_SECONDS = 10
# Before another try at a build that is itself at fault, such as one made by another release.
RELOAD_SECONDS = 30
SHOWN_NAME_LENGTH = 100

# A row changes whenever its collection's status does.
_CHANGES = """
SELECT name, last_good_at, live_build, (
    SELECT array_agg(id || state ORDER BY id)
    FROM (SELECT id, state FROM graph_build.builds WHERE collection = name ORDER BY id DESC LIMIT 30) AS recent
) AS states
FROM graph_build.collections WHERE EXISTS (SELECT FROM graph_build.builds WHERE collection = name) ORDER BY name
"""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    """A collection as PostgreSQL last described it."""

    collection: str
    live: Build | None
    builds: Sequence[Build]  # newest first
    last_good_at: datetime | None  # the last run that published a build, or found the input unchanged
    serving: int | None = None  # the build in memory
    problem: str | None = None  # why that is not the live one

    @property
    def kind(self) -> str:
        return (self.live or self.builds[0]).kind


class _Loaded(NamedTuple):
    """The parts of one build that have been asked for."""

    build: Build
    searcher: Searcher | None = None
    browser: Browser | None = None


@dataclass
class _Slot:
    """What is in memory of one collection. Whoever loads holds the lock; readers need none."""

    loaded: _Loaded | None = None
    problem: str | None = None
    retry_at: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Follower:
    """With `preload`, every collection is loaded whole; otherwise each part is loaded when it is first used."""

    def __init__(self, environment: Environment, *, preload: bool) -> None:
        self._environment, self._preload = environment, preload
        self._seen: dict[str, tuple[tuple[Any, ...], Status]] = {}
        self._slots: dict[str, _Slot] = {}
        self._heard_at: float | None = None
        self._looking, self._closed = threading.Lock(), threading.Event()
        self._process = os.getpid()
        with ExitStack() as stack:
            stack.enter_context(database_url(environment))
            self._look_now()
            self._cluster = stack.pop_all()
        self._watcher = threading.Thread(target=self._watch, name="graph-build-follower", daemon=True)
        self._watcher.start()

    def close(self) -> None:
        if os.getpid() == self._process:  # a forked child shares its parent's hold on the cluster
            self._closed.set()
            self._watcher.join(SILENCE_SECONDS)
            self._cluster.close()
            self._slots = {}

    @property
    def connected(self) -> bool:
        return self._heard_at is not None and time.monotonic() - self._heard_at < SILENCE_SECONDS

    def statuses(self) -> list[Status]:
        self._check_open()
        return [self.status(name) for name in self._seen]

    def status(self, name: str) -> Status:
        name = self._known(name)
        seen, slot = self._seen[name][1], self._slot(name)
        serving = slot.loaded.build.id if slot.loaded else None
        return Status(name, seen.live, seen.builds, seen.last_good_at, serving, slot.problem)

    def in_memory(self, name: str) -> Build | None:
        """The build that can be searched at once. Never waits."""
        loaded = slot.loaded if (slot := self._slots.get(name)) and name in self._seen else None
        return loaded.build if loaded and loaded.searcher else None

    def searcher(self, name: str) -> Searcher:
        loaded = self._slot(name := self._known(name)).loaded
        while not (loaded and loaded.searcher):
            loaded = self._load(name, search=True)
        return loaded.searcher

    def browser(self, name: str) -> Browser:
        loaded = self._slot(name := self._known(name)).loaded
        while not (loaded and loaded.browser):
            loaded = self._load(name, browse=True)
        return loaded.browser

    def both(self, name: str) -> tuple[Searcher, Browser]:
        """Of one build."""
        loaded = self._slot(name := self._known(name)).loaded
        while not (loaded and loaded.searcher and loaded.browser):
            loaded = self._load(name, search=True, browse=True)
        return loaded.searcher, loaded.browser

    def refresh(self) -> None:
        """Returns once what is in memory is live, or has failed to load."""
        self._check_open()
        self._look_now()
        for name in self._behind():
            self._move(name)

    def _slot(self, name: str) -> _Slot:
        return self._slots.get(name) or self._slots.setdefault(name, _Slot())

    def _known(self, name: str) -> str:
        self._check_open()
        name = collection_name(name)
        if name not in self._seen and self.connected:
            self._look_now()  # it may have been built a moment ago
        if name not in self._seen:
            known = ", ".join(self._seen)
            hint = f"The collections are: {known}." if known else "Build one with `graph-build build`."
            shown = name[:SHOWN_NAME_LENGTH].encode(errors="replace").decode()
            raise NotFoundError(f'There is no collection "{shown}". {hint}')
        return name

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise InputError("This client is closed. Use it inside its `with` block, or make another.")
        # Neither our threads nor those of polars survive a fork: answers would go stale, or never come.
        if os.getpid() != self._process:
            raise InputError("This client was made before a fork. Make one in each worker, and none in their parent.")

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                with connect(self._environment) as database:
                    while not self._closed.is_set():
                        self._look(database)
                        for name in self._behind():
                            slot = self._slot(name)
                            if not slot.lock.locked() and time.monotonic() >= slot.retry_at:
                                threading.Thread(target=self._move, args=[name], daemon=True).start()
                        self._closed.wait(POLL_SECONDS)
            except (GraphBuildError, OSError) as error:
                if self._heard_at is not None:
                    log.warning("%s Answering from the builds in memory meanwhile.", error)
                self._heard_at = None

    def _look_now(self) -> None:
        with connect(self._environment) as database:
            self._look(database)

    def _look(self, database: Database) -> None:
        # Held throughout, so that an older look cannot overwrite a newer one.
        with self._looking:
            seen = {}
            for row in database.execute(_CHANGES).fetchall():
                name, last_good_at, *_ = row
                if name in self._seen and self._seen[name][0] == row:
                    seen[name] = self._seen[name]
                else:
                    live, history = builds.live(database, name), builds.history(database, name)
                    seen[name] = row, Status(name, live, history, last_good_at)
                    self._slot(name).retry_at = 0
            if self._seen and self._heard_at is None:
                log.info("PostgreSQL answers again.")
            self._seen, self._heard_at = seen, time.monotonic()

    def _behind(self) -> list[str]:
        behind = []
        for name, (_, status) in self._seen.items():
            slot = self._slot(name)
            if status.live and (not _same(slot.loaded.build, status.live) if slot.loaded else self._preload):
                behind.append(name)
            elif slot.loaded:
                slot.problem = None
        return behind

    def _move(self, name: str) -> None:
        slot = self._slot(name)
        try:
            self._load(name)
        except Exception as error:
            expected = isinstance(error, GraphBuildError)
            problem = f'The live build of "{name}" could not be loaded: {error if expected else type(error).__name__}'
            if problem != slot.problem and not self._closed.is_set():
                log.error("%s", problem, exc_info=not expected)
            slot.problem = problem
            slot.retry_at = time.monotonic() + (0 if isinstance(error, ServiceError) else RELOAD_SECONDS)

    def _load(self, name: str, *, search: bool = False, browse: bool = False) -> _Loaded:
        """Loads as much of the live build as was in use of the last one, and only then lets requests see it."""
        slot = self._slot(name)
        with slot.lock:
            if not self._seen[name][1].live:
                self._look_now()
            if not (live := self._seen[name][1].live):
                raise NotFoundError(f'"{name}" has no published build yet. `graph-build status {name}` says why.')
            last = slot.loaded or _Loaded(live)
            _, searcher, browser = last if _same(last.build, live) else _Loaded(live)
            if not searcher and (search or self._preload or last.searcher):
                searcher = open_search(name, self._environment, live.id)
                if not search:
                    with suppress(GraphBuildError):
                        searcher.search(name, 1)  # models load on first use, which no request should wait for
            if not browser and (browse or self._preload or last.browser):
                with connect(self._environment) as database:
                    browser = Browser(tables.read_graph(database, live.id), load_kind(live.kind).schema)
            if not slot.loaded or not _same(last.build, live):
                log.info('Loaded build %d of "%s".', live.id, name)
            slot.loaded, slot.problem = _Loaded(live, searcher, browser), None
            return slot.loaded


def _same(one: Build, other: Build) -> bool:
    # A database that is restored or made anew gives out the same numbers again.
    return (one.id, one.started_at) == (other.id, other.started_at)
