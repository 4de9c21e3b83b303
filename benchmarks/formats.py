"""Reading the same FAQs from each source format. The office documents come from the tests' writers."""

import gzip
import io
import subprocess
import sys
import textwrap
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

import polars as pl

from benchmarks.bench import Bench

SIZES = (300, 30_000)
ANSWER_LENGTH, PDF_COLUMNS, PDF_LINES = 200, 50, 25

# The meter would wait for the PostgreSQL server that is being read to end, so the reader measures itself.
READ = """
import re, sys, time
from graph_build.config import Collection
from graph_build.sources.faq import read_faq
started = time.process_time()
print(read_faq(Collection(name="faq", sources=[sys.argv[1]])).records.height, time.process_time() - started)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def formats(bench: Bench) -> None:
    """CPU time runs from the source to the records, the import of the format's library included."""
    real = bench.records("faq/kca_consumer").select(pl.col("title", "text").str.replace_all(r"[^가-힣0-9,]+", " "))
    cells: dict[str, list[str]] = {}
    for size in SIZES:
        faqs = real.sample(size, with_replacement=True, seed=0).select(
            question=pl.format("{} 문의 {}?", pl.col("title").str.head(30).str.strip_chars(), pl.int_range(size)),
            answer=pl.col("text").str.head(ANSWER_LENGTH).str.strip_chars() + "입니다.",
        )
        for name, source in _sources(faqs, bench.scratch / str(size)):
            output = subprocess.check_output([sys.executable, "-c", READ, source])
            records, seconds, kilobytes = map(float, output.split())
            if records != size:
                raise SystemExit(f"{name} gave {records:.0f} of {size} FAQs")
            cells.setdefault(name, []).append(f"{seconds:.2f} | {kilobytes * 1.024 / 1000:,.0f} |")
    print("\n### Reading each format\n\n| |", *(f"{size:,} FAQs, CPU s | Peak MB |" for size in SIZES))
    print("|---" * (1 + 2 * len(SIZES)) + "|")
    for name, row in cells.items():
        print(f"| {name} |", *row, flush=True)


def _sources(faqs: pl.DataFrame, folder: Path) -> Iterator[tuple[str, str | Path]]:
    import psycopg

    from graph_build.store.cluster import private_cluster

    (each := folder / "each").mkdir(parents=True)
    for suffix, content in _files(faqs):
        (path := folder / f"faq.{suffix}").write_bytes(content.encode() if isinstance(content, str) else content)
        yield f".{suffix}", path
    for number, (question, answer) in enumerate(faqs.iter_rows()):
        (each / f"{number}.md").write_text(f"# {question}\n\n{answer}\n", encoding="utf-8")
    yield "An .md file for each FAQ", each
    with private_cluster(folder / "home") as url:
        with psycopg.connect(url) as database:
            database.execute("CREATE TABLE faq (question text, answer text)")
            with database.cursor().copy("COPY faq FROM STDIN (FORMAT csv)") as copy:
                copy.write(faqs.write_csv(include_header=False))
        yield "PostgreSQL, the client's side", f"{url}#SELECT * FROM faq"


def _files(faqs: pl.DataFrame) -> Iterator[tuple[str, str | bytes]]:
    from tests.sources import office

    rows, csv = faqs.rows(), faqs.write_csv()
    yield "csv", csv
    yield from {"cp949.csv": csv.encode("cp949"), "csv.gz": gzip.compress(csv.encode(), 1)}.items()
    yield from {"json": faqs.write_json(), "jsonl": faqs.write_ndjson()}.items()
    faqs.write_parquet(parquet := io.BytesIO())
    yield "parquet", parquet.getvalue()
    yield from {"xlsx": _xlsx([faqs.columns, *rows]), "ods": _ods([faqs.columns, *rows])}.items()
    entries = "".join(f"<li><dl><dt><a>{escape(q)}</a></dt><dd><p>{escape(a)}</p></dd></dl></li>\n" for q, a in rows)
    yield "html", f'<html><body><div id="wrap"><main><ul class="faq">{entries}</ul></main></div></body></html>'
    yield "md", "".join(f"## {question}\n\n{answer}\n\n" for question, answer in rows)
    paragraphs = [(text, 10) for question, answer in rows for text in (f"Q. {question}", f"A. {answer}")]
    yield "txt", "\n".join(text for text, _ in paragraphs)
    yield "docx", office.make_docx(paragraphs)
    yield "hwp", office.make_hwp(paragraphs)
    yield "hwpx", office.make_hwpx(paragraphs)
    lines = [(line, size) for text, size in paragraphs for line in textwrap.wrap(text, PDF_COLUMNS)]
    yield "pdf", office.make_pdf(*(lines[at : at + PDF_LINES] for at in range(0, len(lines), PDF_LINES)))


def _xlsx(rows: list[Sequence[str]]) -> bytes:
    from openpyxl import Workbook

    from tests.sources.office import saved

    sheet = (book := Workbook(write_only=True)).create_sheet()
    for row in rows:
        sheet.append(row)
    return saved(book)


def _ods(rows: list[Sequence[str]]) -> bytes:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    body = "".join(f"<table:table-row>{''.join(cell(escape(text)) for text in row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Sheet1">{body}</table:table>')
    return buffer.getvalue()
