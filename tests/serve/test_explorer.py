import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.serve.site import BEFORE_REFUND, QUESTION, REFUND, SCRIPT, TOKEN

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(page, http):
    return lambda collection="은행", **state: page.goto(
        f"{http.base_url}/#{urlencode({'collection': collection, **state})}"
    )


def click_in_picture(page, element_id):
    """With the mouse, where Cytoscape has drawn the element."""
    picture = page.locator(".picture")
    expect(picture.locator("canvas").first).to_be_attached()
    position = picture.evaluate(
        """(container, id) => {
            const { cy } = container._cyreg, node = cy.getElementById(id.replace("edge to ", ""));
            return id.startsWith("edge to ") ? node.connectedEdges()[0].renderedMidpoint() : node.renderedPosition();
        }""",
        element_id,
    )
    picture.click(position=position)


def test_a_question_leads_to_an_entity_and_its_sentence_by_keyboard_alone(page, visit):
    visit()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.insert_text(QUESTION)
    page.keyboard.press("Enter")
    first = page.locator(".hit").first
    expect(first).to_contain_text("전세자금대출에 집주인 동의가 필요한가요?")
    expect(first).to_contain_text(re.compile(r"words \d\.\d\d #1.*graph \d\.\d\d #1"))
    expect(page.locator(".panel h2")).to_have_text("전세자금대출에 집주인 동의가 필요한가요?")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".panel h2")).to_be_focused()
    page.keyboard.press("Tab")
    entity = page.locator(":focus").inner_text()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("blockquote mark").first).to_have_text(entity)
    for key in ("Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".panel h2")).to_have_text(entity)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.go_back()
    expect(page.locator(".panel h2")).to_contain_text("집주인 동의")


def test_the_picture_explains_a_line_and_follows_a_node(page, visit):
    visit(view="entities", node="주택담보대출")
    click_in_picture(page, "edge to entity:대출")
    expect(page.locator("blockquote")).to_contain_text("주택담보대출")
    click_in_picture(page, "entity:대출")
    expect(page.locator(".panel h2")).to_have_text("대출")
    expect(page.locator(".panel h3", has_text="its kinds")).to_be_visible()


def test_markup_in_an_faq_stays_text(page, visit):
    visit(q=f"보물지도 {SCRIPT}")
    hit = page.locator(".hit").first
    for place in (hit.locator("h2 a"), hit.locator(".id"), hit.locator(".passage"), page.locator(".panel h2")):
        expect(place).to_contain_text(SCRIPT)
    assert page.locator("main script, main img").count() == 0
    visit(view="entities", node="보물지도")
    page.get_by_role("button", name=f"Why: {SCRIPT} 보물지도").click()
    expect(page.locator("blockquote").first).to_contain_text(SCRIPT)
    assert page.locator("main script, main img").count() == 0


def test_typing_finds_an_entity_by_its_alias(page, visit):
    visit(view="entities")
    page.get_by_role("searchbox").press_sequentially("보물창")
    expect(page.locator(".panel")).to_contain_text("보물창고")
    expect(page.locator(".nodes li").first).to_contain_text(re.compile("보물창고|PTV"))
    page.get_by_role("searchbox").fill("ptv")
    expect(page.locator(".aliases")).to_contain_text(re.compile("보물창고|PTV"))


def test_a_topic_lists_its_entities(page, visit, http):
    largest = http.get("/api/collections/은행/topics").json()[0]
    visit(view="topics")
    expect(page.locator(".panel h2")).to_have_text(largest["label"])
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".edges li:visible")).to_have_count(largest["properties"]["entities"])


def test_tools_and_skills_show_their_chains(page, visit):
    visit("shop", q="refund a payment")
    for place in (page.locator(".hit").first, page.locator(".panel")):
        expect(place.locator(".chain .chip")).to_have_text([*BEFORE_REFUND, REFUND])
    page.get_by_label("Collection").select_option("skills")
    page.get_by_placeholder("Describe a task").and_(page.locator(":placeholder-shown")).fill("draw a revenue chart")
    page.get_by_role("button", name="Search").click()
    page.locator(".hit").first.locator(".chain").get_by_role("link", name="clean-orders").click()
    expect(page.locator(".panel h2")).to_have_text("clean-orders")


def test_the_history_speaks_korean_and_opens_a_report(page, visit):
    visit(view="builds")
    page.get_by_role("button", name="한국어").click()
    expect(page.locator("tbody tr")).to_contain_text(re.compile("서비스 중.*149"))
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    page.get_by_role("link", name="보고서").click()
    expect(page).to_have_url(re.compile("/builds/1/report$"))
    expect(page.locator("body")).to_contain_text("은행")


def test_a_locked_server_asks_for_its_token(page, locked, complaints):
    page.goto(f"{locked.base_url}/#collection=shop&view=builds")
    page.get_by_label("This server needs its token").fill("a-wrong-token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the server's token.")
    page.get_by_label("This server needs its token").fill(TOKEN)
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    assert "shop" in download.value.path().read_text()
    assert all("401" in complaint for complaint in complaints)
    complaints.clear()


def test_a_page_of_another_site_can_link_to_the_explorer_but_not_use_the_api(page, http, tmp_path, complaints):
    (tmp_path / "index.html").write_text(f'<a href="{http.base_url}/">explorer</a>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://localhost:{other.server_port}/")
        other.shutdown()
    read = "url => fetch(url).then((response) => response.text(), () => 'refused')"
    assert page.evaluate(read, f"{http.base_url}/api/collections") == "refused"
    page.get_by_role("link").click()
    expect(page.get_by_role("searchbox")).to_be_visible()
    assert any("CORS" in complaint for complaint in complaints)
    complaints.clear()


def test_a_phone_shows_a_builds_verdict_and_report_without_scrolling(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(view="builds")
    for part in (page.get_by_text(re.compile(r"\d+ of \d+ passed")), page.get_by_role("link", name="Report")):
        expect(part).to_be_in_viewport(ratio=1)


def test_a_hit_does_not_repeat_its_title_as_its_text(page, visit):
    visit("shop", q="refund a payment")
    title = page.locator(".hit h2 a").first.inner_text()
    expect(page.locator(".hit").first.get_by_text(title, exact=True)).to_have_count(1)
