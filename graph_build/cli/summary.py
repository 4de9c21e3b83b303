"""Builds, as people read them on a terminal. Corpus text is never taken for markup."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from graph_build.history import Build, Check

if TYPE_CHECKING:
    from graph_build.pipeline.diff import Difference

SHOWN_TERMS = 15
SHOWN_EXAMPLES = 6
SHOWN_FRAGMENTS = 3
BAR_WIDTH = 30
# The columns that a section's title and a check's mark take.
INDENT = 14
VERDICTS = {
    "published": ("is published", "green"),
    "unchanged": ("stays live: nothing has changed", "green"),
    "dry_run": ("passed the audit, and is not published: this was a dry run", "yellow"),
    "blocked": ("is blocked", "red"),
}
# What the counts of the other kinds are called. A skill is its graph's document and its entity at once.
COUNT_NAMES = {
    "api": {"documents": "APIs", "entities": "parameters", "edges": "edges"},
    "skills": {"documents": "skills", "edges": "edges"},
}


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def grid(rows: Iterable[Iterable[Text | Table | str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    return table


def show_build(build: Build, status: str, seconds: Mapping[str, float], *, details: bool | None = None) -> None:
    verdict, colour = VERDICTS[status]
    out = console()
    out.print(Text(f'Build {build.id} of "{build.collection}" {verdict}.', style=f"bold {colour}"))
    counts = " · ".join(f"{n:,} {word}" for key, word in _count_names(build).items() if (n := build.counts[key]))
    sections: dict[str, Text | Table | str] = {"Graph": counts}
    if status != "unchanged" if details is None else details:
        top = [row for row in build.findings.get("top_terms", []) if not row["hub"]][:SHOWN_TERMS]
        hubs = [row for row in build.findings.get("top_terms", []) if row["hub"]][:SHOWN_TERMS]
        sections |= {
            "Top terms": _flowing(f"{row['text']} ({row['chunks']})" for row in top),
            "Hubs": _flowing(f"{row['text']} ({row['chunks']})" for row in hubs),
            "Rejected": _rejected_terms(build),
            "Audit": _checks(build.checks),
            "Time": _times(seconds),
        }
    for title, body in sections.items():
        if body:
            out.print()
            out.print(grid([[Text(f"{title:9}", style="bold"), body]]))


def _count_names(build: Build) -> Mapping[str, str]:
    return COUNT_NAMES.get(build.kind) or {key: key for key in ("documents", "chunks", "entities", "edges")}


def _flowing(items: Iterable[str]) -> str:
    """Lines that break between items only. Rich breaks at any space, even a non-breaking one."""
    width, lines = console().width - INDENT, list[str]()
    for item in items:
        if lines and cell_len(joined := f"{lines[-1]} · {item}") <= width:
            lines[-1] = joined
        else:
            lines.append(item)
    return "\n".join(lines)


def _rejected_terms(build: Build) -> Table | str:
    by_reason: dict[str, list[str]] = {}
    for row in build.findings.get("rejected_terms", []):
        by_reason.setdefault(row["reason"], []).append(row["text"])
    rows = [(Text(reason, style="dim"), ", ".join(texts[:SHOWN_FRAGMENTS])) for reason, texts in by_reason.items()]
    return grid(rows) if rows else ""


def _checks(checks: list[Check]) -> Table:
    failed = [check for check in checks if not check.passed]
    rows: list[list[Text | Table | str]] = [
        [Text("✓", style="green"), f"{len(checks) - len(failed)} of {len(checks)} checks passed"],
        ["", Text(_flowing(f"{check.name} {check.shown}" for check in checks if check.passed), style="dim")],
    ]
    for check in sorted(failed, key=lambda check: not check.blocks):
        mark = Text("✗", style="red") if check.blocks else Text("!", style="yellow")
        rows.append([mark, f"{check.name} is {check.shown}, allowed {check.allowed}. {check.meaning}"])
        if check.offenders:
            rows.append(["", grid(("-", Text(offender, style="dim")) for offender in check.offenders[:3])])
    return grid(rows)


def _times(seconds: Mapping[str, float]) -> Table:
    longest = max([*seconds.values(), 0.001])
    return grid(
        (stage, f"{spent:5.1f} s", Text("▇" * round(BAR_WIDTH * spent / longest), style="cyan"))
        for stage, spent in seconds.items()
    )


def show_history(live: Build | None, builds: list[Build]) -> None:
    out = console()
    name = builds[0].collection
    out.print(Text(f'"{name}": ' + (f"build {live.id} is live." if live else "nothing is published."), style="bold"))
    names = {key: word for key, word in _count_names(builds[0]).items() if key != "chunks"}
    table = Table("Build", "State", "Began", *(word[0].upper() + word[1:] for word in names.values()), box=None)
    notes = []
    for build in builds:
        is_live = live is not None and build.id == live.id
        table.add_row(
            str(build.id),
            "live" if is_live else build.state,
            f"{build.started_at.astimezone():%Y-%m-%d %H:%M}",
            *(f"{build.counts[key]:,}" if key in build.counts else "" for key in names),
            style="green" if is_live else "red" if build.state in ("blocked", "failed") else None,
        )
        if blocks := ", ".join(f"{check.name} {check.shown}" for check in build.checks if check.blocks):
            accepted = f"; accepted: {build.accepted_reason}" if build.accepted_reason else ""
            notes.append(f"Build {build.id} failed {blocks}{accepted}")
    out.print(table, *notes, sep="\n")


def show_difference(difference: "Difference") -> None:
    out = console()
    out.print(Text(f"From build {difference.before} to build {difference.after}", style="bold"))
    for change, labels in difference.changes.items():
        if labels:
            out.print(f"\n{change.replace('_', ' ').capitalize()}: {len(labels):,}")
            shown = labels[: SHOWN_EXAMPLES if change.startswith("documents") else 3 * SHOWN_TERMS]
            shown += [f"and {len(labels) - len(shown):,} more"] if len(labels) > len(shown) else []
            out.print(grid([["", "\n".join(shown) if change.startswith("documents") else _flowing(shown)]]))
    if not any(difference.changes.values()):
        out.print("\nThe documents, entities and hubs are the same.")
    if difference.checks:
        out.print("\nChecks that moved:")
        out.print(
            grid(
                (f"  {now.name}", f"{was.shown} → {now.shown}", "" if now.passed else f"fails: allowed {now.allowed}")
                for was, now in difference.checks
            )
        )
