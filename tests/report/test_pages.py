"""Reports as Chromium shows them."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from graph_build.config import Collection
from graph_build.history import Build, Check
from graph_build.pipeline import operations
from graph_build.pipeline.run import Run
from graph_build.report.pages import Summary, overview_page, report_page
from tests.product import FAQS, build

SCRIPT = "<script>alert(1)</script><svg onload=alert(2)>"
NOW = datetime.now(UTC)
PERSONAL = "900101-1234567"
TOOLS = [
    {"name": "find_order", "inputSchema": {}, "outputSchema": {"properties": {"order_id": {"type": "string"}}}},
    {"name": "cancel_order", "inputSchema": {"properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}},
]


def show(page, environment, number, name="faq"):
    page.goto((environment.home / "work" / "reports" / name / f"{number}.html").as_uri())


def test_a_blocked_build_says_why_on_the_first_screen_and_corpus_text_stays_text(environment, page):
    build(environment, FAQS[:40])
    edited = [*FAQS[0][:3], "인터넷뱅킹에서 신청합니다."]
    hostile = [["900", "", f"{SCRIPT} {PERSONAL} 조회", "앱에서 조회합니다."], ["901", "", f"{SCRIPT} {PERSONAL}", ""]]
    outcome = build(environment, [edited, *FAQS[1:14], *hostile])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(page, environment, 2)
    assert page.inner_text("h1") == "빌드 2 차단됨"
    page.get_by_text("English").click()
    assert page.inner_text("h1") == "Build 2 is blocked"

    reason = page.locator("tr.blocking", has_text="document_loss")
    assert reason.inner_text().split()[-3:] == ["0.625", "≤", "0.3"]
    assert reason.bounding_box()["y"] < page.viewport_size["height"] - 100
    changes = page.inner_text("#changes")
    for told in ("Documents added 1", "Documents removed 26", "Documents edited 1", SCRIPT):
        assert told in changes
    assert SCRIPT in page.inner_text("#finding-rejected_rows")
    assert page.locator("script, [onload]").count() == 0
    assert "1234567" not in page.content()
    assert requests == [page.url]

    assert page.locator("tr code b").count() == len(outcome.build.checks)
    assert page.locator("#trends svg").first.get_attribute("aria-label") == "40 → 15"
    mentions = page.locator("#weights figure", has_text="MENTIONS").locator("svg").get_attribute("aria-label")
    assert sum(map(int, mentions.split())) == outcome.build.counts["MENTIONS"]
    assert page.locator("#plans tr").count() == len(outcome.build.plans) + 1
    assert "assemble" in page.inner_text("#times")
    assert "Verb or adjective" in page.inner_text("#finding-rejected_terms")

    page.get_by_text(" checks passed").last.click()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#finding-rejected_rows .scroll").evaluate("box => box.scrollWidth === box.clientWidth")


def test_ranking_is_shown_stage_by_stage_in_light_and_dark(environment, page, checkout):
    golden = {"golden": str(checkout / "samples" / "golden.csv")}
    ranking = build(environment, FAQS, search=golden, alerts={"language": "en"}).build.findings["ranking"]
    show(page, environment, 1)
    assert page.inner_text("h1") == "Build 1 is published and live"
    rows = [row.split() for row in page.locator("#ranking tr:has(td)").all_inner_texts()]
    assert [(row[0], row[4]) for row in rows] == [(row["stage"], f"{row['mrr@10']:.3f}") for row in ranking]
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


@pytest.mark.parametrize(("kind", "busiest"), [("api", "order_id"), ("skills", "export-orders")])
def test_other_kinds_of_graph_have_reports_too(environment, page, checkout, tmp_path, kind, busiest):
    (tmp_path / "tools.json").write_text(json.dumps({"tools": TOOLS}))
    source = {"api": tmp_path / "tools.json", "skills": checkout / "samples" / "skills"}[kind]
    with Run(Collection(name=kind, kind=kind, sources=str(source)), environment) as run:
        assert operations.build(run).failures == []
    show(page, environment, 1, kind)
    assert busiest in page.inner_text("#shape")
    tiles = {"api": ["API", "파라미터"], "skills": ["스킬"]}[kind]
    assert page.locator(".tiles h3").all_inner_texts() == [*tiles, "엣지", "제외된 행"]
    assert page.locator("#finding-report_errors").count() == 0


def test_defects_and_rejected_rows_are_in_the_language_of_the_page(environment, page):
    build(environment, [["999", "", "빈 질문", ""], *FAQS[:20], ["998", *FAQS[0][1:]]])
    show(page, environment, 1)
    parts = ("#checks", "#finding-defects", "#finding-rejected_rows")
    checks, defects, rejected = map(page.inner_text, parts)
    assert "문서 1의 질문·답변과 똑같습니다." in defects and "문서 1의 질문·답변과 똑같습니다." in checks
    assert "faq.csv, 2행" in rejected and "답변이 비어 있습니다" in rejected
    assert "answer is" not in checks + defects + rejected
    page.get_by_text("English").click()
    assert "the answer is empty" in page.inner_text(parts[2]) and "2행" not in page.inner_text(parts[2])


def record(state, **fields):
    return Build(id=1, collection="faq", kind="faq", fingerprint="f", state=state, started_at=NOW, **fields)


def test_the_sentences_of_a_verdict_stand_apart():
    check = Check(name="documents", severity="blocking", passed=False, observed=0, minimum=1)
    verdict = LexborHTMLParser(report_page(record("retired", checks=[check]), [], None)).css_first(".verdict p")
    assert "없습니다. Its graph has been retired." in " ".join(verdict.text().split())


def test_the_overview_puts_collections_in_trouble_first():
    settings, live = Collection(name="faq"), record("published")
    summaries = [
        Summary("well", settings, live, [live], NOW, stale=False),
        Summary("late", settings, live, [live], NOW, stale=True),
        Summary("stuck", settings, None, [record("blocked")], None, stale=False),
    ]
    headings = LexborHTMLParser(overview_page(summaries)).css("h2")
    assert [(h.text().split()[0], [pill.text() for pill in h.css(".en")]) for h in headings] == [
        ("late", ["Build 1 is live", "Stale"]),
        ("stuck", ["Nothing is published", "Newest build blocked"]),
        ("well", ["Build 1 is live"]),
    ]


PIECES = ["<b id=x>", '"', "</table>", "{0}", "&lt;", "가" * 390, f" {PERSONAL} "]
texts = st.lists(st.sampled_from(PIECES)).map("".join)
cells = texts | st.none() | st.booleans() | st.integers() | st.floats() | st.lists(texts, max_size=2)


@given(texts, st.lists(st.dictionaries(texts, cells, max_size=3), max_size=3), st.none() | st.floats(-9, 9e9))
def test_no_text_becomes_markup_or_shows_a_personal_number(text, rows, observed):
    check = Check(name=text, severity="blocking", passed=False, observed=observed, maximum=1, offenders=[text])
    html = report_page(record("blocked", accepted_reason=text, checks=[check], findings={f"new{text}": rows}), [], None)
    assert LexborHTMLParser(html).css("#x") == []
    assert "900101" not in html
    assert html.count("<table") == html.count("</table>")
