"""What the graph can tell an answering model beyond the passages."""

import json
import re
from collections.abc import Sequence

import polars as pl

from graph_build.faq.ranking.entities import EntityGraph
from graph_build.search.results import Fact, Hit
from graph_build.search.selection import trigrams

MAX_SENTENCES = 3
MAX_CLASSES, MAX_MEMBERS = 2, 30

# Only such a question wants a list of a class's members. For any other, the list is noise.
_ENUMERATES = re.compile(
    r"종류|목록|리스트|나열|열거|유형|몇 ?(?:가지|종)|몇 ?개(?:나|가| ?있|인|예|입|야|\W*$)|[뭐뭣]뭐"
    r"|(?:어떤|무슨) (?:\S+ ){0,2}\S*(?:[이가]|게|들) ?있|(?:뭐가|무엇이) ?있"
    r"|\b(?:모두|전부|다) (?:알려|보여)|(?:어떤|무슨) \S+ 있(?:어|나|습|죠)"
)


def _classes(graph: EntityGraph, linked: list[int]) -> list[Fact]:
    labels = graph.entities["label"]
    # 종류 asks for a list, and is not the class to be listed.
    heads = [entity for entity in linked if not _ENUMERATES.fullmatch(labels[entity])]
    members = graph.relations.filter(pl.col("kind") == "IS_A", pl.col("target").is_in(heads))
    classes = members.sort(-pl.col("weight"), "source").group_by("target").agg("source").rows()
    facts = []
    for head, rows in sorted(classes, key=lambda row: (-len(labels[row[0]]), -len(row[1]), row[0]))[:MAX_CLASSES]:
        listed = ", ".join(labels.gather(rows[:MAX_MEMBERS])) + ", …" * (len(rows) > MAX_MEMBERS)
        facts.append(Fact("IS_A", f"{labels[head]} ({len(rows)}): {listed}"))
    return facts


def find_facts(graph: EntityGraph, question: str, names: Sequence[str], hits: Sequence[Hit]) -> list[Fact]:
    """Sentences that state a relation of what the question names, unless a passage has them, and class lists."""
    linked = graph.link(names).tolist()
    specific = [entity for entity in linked if not graph.entities["hub"][entity]]
    stated = graph.relations.filter(pl.col("kind") != "IS_A", pl.col("source").is_in(specific))
    asked, shown = trigrams(question), [trigrams(f"{hit.title} {hit.text}") for hit in hits]
    ranked: dict[str, tuple[int, float, Fact]] = {}
    for kind, weight, properties in stated.select("kind", "weight", "properties").iter_rows():
        support = json.loads(properties)
        grams = trigrams(sentence := support["sentence"])
        if (shared := len(grams & asked)) and not any(grams <= passage for passage in shown):
            document = support["chunk"].removeprefix("chunk:").rpartition("#")[0]
            ranked.setdefault(sentence, (shared, weight, Fact(kind, sentence, document)))
    facts = [fact for *_, fact in sorted(ranked.values(), key=lambda row: row[:2], reverse=True)[:MAX_SENTENCES]]
    return facts + (_classes(graph, linked) if _ENUMERATES.search(question) else [])
