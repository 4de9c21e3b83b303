"""Notices API descriptions and skills that are about to be read as FAQs, because no kind was named."""

import re
from collections.abc import Iterable

from graph_build.errors import InputError
from graph_build.sources.files import SourceFile
from graph_build.sources.skills import is_skill

# Spares an FAQ file from being parsed twice.
_API_WORDS = re.compile(r"openapi|swagger|inputSchema|input_schema|parameters")


def refuse_other_kinds(files: Iterable[SourceFile]) -> None:
    for file in files:
        if is_skill(file) or _describes_apis(file):
            what, kind = ("a skill", "skills") if is_skill(file) else ("a description of APIs", "api")
            raise InputError(
                f'{file.place}: this is {what}, not FAQs. Build with --kind {kind} (kind = "{kind}" in '
                "graph-build.toml), or with --kind faq to read it as FAQs all the same."
            )


def _describes_apis(file: SourceFile) -> bool:
    try:
        if file.suffix not in (".json", ".yaml", ".yml") or not _API_WORDS.search(file.text()):
            return False
        from graph_build.sources.apis.catalogue import has_operations

        return has_operations(file)
    except InputError:  # the FAQ reader has its own word on a broken file
        return False
