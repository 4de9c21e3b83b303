"""Writes API descriptions back, each file in the format that it was read in, and the sheet of pairs to review."""

import json
import posixpath
from pathlib import Path

import polars as pl
import yaml

from graph_build.errors import InputError
from graph_build.sources.apis.catalogue import Catalogue
from graph_build.sources.apis.parsing import YAML_SUFFIXES
from graph_build.sources.apis.references import Document


def write_definitions(catalogue: Catalogue, folder: Path) -> list[Path]:
    """The files that hold an operation. A source is never overwritten."""
    holders = {operation.definition.document for operation in catalogue.operations}
    texts: dict[Path, str] = {}
    for documents in catalogue.library.files.values():
        if holders.intersection(documents):
            file = documents[0].file
            target = folder / (file.relative or posixpath.basename(file.location)).removesuffix(".gz")
            if target.resolve().as_posix() in catalogue.library.files:
                raise InputError(f"{target}: this is a source, and would be overwritten. Choose another folder.")
            if target in texts:
                raise InputError(f"{target}: two sources have this name. Build from the folder that holds both.")
            texts[target] = _text(documents)
    for target, text in texts.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8", errors="backslashreplace")
    return list(texts)


def _text(documents: list[Document]) -> str:
    roots = [document.root for document in documents]
    if documents[0].file.suffix in YAML_SUFFIXES:
        return str(yaml.dump_all(roots, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False))
    indent = 2 if len(roots) == 1 and documents[0].file.suffix != ".jsonl" else None
    return "".join(json.dumps(root, ensure_ascii=False, indent=indent, default=str) + "\n" for root in roots)


def write_review(pairs: pl.DataFrame, path: Path) -> None:
    """As CSV that a spreadsheet opens as UTF-8 and as text. An existing file may hold verdicts, so it is left alone."""
    if path.exists():
        raise InputError(f"{path}: it exists already, and may hold verdicts. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    pairs.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@])", "'$1")).write_csv(path, include_bom=True)
