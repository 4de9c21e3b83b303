"""Relations between entities, as claims: kind, source, target, and the `first` and `last` word that make each."""

import polars as pl

from graph_build.faq.terms.entities import Entities

_CLAIM = ("kind", "source", "target", "first", "last")


def is_a(entities: Entities) -> pl.DataFrame:
    """A compound is a kind of its head. Each document that uses the compound is a claim."""
    # English does not put its heads last: FOR YOU is no kind of YOU.
    heads = entities.table.select(pl.when(pl.col("key").str.contains("[가-힣]")).then("head")).to_series()
    mentions = entities.mentions.select("first", "last", source="entity")
    mentions = mentions.with_columns(target=heads.gather(mentions["source"])).drop_nulls("target")
    return mentions.with_columns(kind=pl.lit("IS_A")).select(_CLAIM)


def typed_relations(entities: Entities) -> pl.DataFrame:
    """The claims of the answers whose two ends have become different entities."""
    ends = pl.concat(entities.claims.select("source", "action", "target").get_columns())
    known = entities.spellings.select("key", "entity").drop_nulls().filter(pl.col("key").is_in(ends.implode())).unique()
    claims = entities.claims.with_columns(
        pl.col("source", "action", "target").replace_strict(
            known["key"], known["entity"], default=None, return_dtype=pl.UInt32
        )
    )
    claims = claims.with_columns(source=pl.coalesce("action", "source"))
    return claims.filter(pl.col("source") != pl.col("target")).select(_CLAIM)
