"""What `inspect` and `explain` show."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich.text import Text

from graph_build.cli.summary import console, counted, grid
from graph_build.sources.privacy import mask

if TYPE_CHECKING:
    from graph_build.faq.terms.explain import Explanation
    from graph_build.sources.faq import Inspection

SHOWN_RECORDS = 3
SHOWN_LINES = 20
SHOWN_CHARACTERS = 200


def excerpt(text: str, width: int) -> str:
    """On one line. It is cut anywhere, since a Korean text may have no space to cut at."""
    line = " ".join(text.split())
    return line[:width] + "…" * (len(line) > width)


def inspection_as_json(inspection: "Inspection") -> dict[str, Any]:
    records, rejects = inspection.corpus.records, inspection.corpus.rejects
    return {
        "parts": [asdict(part) for part in inspection.parts],
        "skipped": inspection.skipped,
        "records": records.height,
        "first_records": [
            {name: value and mask(value) for name, value in record.items()}
            for record in records.head(SHOWN_RECORDS).to_dicts()
        ],
        "rejects": rejects.to_dicts(),
    }


def show_inspection(preview: dict[str, Any]) -> None:
    out = console()
    out.print(Text(f"{preview['records']:,} records, {len(preview['rejects']):,} rejected rows", style="bold"))
    read = [
        f"{part['place']} ({part['format']}, {part['rows']:,} rows): "
        + ", ".join(
            f"{role} = {name if isinstance(name, str) else ' > '.join(name)}"
            for role, name in part["columns"].items()
            if name
        )
        for part in preview["parts"]
    ]
    skipped = [f"{place}: {reason}" for place, reason in preview["skipped"].items()]
    rejected = [f"{row['place']}: {row['reason']}" for row in preview["rejects"]]
    for title, lines in {"Read": read, "Skipped": skipped, "Rejected": rejected}.items():
        if lines:
            more = [f"and {len(lines) - SHOWN_LINES:,} more"] if len(lines) > SHOWN_LINES else []
            out.print(Text(f"\n{title}", style="bold"), *lines[:SHOWN_LINES], *more, sep="\n  ")
    out.print(Text("\nFirst records, by id", style="bold"))
    for record in preview["first_records"]:
        shown = {name: excerpt(value, SHOWN_CHARACTERS) for name, value in record.items() if value}
        out.print(grid((Text(f"  {name}", style="dim"), value) for name, value in shown.items()), "")


def show_explanation(explanation: "Explanation") -> None:
    out = console()
    out.print(Text(f"{explanation.term}: {explanation.reason}.", style="bold"))
    facts = {"Morphemes": " + ".join(explanation.morphemes)}
    if explanation.entity:
        facts |= {
            "Entity": f"{explanation.label} ({explanation.entity})",
            "Type": explanation.type or "",
            "Aliases": ", ".join(explanation.aliases),
            "Used": f"{counted(explanation.frequency, 'time')}, in {counted(explanation.chunks, 'chunk')}",
            "Hub": "yes, so it is kept out of expansion" if explanation.hub else "",
        }
    out.print(grid((Text(name, style="dim"), value) for name, value in facts.items() if value))
