"""From a table's rows to records with stable ids."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from graph_build.sources import limits
from graph_build.sources.columns import Choice
from graph_build.sources.table import Reject, Table
from graph_build.sources.text import normalise


class Record(NamedTuple):
    id: str
    title: str
    text: str
    category: str | None


def make_records(table: Table, choice: Choice) -> Iterator[tuple[str, Record] | Reject]:
    """For each row, its place and its record, which still has the source's own id or none; or else why not."""

    def column(name: str | None) -> list[str]:
        return [normalise(cell).strip() for cell in table.columns[name]] if name else [""] * len(table.rows)

    columns = map(column, (choice.id, choice.title, choice.question, choice.answer, *choice.categories))
    for row, own_id, title, question, answer, *levels in zip(table.rows, *columns, strict=True):
        place = f"{table.place}, {row}"
        if title in question[: len(title)] and len(question) <= 300:
            title, question = question or title, ""
        text = f"{question}\n\n{answer}" if question and question not in title else answer
        if not answer:
            yield Reject.of(place, "the answer is empty", title or question)
        elif len(title) + len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            reason = f"it is longer than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit; split it"
            yield Reject.of(place, reason, title or text)
        else:
            yield place, Record(own_id, title, text, " > ".join(filter(None, levels)) or None)


def identify(records: list[Record]) -> list[Record]:
    """Give distinct records distinct ids, each made of as little of its record as tells it from the others."""
    ids = [record.id or _derive(record, 1) for record in records]
    for depth in (1, 2, 3):
        counts = Counter(ids)
        ids = [_derive(record, depth) if counts[key] > 1 else key for key, record in zip(ids, records, strict=True)]
    return [record._replace(id=key) for key, record in zip(ids, records, strict=True)]


def _derive(record: Record, depth: int) -> str:
    parts = (record.title or record.text, f"{record.title}\0{record.text}", record.category or "")[:depth]
    digest = hashlib.blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()
    return f"{record.id}-{digest}" if record.id else digest
