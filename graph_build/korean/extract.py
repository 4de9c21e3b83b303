"""Terms and rejections of single lines, with no corpus and no database."""

from collections.abc import Iterator
from typing import Any

from graph_build.korean.raw import align
from graph_build.korean.reader import Reader


def extract_terms(lines: list[str]) -> Iterator[dict[str, list[dict[str, Any]]]]:
    """One result per line. Each `text` is normalised; `start` and `end` index the line as it was given."""
    reader = Reader()
    for line in lines:
        aligned = align(line)
        terms, rejected = [], []
        for word in reader.read(aligned.text):
            for text, term in zip(word.terms, word.reading.terms, strict=True):
                start, end = aligned.raw_span(word.start + term.start, word.start + term.end)
                terms.append({"text": text, "start": start, "end": end})
            if word.reading.rejection:
                rejected.append({"text": word.text, "reason": word.reading.rejection.value})
        yield {"terms": terms, "rejected": rejected}
