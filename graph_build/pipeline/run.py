"""What the stages of one process share: the collection, the database, the work folder and the clock."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from graph_build.config import Collection, Environment
from graph_build.errors import machine_errors
from graph_build.kind import Kind
from graph_build.pipeline.kinds import load_kind
from graph_build.pipeline.work import Handover, WorkFolder
from graph_build.store import builds
from graph_build.store.database import Database, connect, database_errors

# Told the stage's name, and the steps done and in all (0 and 0 when it begins).
Observer = Callable[[str, int, int], None]
# At Python's own threshold, searching a large API description for garbage takes over a third of its build.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()[0]
    if not 0 < usual < OBJECTS_BETWEEN_COLLECTIONS:  # the caller's choice, or that of a build in another thread
        yield
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(usual)


@dataclass(frozen=True)
class Ticket:
    """All that passes between stages besides the hand-over's files. It fits in an XCom."""

    build: int
    shards: int = 0  # none, if the input is unchanged; `build` is then the live one
    folder: str = ""
    full: bool = False


@dataclass
class Run:
    collection: Collection
    environment: Environment
    observer: Observer = lambda stage, done, total: None
    # Whether all stages run in this process.
    alone: bool = True

    stage_name: str = field(default="plan", init=False)
    seconds: dict[str, float] = field(default_factory=dict, init=False)
    _resources: ExitStack = field(default_factory=ExitStack, init=False)
    _handovers: dict[str, Handover] = field(default_factory=dict, init=False)

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def name(self) -> str:
        return self.collection.name

    @cached_property
    def kind(self) -> Kind:
        return load_kind(self.collection.kind)

    @cached_property
    def database(self) -> Database:
        """Opened on first use, so that bad input is refused before anything is started or created."""
        return self._resources.enter_context(connect(self.environment))

    @cached_property
    def work(self) -> WorkFolder:
        return WorkFolder(self.environment.work_url)

    def handover(self, ticket: Ticket) -> Handover:
        fresh = Handover(None if self.alone else self.work, f"runs/{self.name}/{ticket.folder}")
        return self._handovers.setdefault(ticket.folder, fresh)

    def progress(self, done: int, total: int) -> None:
        self.observer(self.stage_name, done, total)

    @contextmanager
    def stage(self, name: str, ticket: Ticket | None = None) -> Iterator[None]:
        """Announces and times a stage. The time is stored with the ticket's build."""
        self.stage_name = name
        self.progress(0, 0)
        started = time.perf_counter()
        with machine_errors(), database_errors(), _collecting_seldom():
            yield
            seconds = time.perf_counter() - started
            self.seconds[name] = round(self.seconds.get(name, 0) + seconds, 3)
            if ticket and ticket.shards:
                builds.add_seconds(self.database, ticket.build, name, seconds)
