import random

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from graph_build.config.faq import Chunking
from graph_build.faq.kind import KIND
from graph_build.faq.text.sequence import Reader, resolve
from graph_build.graph import EDGES, NODES
from graph_build.kind import Corpus, Models, Shard
from graph_build.korean.tagger import Tagger

PIECES = [
    *("대출 이자를", "대출이자", "할 수도 있어요.", "중도해지 시 신분증이 필요합니다.", "개인형 퇴직연금(IRP)은"),
    *("IRP", "ars", "\n", "  ", "「민법」", "[조회 > 계좌] 메뉴에서", "수수료는 1,000원입니다.", "7일 이내에", "4월"),
    *("https://a.kr/b", "😀", "漢字", "(", "'", ".", "1.", "알림을", "판매가", "이하", "방법"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join)
corpora = st.lists(st.tuples(texts, texts, st.sampled_from([None, "예금", "대출 > 담보"])), min_size=1, max_size=8)


def quiet(done, total):
    pass


def assert_well_formed(graph):
    nodes, edges = graph.nodes, graph.edges
    assert (nodes.schema, edges.schema) == (NODES, EDGES)
    assert nodes["id"].is_sorted() and nodes["id"].is_unique().all()
    ends = edges.select("source", "target", "kind")
    assert ends.equals(ends.unique().sort(pl.all()))
    assert edges["weight"].is_between(0, 1, closed="right").all(ignore_nulls=False)
    assert (edges["source"] != edges["target"]).all()
    for source, target, kind in ends.rows():
        declared = KIND.schema.edges[kind]
        assert (nodes["kind"][source], nodes["kind"][target]) == (declared.source, declared.target)
    assert set(edges.filter(kind="MENTIONS")["target"]) == set((nodes["kind"] == "Entity").arg_true())


@settings(max_examples=25)
@given(corpora, corpora, st.integers(1, 4), st.integers())
@example([("", "", None)], [("", "!", None)], 2, 0)
@example([("?", "대출", None)], [("대출", ".", None)], 3, 0)
def test_graph_is_the_same_whatever_the_shards_cache_and_row_order(build, rows, earlier, shards, seed):
    full, known = build(rows), build(earlier).analysis
    seed = random.Random(seed).getrandbits(32)
    tables = KIND.prepare(Corpus(full.corpus.records.sample(fraction=1, shuffle=True, seed=seed)), full.collection)
    parts = [KIND.analyser.run(tables, known, Shard(index, shards), quiet) for index in range(shards)]
    analysis = pl.concat(parts).sample(fraction=1, shuffle=True, seed=seed)
    graph = KIND.assemble(tables, analysis, full.collection, Models())

    assert analysis.sort(pl.all()).equals(full.analysis.sort(pl.all()))
    assert graph.nodes.equals(full.graph.nodes) and graph.edges.equals(full.graph.edges)
    assert all(graph.findings[name].equals(finding) for name, finding in full.graph.findings.items())
    assert_well_formed(graph)


def test_sample_builds_a_well_formed_and_repeatable_graph(sample):
    assert_well_formed(sample.graph)
    again = KIND.assemble(sample.tables, sample.analysis.reverse(), sample.collection, Models())
    assert again.nodes.equals(sample.graph.nodes) and again.edges.equals(sample.graph.edges)


def test_a_small_edit_leaves_the_rest_of_the_graph_as_it_was(build, sample):
    def rows(graph):
        ids = graph.nodes["id"].to_list()
        return {(ids[source], ids[target], *rest) for source, target, *rest in graph.edges.rows()} | set(
            graph.nodes.rows()
        )

    records = sample.corpus.records.select("title", "text", "category").rows()
    before = rows(sample.graph)
    for at in (3, 50, 120):
        title, text, category = records[at]
        edited = [*records[:at], (title, f"{text} 가로수와 가로등은 골목에 있습니다.", category), *records[at + 1 :]]
        assert 0 < len(rows(build(edited).graph) - before) < 0.02 * len(before)


def test_kiwi_is_not_loaded_when_the_cache_covers_the_corpus(sample, monkeypatch):
    monkeypatch.setattr(Tagger, "_kiwi", property(lambda _: pytest.fail("Kiwi was loaded")))
    assert KIND.analyser.run(sample.tables, sample.analysis, Shard(), quiet).height == sample.analysis.height


def test_a_query_is_read_as_the_corpus_is(sample):
    sequence, reader = resolve(sample.tables, sample.analysis), Reader()
    placed = sequence.words.join(sequence.morphemes(), on="reading", maintain_order="left_right")
    read = [
        (word.start, morpheme.form, morpheme.tag)
        for record in sample.tables["documents"].select("title", "text").rows()
        for text in record
        for word in reader.read(text)
        for morpheme in word.reading.morphemes
    ]
    assert placed.select("start", "form", "tag").rows() == read


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from([*PIECES, "만기" * 70]), max_size=60).map(" ".join),
    st.integers(30, 120),
    st.integers(0, 14),
)
def test_chunks_cover_the_answer_within_their_size_and_overlap(build, text, size, overlap):
    chunks = build([("질문", text)], chunking={"size": size, "overlap": overlap}).nodes("Chunk")
    reached = 0
    for chunk in sorted(chunks, key=lambda chunk: chunk["index"]):
        assert chunk["text"] == text[chunk["start"] : chunk["end"]] and len(chunk["text"]) <= size
        assert reached - overlap <= chunk["start"] <= reached
        reached = chunk["end"]
    assert reached == len(text)


