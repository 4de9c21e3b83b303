import pytest

PAIRS = {
    "이자는 언제 내나요?": "매월 냅니다.\n창구에서도 됩니다.",
    "만기 연장 방법": "앱에서 합니다.",
    "해지되나요?": "됩니다.",
}
PAGE = """<!doctype html><html><head><title>한빛</title><script>let a = "<dt>가?</dt>"</script></head><body>
<div id="gnb"><ul><li><a href="/">대출이 필요하세요?</a></li><li><a href="/">카드가 필요하세요?</a></li></ul></div>
<div class="wrap">{}<div class="paging"><a href="/">1</a> 2</div><p>도움이 더 필요하면 전화 주세요.</p></div>
<footer><dl><dt>주소</dt><dd>서울</dd></dl></footer></body></html>"""


@pytest.mark.parametrize(
    ("around", "item"),
    [
        ("<dl>{}</dl>", "<dt><span>질문</span>{q} <span>열기</span></dt><dd><span>답변</span>{a}</dd>"),
        ("{}", "<details><summary>{q}<i>expand_more</i></summary><p>{a}</p></details>"),
        ("<section>{}</section>", "<h3>Q{n}. {q}</h3><p>{a}</p>"),
        ("<section>{}</section>", "<p><b>Q. {q}</b></p><p>A. {a}</p>"),
        (
            "<ul>{}</ul>",
            '<li><div class="tit"><a href="#"><em>Q</em>{q}</a></div><div class="txt"><em>A</em>{a}</div></li>',
        ),
        (
            "<ul>{}</ul>",
            '<li><div class="row"><div>Q</div><p>{q}</p></div><div class="row"><div>A</div><div>{a}</div></div></li>',
        ),
        (
            "<div>{}</div>",
            '<div><h2 class="accordion-header"><button>{q}</button></h2><div hidden><div>{a}</div></div></div>',
        ),
        ("<table>{}</table>", '<tr><td>{n}</td><td><a href="#">{q}</a></td></tr><tr><td colspan="2">{a}</td></tr>'),
        ("<table>{}</table>", "<tr><th>Q</th><td>{q}</td></tr><tr><th>A</th><td>{a}</td></tr>"),
        ("<table><tr><th>질문</th><th>답변</th></tr>{}</table>", "<tr><td>{q}</td><td>{a}</td></tr>"),
    ],
)
def test_questions_are_found_in_any_usual_markup_without_the_menus(pairs, around, item):
    items = "\n".join(item.format(n=n, q=q, a=a.replace("\n", "<br>")) for n, (q, a) in enumerate(PAIRS.items(), 1))
    assert pairs("a.html", PAGE.format(around.format(items)).encode("cp949")) == PAIRS


def test_headings_between_questions_are_categories(read):
    body = "<div><h2>대출</h2><h3>언제?</h3><p>매월</p><h3>얼마?</h3><p>만 원</p>"
    body += "<h2>예금</h2><h3>어디서?</h3><p>앱</p></div>"
    records = read({"a.html": PAGE.format(body)}).records
    assert dict(records.select("text", "category").rows()) == {"매월": "대출", "만 원": "대출", "앱": "예금"}


def test_a_page_without_questions_gives_its_main_content(pairs):
    body = "<main><h1>수수료 안내</h1><p>이체는 <a href='/'>앱</a>에서 무료입니다.</p>"
    body += "<table><tr><td>창구<td>500원</table></main>"
    assert pairs("a.html", PAGE.format(body)) == {"수수료 안내": "이체는 앱에서 무료입니다.\n창구 | 500원"}


def test_a_list_of_links_to_answers_is_no_faq(read):
    links = "".join(f'<li><a href="/{number}">{number}번은 언제인가요?</a></li>' for number in range(5))
    assert read({"목록.html": PAGE.format(f"<ul>{links}</ul>")}).records["title"].to_list() == ["목록"]
