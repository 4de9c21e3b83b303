"""One plain in-context Kiwi pass on all cores, and optionally a bm25s index of it.

usage: kiwi_run.py load | pass CORPUS.jsonl | bm25s CORPUS.jsonl QUERIES.jsonl
"""

import json
import sys
import time
from pathlib import Path

from kiwipiepy import Kiwi

CONTENT_TAGS = ("NN", "NR", "VV", "VA", "XR", "SL", "SN", "SH", "MAG")


def read(path: str) -> list[str]:
    rows = map(json.loads, Path(path).read_bytes().splitlines())
    return [f"{row.get('title', '')}\n{row['text']}".strip() for row in rows]


def main(task: str, *paths: str) -> None:
    kiwi = Kiwi(num_workers=-1)
    kiwi.tokenize("준비")
    if task == "pass":
        for _ in kiwi.tokenize(read(paths[0])):
            pass
    elif task == "bm25s":
        import bm25s

        def content(texts: list[str]) -> list[list[str]]:
            return [
                [t.form.lower() for t in tokens if t.tag.startswith(CONTENT_TAGS)] for tokens in kiwi.tokenize(texts)
            ]

        index = bm25s.BM25()
        index.index(content(read(paths[0])), show_progress=False)
        milliseconds = []
        for query in read(paths[1]):
            started = time.perf_counter()
            index.retrieve(content([query]), k=10, show_progress=False)
            milliseconds.append(1000 * (time.perf_counter() - started))
        print(json.dumps(milliseconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
