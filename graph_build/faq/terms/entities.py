"""One entity for one thing, however it is spelt."""

from dataclasses import dataclass

import polars as pl

from graph_build.faq.relations.claims import find_claims
from graph_build.faq.term_files import term_file
from graph_build.faq.terms.abbreviations import find_abbreviations
from graph_build.faq.terms.accidents import find_accidents
from graph_build.faq.terms.mentions import Mentions, find_mentions
from graph_build.faq.terms.phrases import find_phrases
from graph_build.faq.text.sequence import WordSequence
from graph_build.kind import Tables
from graph_build.korean.keys import number_strings, term_keys
from graph_build.korean.lexicon import GENERIC_NOUNS, TYPE_PATTERNS
from graph_build.korean.rules import NOUN_TYPES
from graph_build.sources.privacy import PERSONAL_NUMBER


@dataclass(frozen=True)
class Entities:
    """`table` is sorted by key: key, text, aliases, type, frequency, head (the row of a compound's head, or null).

    `mentions` is in reading order: entity, first, last, spelling, document, in_title, sentence, chunk, and `nested`,
    which marks a mention inside a longer one. `spellings` is as in `Mentions`, with `dropped`: why it is no entity.
    `claims` is what `find_claims` returns.
    """

    table: pl.DataFrame
    mentions: pl.DataFrame
    spellings: pl.DataFrame
    claims: pl.DataFrame


def _types(terms: pl.DataFrame, tables: Tables, same_as: dict[str, str]) -> pl.Series:
    """The entity type of each `key`: the user's, or the one that its `type` states, or that of its ending."""
    typed = term_file(tables, "dictionary").drop_nulls("type")
    given = dict(zip(term_keys(typed["term"]).replace(same_as), typed["type"], strict=True))
    key = pl.col("key")
    endings = [pl.when(key.str.contains(f"(?:{end})$")).then(pl.lit(name)) for name, end in TYPE_PATTERNS.items()]
    stated = pl.when(~pl.col("type").is_in([*NOUN_TYPES, "stem"])).then("type")
    chosen = pl.coalesce(key.replace_strict(given, default=None, return_dtype=pl.String), stated, *endings)
    return terms.select(type=chosen).to_series()


def _judge(mentions: Mentions, sequence: WordSequence, tables: Tables, same_as: dict[str, str]) -> pl.DataFrame:
    """The spellings, each with its uses, its entity's key and, where it makes no entity, the reason."""
    spellings = mentions.spellings.with_columns(uses=mentions.uses, entity_key=pl.col("key").replace(same_as))
    stopped = term_keys(term_file(tables, "stop_terms")["term"]).replace(same_as)
    wanted = pl.concat(
        [term_keys(term_file(tables, "dictionary")["term"]), pl.Series(list(same_as.values()), dtype=pl.String)]
    )
    accidents = find_accidents(mentions, sequence, tables["documents"])
    nouns = spellings.filter(pl.col("type") != "stem", pl.col("uses") > 0)["key"]
    stems = spellings.filter(pl.col("type") == "stem")["key"]
    reasons = {
        "it is in the collection's stop terms": pl.col("entity_key").is_in(stopped.implode()),
        "it holds what looks like a personal number": pl.col("text").str.contains(PERSONAL_NUMBER),
        "it is too general to stand alone": pl.col("entity_key").is_in(GENERIC_NOUNS)
        & pl.col("type").is_in([*NOUN_TYPES, "stem"])
        & ~pl.col("key").is_in(wanted.implode()),
        "its few uses look like a slip, a stray foreign word, or words that a lost line break joined": (
            pl.col("entity_key").is_in(accidents.implode()) & ~pl.col("entity_key").is_in(wanted.implode())
        ),
        "it occurs only before -적": (pl.col("type") == "stem")
        & ~pl.col("key").is_in(nouns.filter(nouns.is_in(stems.implode())).implode()),
        "it occurs only in boilerplate or inside a title": pl.col("uses") == 0,
    }
    return spellings.with_columns(dropped=pl.coalesce(pl.when(test).then(pl.lit(why)) for why, test in reasons.items()))


def _tabulate(spellings: pl.DataFrame, tables: Tables, same_as: dict[str, str]) -> pl.DataFrame:
    stated = pl.when(~pl.col("type").is_in([*NOUN_TYPES, "stem"])).then("type")
    # 인터넷 is no head of a synonym of 인터넷뱅킹, so only an entity's own spellings give it one.
    head = pl.when(pl.col("key") == pl.col("entity_key")).then("head")
    texts = spellings.select("entity", "entity_key", "text", "uses", head, stated).sort(
        "entity", "uses", "head", "type"
    )
    texts = texts.with_columns(pl.col("uses").sum().over("entity", "text"))
    texts = texts.sort("entity", "uses", "text", descending=[False, True, False], maintain_order=True)
    details = texts.group_by("entity", maintain_order=True).agg(
        pl.col("head").drop_nulls().first(), pl.col("type").min()
    )
    table = texts.unique(["entity", "text"], keep="first", maintain_order=True).group_by("entity", maintain_order=True)
    entities = table.agg(
        pl.col("text").first(),
        key=pl.col("entity_key").first(),
        aliases=pl.col("text").slice(1),
        frequency=pl.col("uses").sum(),
    )
    heads = term_keys(details["head"]).replace(same_as)
    head_row = heads.replace_strict(entities["key"], entities["entity"], default=None, return_dtype=pl.UInt32)
    return entities.with_columns(head=head_row).select(
        "key",
        "text",
        "aliases",
        "frequency",
        type=_types(entities.with_columns(details["type"]), tables, same_as),
        head=pl.when(pl.col("head") != pl.col("entity")).then("head"),
    )


def find_entities(tables: Tables, sequence: WordSequence) -> Entities:
    mentions, paths = find_mentions(tables, sequence)
    listed = term_file(tables, "synonyms")
    synonyms = dict(zip(term_keys(listed["term"]), term_keys(listed["same_as"]), strict=True))
    abbreviations = find_abbreviations(
        mentions, sequence, pl.concat(tables["documents"].select("title", "text").get_columns())
    )
    same_as = {short: synonyms.get(long, long) for short, long in abbreviations.items()} | synonyms
    with_paths = mentions.adding(paths)
    claims = find_claims(sequence, with_paths, _types(with_paths.spellings, tables, {}))
    # What an answer makes a statement about is a term, however seldom it occurs.
    vouched = [*abbreviations.values(), *same_as, *claims["source"], *claims["target"]]
    vouched.extend(term_keys(term_file(tables, "dictionary")["term"]))
    mentions = with_paths.adding(find_phrases(mentions, sequence.words, pl.Series(vouched, dtype=pl.String)))

    spellings = _judge(mentions, sequence, tables, same_as)
    kept = spellings.select(pl.when(pl.col("dropped").is_null()).then("entity_key")).to_series()
    spellings = spellings.with_columns(entity=number_strings(kept)[1])
    rows = mentions.rows.select(
        "first", "last", "spelling", entity=spellings["entity"].gather(mentions.rows["spelling"])
    )
    rows = rows.drop_nulls("entity")
    reach = pl.when(pl.col("last") > pl.col("first")).then("last").otherwise(0).cum_max().shift(fill_value=0)
    places = sequence.words.select("document", "in_title", "sentence", "chunk")[rows["first"]]
    rows = rows.with_columns(*places, nested=(pl.col("last") <= reach) & (reach > 0))
    return Entities(_tabulate(spellings.drop_nulls("entity"), tables, same_as), rows, spellings, claims)
