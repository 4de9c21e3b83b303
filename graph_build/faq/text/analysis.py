"""The cacheable part of a build: one reading per distinct word, and one per distinct context of an ambiguous word."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata, resources

import numpy as np
import polars as pl

from graph_build.faq.term_files import dictionary_of
from graph_build.kind import Progress, Shard, Tables
from graph_build.korean.rules import Morpheme, Reading, Reason, Term
from graph_build.korean.tagger import SEPARATORS, Context, Tagger
from graph_build.korean.words import SENTENCE, SPACE

CONTEXT = list(Context._fields)
# `before` and `after` are empty for a word read alone. `morphemes` and `terms` are packed, because a nested column
# costs more to build than Kiwi's analysis does.
ANALYSIS = pl.Schema(
    {**dict.fromkeys([*CONTEXT, "morphemes", "terms", "rejection"], pl.String), "ambiguous": pl.Boolean}
)
_PROGRESS_STEP = 2_000
# Handing single words to threads costs extra CPU, which only a long wait repays.
THREADED_WORDS = 100_000

Row = tuple[str, str, str, str, str, str | None, bool]


def _pack(context: tuple[str, str, str], reading: Reading, ambiguous: bool) -> Row:
    morphemes = "\t".join([f"{form} {tag} {start} {end}" for form, tag, start, end in reading.morphemes])
    terms = "\t".join([f"{start} {end} {head} {kind}" for start, end, head, kind in reading.terms])
    return *context, morphemes, terms, reading.rejection and reading.rejection.value, ambiguous


def unpack(column: pl.Series, record: type[Morpheme | Term]) -> pl.DataFrame:
    """A packed column as a table: `reading`, the row that it came from, and then the fields of `record`."""
    rows = column.to_frame("packed").with_row_index("reading").filter(pl.col("packed") != "")
    fields = pl.col("packed").str.split_exact(" ", len(record._fields) - 1).struct.rename_fields(record._fields)
    numbers = [name for name, kind in record.__annotations__.items() if kind is int]
    exploded = rows.with_columns(pl.col("packed").str.split("\t")).explode("packed")
    return exploded.select("reading", fields.struct.unnest()).with_columns(pl.col(numbers).cast(pl.UInt32))


def unpack_reading(row: Mapping[str, str]) -> Reading:
    morphemes, terms = (
        [entry.split(" ") for entry in row[name].split("\t") if entry] for name in ("morphemes", "terms")
    )
    return Reading(
        [Morpheme(form, tag, int(start), int(end)) for form, tag, start, end in morphemes],
        [Term(int(start), int(end), int(head), kind) for start, end, head, kind in terms],
        Reason(row["rejection"]) if row["rejection"] else None,
    )


def contexts_of(tables: Tables, ambiguous: pl.Series) -> pl.DataFrame:
    """The position and context of each occurrence that has a neighbour, for the vocabulary rows that are marked."""
    spelling = tables["vocabulary"]["word"]
    word, gap = tables["words"]["word"].to_numpy(), np.append(tables["words"]["gap"].to_numpy(), np.uint8(SENTENCE))
    at = np.flatnonzero(ambiguous.to_numpy()[word])
    around = pl.DataFrame(
        {
            "position": at,
            "before": spelling.gather(word[at - 1]),
            "word": spelling.gather(word[at]),
            "after": spelling.gather(word.take(at + 1, mode="clip")),
            "gap": gap[at],
            "spaced": gap[at + 1] == SPACE,
        }
    )
    separator = pl.col("gap").replace_strict(SEPARATORS, default=None, return_dtype=pl.String)
    return around.select(
        "position",
        (pl.col("before") + separator).fill_null(""),
        "word",
        after=pl.when("spaced").then(" " + pl.col("after")).otherwise(pl.lit("")),
    ).filter((pl.col("before") != "") | (pl.col("after") != ""))


def read_alone() -> pl.Expr:
    return (pl.col("before") == "") & (pl.col("after") == "")


def version(tables: Tables) -> str:
    """Rows depend on Kiwi, on the rules, on how they are packed and on the user's dictionary."""
    korean = resources.files("graph_build.korean")
    code = [korean / f"{name}.py" for name in ("lexicon", "rules", "tagger")]
    code.append(resources.files("graph_build.faq.text") / "analysis.py")
    parts = [metadata.version("kiwipiepy"), metadata.version("kiwipiepy_model"), *dictionary_of(tables)]
    parts += [file.read_text(encoding="utf-8") for file in code]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _collect(rows: Iterable[Row], done: int, total: int, progress: Progress) -> pl.DataFrame:
    def counted() -> Iterator[Row]:
        for count, row in enumerate(rows, done):
            if count % _PROGRESS_STEP == 0:
                progress(count, total)
            yield row

    return pl.DataFrame(list(counted()), ANALYSIS, orient="row")


def analyse(tables: Tables, known: pl.DataFrame | None, shard: Shard, progress: Progress) -> pl.DataFrame:
    known = ANALYSIS.to_frame() if known is None else known
    vocabulary = mine = tables["vocabulary"]
    if shard.count > 1:
        # A checksum, unlike polars' hash, is the same on every machine.
        sums = np.array([zlib.crc32(word.encode()) for word in vocabulary["word"].to_list()], np.int64)
        mine = vocabulary.filter(sums % shard.count == shard.index)

    looked_up = mine.join(known.filter(read_alone()), on="word", how="left", maintain_order="left")
    kept = looked_up.drop_nulls("ambiguous").select(ANALYSIS.names())
    # Kiwi is a tenth faster on sorted words, which share their way through its dictionary.
    words = looked_up.filter(pl.col("ambiguous").is_null())["word"].sort().to_list()
    tagger = Tagger(dictionary_of(tables), threads=len(words) >= THREADED_WORDS)
    rows = (_pack(("", word, ""), *read) for word, read in zip(words, tagger.read_alone(words), strict=True))
    alone = pl.concat([kept, _collect(rows, 0, len(words), progress)])

    ambiguous = vocabulary["word"].is_in(alone.filter("ambiguous")["word"].implode())
    needed = contexts_of(tables, ambiguous).select(CONTEXT).unique()
    kept = known.filter(~read_alone()).join(needed, on=CONTEXT, how="semi")
    contexts = list(map(Context._make, needed.join(kept, on=CONTEXT, how="anti").sort("word").iter_rows()))
    rows = (_pack(*pair, False) for pair in zip(contexts, tagger.read_in_context(contexts), strict=True))
    total = len(words) + len(contexts)
    analysis = pl.concat([alone, kept, _collect(rows, len(words), total, progress)])
    progress(total, total)
    return analysis
