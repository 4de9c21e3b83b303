"""What search matches in a word: its content morphemes, their letters, and pairs of adjacent letters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.faq.text.sequence import WordSequence
from graph_build.search.packing import nest, within

Integers = NDArray[np.integer]

NOUN_TAGS = ("NNG", "NNP", "NR", "XR", "SL", "SN", "SH", "XPN", "XSN")
PREDICATE_TAGS = ("VV", "VA")
CONTENT_TAGS = frozenset({*NOUN_TAGS, *PREDICATE_TAGS, "MAG", "NNB", "MM"})
# Sets the verb 사다 apart from the noun 사.
PREDICATE_ENDING = "다"
_RAGGED = ("morphemes", "written", "content", "nouns")


def spread(starts: Integers, counts: Integers) -> NDArray[np.intp]:
    """start, start + 1, ... for each start and count in turn."""
    ends = np.cumsum(counts, dtype=np.intp)
    positions: NDArray[np.intp] = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + counts, counts)
    return positions


def letters_of(text: str) -> NDArray[np.uint16]:
    return np.frombuffer(text.encode("utf-16-le"), np.uint16)


def pairs_of(letters: Integers) -> NDArray[np.uint32]:
    return np.asarray(letters[:-1].astype(np.uint32) << 16 | letters[1:].astype(np.uint32))


class Ragged(NamedTuple):
    """Row r holds values[starts[r] : starts[r + 1]]."""

    starts: Integers
    values: Integers

    @classmethod
    def of(cls, rows: Integers, values: Integers, height: int) -> Self:
        """`rows` is sorted, and gives each value's row."""
        return cls(np.append(0, np.cumsum(np.bincount(rows, minlength=height))).astype(np.int32), values)

    def take(self, rows: Integers) -> tuple[Integers, NDArray[np.intp]]:
        """The rows' values end to end, and for each value its place in `rows`."""
        ends = self.starts[1:].take(rows).astype(np.intp)
        counts = ends - self.starts.take(rows)
        owners = np.arange(len(rows)).repeat(counts)
        places = (ends - counts.cumsum()).take(owners)
        places += np.arange(len(owners))
        return self.values.take(places), owners


def _letters(texts: pl.Series, rows: Integers, height: int) -> Ragged:
    return Ragged.of(np.repeat(rows, texts.str.len_chars().to_numpy()), letters_of(texts.str.join("").item()), height)


@dataclass(frozen=True)
class Lexicon:
    """Each Ragged has a row for each reading. A feature is a row of `forms` or, after those, of `pairs`."""

    forms: pl.Series
    pairs: NDArray[np.uint32]
    morphemes: Ragged
    # The letters of the word as written, of its content morphemes, and of its nouns.
    written: Ragged
    content: Ragged
    nouns: Ragged

    @classmethod
    def build(cls, sequence: WordSequence) -> tuple[Self, sparse.csr_array]:
        """The lexicon, and how often each reading holds each feature."""
        height = sequence.readings.height
        found = sequence.morphemes().filter(pl.col("tag").is_in(CONTENT_TAGS))
        found = found.select("reading", "tag", pl.col("form").str.to_lowercase())
        ending = pl.when(pl.col("tag").is_in(PREDICATE_TAGS)).then(pl.lit(PREDICATE_ENDING)).otherwise(pl.lit(""))
        keys = found.select(pl.col("form") + ending).to_series()
        forms = keys.unique().sort()
        rows, numbers = found["reading"].to_numpy(), keys.cast(pl.Enum(forms)).to_physical().to_numpy().astype(np.int32)
        nouns = found.filter(pl.col("tag").is_in(NOUN_TAGS))
        written = _letters(sequence.readings["word"].str.to_lowercase(), np.arange(height), height)

        owners = np.repeat(np.arange(height, dtype=np.uint32), np.diff(written.starts))
        inside = owners[1:] == owners[:-1]
        pairs, columns = np.unique(pairs_of(written.values)[inside], return_inverse=True)
        cells = (np.append(rows, owners[1:][inside]), np.append(numbers, columns + len(forms)))
        shape = (height, len(forms) + len(pairs))
        features = sparse.csr_array((np.ones(len(cells[0]), np.float32), np.array(cells, np.int32)), shape)
        return cls(
            forms,
            pairs,
            Ragged.of(rows, numbers, height),
            written,
            _letters(found["form"], rows, height),
            _letters(nouns["form"], nouns["reading"].to_numpy(), height),
        ), features

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.forms.to_list())}

    def features_of(self, pairs: Integers) -> NDArray[np.intp]:
        """-1 for a pair that no word holds."""
        at = np.searchsorted(self.pairs, pairs)
        known = at < len(self.pairs)
        known[known] = self.pairs[at[known]] == pairs[known]
        return np.where(known, at + len(self.forms), -1)

    def parts(self) -> dict[str, Any]:
        parts = {"forms": self.forms.to_frame("form"), "pairs": self.pairs}
        for name in _RAGGED:
            parts |= nest(name, getattr(self, name)._asdict())
        return parts

    @classmethod
    def of(cls, parts: Mapping[str, Any]) -> Self:
        return cls(parts["forms"]["form"], parts["pairs"], *(Ragged(**within(name, parts)) for name in _RAGGED))
