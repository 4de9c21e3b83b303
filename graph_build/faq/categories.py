"""Categories, from the source's own column and from a `[분류]` before the question."""

import polars as pl

LEVELS = " > "
PREFIX = r"^\s*[\[【]\s*([^\[\]【】\n]{1,40}?)\s*[\]】]\s*\S"


def find_categories(documents: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The categories (key, text, documents), and an edge from each document to every level above it."""
    prefix = pl.col("title").str.extract(PREFIX).str.replace_all(r"\s*>\s*|\s+-\s+", LEVELS)
    paths = documents.with_row_index("source").select("source", path=pl.concat_list("category", prefix)).explode("path")
    steps = paths.filter(pl.col("path") != "").select("source", steps=pl.col("path").str.split(LEVELS))
    levels = steps.with_columns(depth=pl.int_ranges(1, pl.col("steps").list.len() + 1)).explode("depth")
    links = levels.select("source", text=pl.col("steps").list.head("depth").list.join(LEVELS))
    links = links.with_columns(key=pl.col("text").str.to_lowercase().str.replace_all(r"\s", "")).filter(
        pl.col("key") != ""
    )
    categories = (
        links.group_by("key").agg(pl.col("text").mode().min(), documents=pl.col("source").n_unique()).sort("key")
    )
    return categories, links.select("source", target=pl.col("key").rank("dense") - 1, weight=1.0).unique()
