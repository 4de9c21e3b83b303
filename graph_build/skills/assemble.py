"""Records to a graph, with its defects and its search index."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict

import polars as pl

from graph_build.config import Collection
from graph_build.graph import NODES, Graph
from graph_build.kind import Models, Tables
from graph_build.search.order import cycles
from graph_build.skills import edges as rules
from graph_build.skills.index import ARTEFACT, build_index
from graph_build.skills.profile import describe, fill_gaps, split_sections
from graph_build.skills.references import References
from graph_build.skills.schema import DEPENDENCY, Link
from graph_build.skills.vectors import Counts

DEFECTS = pl.Schema(dict.fromkeys(("defect", "document", "detail"), pl.String))
PROPERTIES = pl.Schema(
    dict.fromkeys(("name", "description"), pl.String())
    | dict.fromkeys(("inputs", "outputs", "entry_points", "cautions"), pl.List(pl.String))
)
# A hub has edges from this share of the library, and from at least this many skills.
HUB_SHARE, MIN_HUB_SOURCES = 0.1, 20


def assemble(tables: Tables, _: pl.DataFrame, collection: Collection, models: Models) -> Graph:
    records = tables["records"]
    ids = records["id"].to_list()
    references, profiles, properties = References(ids, records["name"].to_list()), [], []
    for row, record in enumerate(records.iter_rows(named=True)):
        sections = split_sections(record["body"])
        references.add(row, record, sections)
        profile = describe(record, sections)
        profiles.append(profile := fill_gaps(profile, record, models.ask) if models.ask else profile)
        # The digest lets a diff see an edit to any part of the file.
        digest = hashlib.sha256(json.dumps(record).encode()).hexdigest()[:16]
        properties.append({"name": record["name"] or record["id"], **asdict(profile), "digest": digest})

    skills = pl.DataFrame(properties, PROPERTIES).with_columns(records["id"], tables["locations"]["location"])
    counts = _count(skills, records)
    similar = rules.similar(counts, collection.skills.neighbours)
    matched = rules.matched(profiles, (records["inputs"].list.len() > 0).to_list(), counts)
    links = rules.without_guessed_cycles([*references.links, *matched, *similar], len(ids))
    edges = rules.weigh(links, counts, ids, tables.get("feedback"))

    sources = dict(edges.group_by("target").agg(pl.col("source").n_unique()).iter_rows())
    hub_sources = max(HUB_SHARE * len(ids), MIN_HUB_SOURCES)
    nodes = [
        (f"skill:{name}", "Skill", name, sources.get(row, 0) >= hub_sources, json.dumps(own, ensure_ascii=False))
        for row, (name, own) in enumerate(zip(ids, properties, strict=True))
    ]
    return Graph(
        pl.DataFrame(nodes, NODES, orient="row"),
        edges,
        {"defects": _defects(records, edges, references, similar)},
        {ARTEFACT: build_index(skills, counts, edges, collection.skills, models)},
    )


def _count(skills: pl.DataFrame, records: pl.DataFrame) -> Counts:
    name = pl.col("name")
    texts = skills.select(
        name=pl.when(name == pl.col("id")).then(name).otherwise(pl.concat_str("id", name, separator=" ")),
        description=pl.concat_str("description", records["tags"].list.join(" "), separator=" "),
        body=pl.concat_str(records["body"], pl.col("inputs", "outputs").list.join(" "), separator=" "),
    )
    return Counts.of(*texts)


def _defects(
    records: pl.DataFrame, edges: pl.DataFrame, references: References, similar: Sequence[Link]
) -> pl.DataFrame:
    ids = records["id"].to_list()
    needs = edges.filter(kind=DEPENDENCY).select("source", "target").rows()
    copies = {tuple(sorted(link[:2])) for link in similar if link.trust >= rules.COPY_LIKENESS}
    namesakes = [(name, found[1]) for name in ids if (found := re.fullmatch(r"(.+)~\d+", name))]
    rows = [
        *(("cycle", ids[rows[0]], " ↔ ".join(ids[row] for row in rows)) for rows in cycles(needs, len(ids))),
        *(("dangling_reference", ids[row], f"there is no skill {name}") for row, name in sorted(references.dangling)),
        *(("duplicate", name, f"another folder is named {folder}, too") for name, folder in namesakes),
        *(("duplicate", ids[later], f"nearly the same text as {ids[first]}") for first, later in sorted(copies)),
        *(("missing_description", name, None) for name in records.filter(description="")["id"]),
    ]
    return pl.DataFrame(rows, DEFECTS, orient="row")
