"""Where things are, and the secrets that reach them. None of this is ever written to a file or a log."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Environment:
    home: Path
    # Where stages hand over their files. Workers on several machines need one that they share, such as s3://...
    work_url: str
    database_url: str | None = field(default=None, repr=False)
    neo4j_url: str | None = field(default=None, repr=False)
    alert_urls: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def read(cls) -> Self:
        data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
        home = Path(_variable("HOME") or data / "graph-build").expanduser().absolute()
        return cls(
            home=home,
            work_url=_variable("WORK_URL") or str(home / "work"),
            database_url=_variable("DATABASE_URL"),
            neo4j_url=_variable("NEO4J_URL"),
            alert_urls=tuple((_variable("ALERT_URLS") or "").split()),
        )


def _variable(name: str) -> str | None:
    return os.environ.get(f"GRAPH_BUILD_{name}", "").strip() or None
