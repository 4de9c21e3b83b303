"""What an agent is given for a task: a few skills, prerequisites first, within a budget of tokens."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from graph_build.errors import InputError

# No one tokeniser fits all models. Three bytes of UTF-8 are one Hangul syllable, and most of an English word.
BYTES_PER_TOKEN = 3


def count_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


@dataclass(frozen=True)
class Entry:
    id: str
    path: str
    # Only those that it needs directly.
    prerequisites: Sequence[str]
    summary: str = ""
    entry_points: Sequence[str] = ()
    cautions: Sequence[str] = ()

    @property
    def text(self) -> str:
        """Each value is one line behind a label, so that no skill's text can pass for another's entry."""
        lines = [
            ("Path", self.path if self.path.isprintable() else json.dumps(self.path)),
            ("Needs first", ", ".join(self.prerequisites)),
            ("Summary", self.summary),
            ("Entry points", ", ".join(self.entry_points)),
            *(("Caution", caution) for caution in self.cautions),
        ]
        return "\n".join([f"## {self.id}", *(f"{label}: {value}" for label, value in lines if value)])


@dataclass(frozen=True)
class Bundle:
    budget: int
    skills: Sequence[Entry] = ()
    # Skills that match the task, but for which there was no room.
    omitted: Sequence[str] = ()
    degraded: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.skills)

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)

    def as_json(self) -> dict[str, Any]:
        return {
            "skills": [asdict(entry) for entry in self.skills],
            "tokens": self.tokens,
            "budget": self.budget,
            "omitted": list(self.omitted),
            "degraded": list(self.degraded),
            "text": self.text,
        }


def fill(groups: Iterable[Sequence[Entry]], budget: int, degraded: Sequence[str]) -> Bundle:
    """A group is a skill behind all that it needs, and goes in whole or not at all. The best group comes first."""
    if budget < 1:
        raise InputError(f"The budget is {budget}. Give a number of tokens, such as 2000.")
    bundle = Bundle(budget, degraded=degraded)
    for group in groups:
        held = {entry.id for entry in bundle.skills}
        new = [entry for entry in group if entry.id not in held]
        # The agent reads the file in any case, so a path alone is better than nothing.
        brief = [Entry(entry.id, entry.path, entry.prerequisites) for entry in new]
        options = (replace(bundle, skills=[*bundle.skills, *entries]) for entries in (new, brief))
        fitting = next((option for option in options if option.tokens <= budget), None)
        if new and (bundle.omitted or not fitting):
            bundle = replace(bundle, omitted=[*bundle.omitted, group[-1].id])
        elif fitting:
            bundle = fitting
    return bundle