def test_chunks_end_with_a_sentence_and_all_mention_the_question(build):
    built = build([("오토리스란?", "만기에는 차량을 반납하거나 인수할 수 있습니다. " * 60)])
    chunks = built.nodes("Chunk")
    assert len(chunks) == built.entities["오토리스"]["chunks"] == 3
    assert all(chunk["text"].endswith("있습니다. ") for chunk in chunks)


def test_overlap_of_half_a_chunk_is_refused():
    with pytest.raises(ValidationError, match="less than half"):
        Chunking(size=100, overlap=50)


def test_a_text_without_spaces_builds_and_names_nothing(build):
    assert build([("", "만기" * 40_000)]).entities == {}


def test_each_entity_keeps_its_own_strongest_neighbours_and_no_hub(build, sample):
    rows = sample.corpus.records.select("title", "text").rows()
    wide, narrow = (build(rows, graph={"neighbours": limit, "hub_share": 0.1}) for limit in (1000, 2))
    hubs = {label for label, node in wide.entities.items() if node["hub"]}
    assert hubs and hubs == {
        label for label, node in wide.entities.items() if node["chunks"] > 0.1 * len(wide.nodes("Chunk"))
    }
    assert hubs.isdisjoint(target for _, target in wide.edges("CO_OCCURS"))

    def weights(built):
        return dict(built.graph.edges.filter(kind="CO_OCCURS").group_by("source").agg("weight").rows())

    expected = {source: sorted(found)[-2:] for source, found in weights(wide).items()}
    assert {source: sorted(found) for source, found in weights(narrow).items()} == expected


def test_in_five_faqs_only_a_term_in_all_of_them_is_a_hub(build):
    rows = [("", f"대출의 {noun}입니다.") for noun in ("금리", "금리의 종류", "한도", "만기", "담보")]
    assert [label for label, node in build(rows).entities.items() if node["hub"]] == ["대출"]


def test_question_terms_outweigh_answer_terms_and_one_meeting_is_no_association(build):
    built = build([("적금은?", "금리와 만기"), ("펀드는?", "만기의 금리와 보수"), *[("", "통장과 도장")] * 3])
    mentions = built.edges("MENTIONS")
    assert mentions["만기의 금리와 보수", "펀드"]["weight"] > mentions["만기의 금리와 보수", "보수"]["weight"]
    assert ("금리", "만기") in built.edges("CO_OCCURS") and ("금리", "보수") not in built.edges("CO_OCCURS")


def test_findings_lead_with_telling_fragments(build):
    findings = build(
        [("대출을 알려주세요", "대출의 금리는 그 및 등 다릅니다"), ("대출을 알려주세요", "예")]
    ).graph.findings
    assert findings["top_terms"].row(0) == ("대출", 2, False)
    assert findings["rejected_terms"].head(2).rows() == [
        ("대출을", "ends in a particle or suffix", 2),
        ("알려주세요", "verb or adjective", 2),
    ]


def test_categories_come_from_the_column_and_the_prefix(build):
    built = build([("[카드] 분실", "예", "대출 > 담보"), ("[카드] 한도", "예")])
    assert {category for _, category in built.edges("IN_CATEGORY")} == {"카드", "대출", "대출 > 담보"}
    assert {node["label"]: node["documents"] for node in built.nodes("Category")}["카드"] == 2


def test_topics_gather_the_terms_that_go_together(build):
    groups = [
        ("환율", "외화", "송금", "달러"),
        ("차량", "보험료", "정비", "번호판"),
        ("주택", "전세", "등기", "보증금"),
    ]
    built = build([("", ", ".join(group)) for group in groups for _ in range(2)])
    members = {}
    for entity, topic in built.edges("IN_TOPIC"):
        members.setdefault(topic, set()).add(entity)
    assert sorted(map(sorted, members.values())) == sorted(map(sorted, groups))
    assert all(set(name.split(" · ")) <= found for name, found in members.items())
