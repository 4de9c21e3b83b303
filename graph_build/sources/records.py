"""From a table's rows to records with stable ids."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from graph_build.kind import EMPTY_ANSWER
from graph_build.sources import limits
from graph_build.sources.marks import LONGEST_QUESTION
from graph_build.sources.markup import strip_markup
from graph_build.sources.table import Reject, Table
from graph_build.sources.tables.columns import Choice
from graph_build.sources.text import fold, normalise


class Record(NamedTuple):
    id: str
    title: str
    text: str
    category: str | None


def make_records(table: Table, choice: Choice) -> Iterator[tuple[str, Record] | Reject]:
    """For each row, its place and its record, which still has the source's own id or none; or else why not."""

    def column(name: str | None, clean: Callable[[str], str] = _clean) -> list[str]:
        return [clean(cell).strip() for cell in table.columns[name]] if name else [""] * len(table.rows)

    sheet = "" if choice.categories else table.sheet
    columns = map(column, (choice.title, choice.question, choice.answer, *choice.categories))
    for row, own_id, title, question, answer, *levels in zip(
        table.rows, column(choice.id, fold), *columns, strict=True
    ):
        place = f"{table.place}, {row}"
        # Boards cut a title from the start of the question.
        if not title or (question.startswith(title.rstrip(".…")) and len(question) <= LONGEST_QUESTION):
            title = question or title
        text = answer if question in title else f"{question}\n\n{answer}"
        category = " > ".join(" ".join(level.split()) for level in levels if level)
        if not answer:
            yield Reject.of(place, EMPTY_ANSWER, title or question)
        elif len(title) + len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            reason = f"it is longer than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit; split it"
            yield Reject.of(place, reason, title or text)
        else:
            yield place, Record(own_id, title, text, category or sheet or None)


def _clean(cell: str) -> str:
    return normalise(strip_markup(cell))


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
