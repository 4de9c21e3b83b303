"""Why a term is, or is not, an entity of a collection."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.faq.assemble import weigh
from graph_build.faq.kind import KIND
from graph_build.faq.terms.entities import find_entities
from graph_build.faq.text.sequence import Reader, dictionary_of, resolve, term_key
from graph_build.kind import Shard, Tables
from graph_build.korean.reader import Word
from graph_build.sources.text import normalise


@dataclass(frozen=True)
class Explanation:
    """`entity` is the id of the term's node, and None if it has none. `morphemes` are written form/TAG."""

    term: str
    reason: str
    morphemes: list[str]
    entity: str | None = None
    label: str | None = None
    type: str | None = None
    aliases: list[str] = field(default_factory=list)
    frequency: int = 0
    chunks: int = 0
    hub: bool = False


def _why_not(words: list[Word]) -> str:
    for word in words:
        if word.reading.rejection:
            left = f"; its term is {', '.join(word.terms)}" if word.terms else ""
            return f"{word.text} is rejected: {word.reading.rejection}{left}"
    if len(words) > 1:
        return "too few documents use these words as a phrase; add it to the dictionary to keep it"
    return "the collection does not use it as a term of its own"


def explain_term(
    term: str, collection: Collection, cached: Callable[[Tables], pl.DataFrame | None] = lambda _: None
) -> Explanation:
    """Explain from the collection's sources as they are now. `cached` gives what a build has already analysed."""
    if collection.kind != KIND.schema.name:
        raise InputError(f'"{collection.name}" is a graph of the kind "{collection.kind}". Only FAQs have terms.')
    term = normalise(term).strip()
    if not any(map(str.isalnum, term)):
        raise InputError("The term has no letters or digits. Give one such as 중도해지.")
    tables = KIND.prepare(KIND.read(collection), collection)
    found = find_entities(tables, resolve(tables, KIND.analyser.run(tables, cached(tables), Shard(), lambda *_: None)))
    words = Reader(dictionary_of(tables)).read(term)
    morphemes = [f"{form}/{tag}" for word in words for form, tag, *_ in word.reading.morphemes]
    explanation = Explanation(term, _why_not(words), morphemes)

    spellings = found.spellings.filter(pl.col("key") == term_key(term)).sort("entity", -pl.col("uses"), nulls_last=True)
    if spellings.is_empty():
        return explanation
    if spellings["dropped"][0]:
        return replace(explanation, reason=spellings["dropped"][0])
    row = weigh(found, tables, collection)[0].row(spellings["entity"][0], named=True)
    reason = "it is a term of the collection" if row["key"] == term_key(term) else "it is another name of this entity"
    facts = {name: row[name] for name in ("type", "aliases", "frequency", "chunks", "hub")}
    return replace(explanation, reason=reason, entity=f"entity:{row['key']}", label=row["text"], **facts)
