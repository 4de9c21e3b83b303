import ast
import re

import pytest

from graph_build.quality.audit import KIND_MEASURES
from graph_build.quality.korean import MEANINGS, REMARKS, translate
from graph_build.quality.suites import load_rules


def test_every_check_has_its_meaning_in_korean():
    assert {rule.name for kind in KIND_MEASURES for rule in load_rules(kind, {})} == MEANINGS.keys()


def template(node):
    """A string or an f-string with {} for each value, and None for anything else."""
    if isinstance(node, ast.JoinedStr):
        return "".join(template(part) or "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


@pytest.fixture(scope="module")
def code(checkout):
    files = [path for path in (checkout / "graph_build").rglob("*.py") if path.name != "korean.py"]
    return [node for path in files for node in ast.walk(ast.parse(path.read_bytes()))]


def test_every_translated_remark_is_one_that_the_code_still_makes(code):
    said = "\n".join(filter(None, map(template, code))) + "\n"
    said += "".join(said.replace("The {} holds", f"The {part} holds") for part in ("question", "answer"))
    assert [remark for remark in REMARKS if f"{remark}\n" not in said] == []


def test_every_reason_that_is_written_into_a_rejection_is_translated(code):
    calls = [node for node in code if isinstance(node, ast.Call) and ast.unparse(node.func) == "Reject.of"]
    reasons = {reason for call in calls if (reason := template(call.args[1]))}
    assert reasons and reasons <= REMARKS.keys()


@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_keeps_its_place_and_its_values(remark):
    values = ["101", "202", "303"][: remark.count("{}")]
    translated = translate(f"a.csv, line 7: {remark.format(*values)}")
    assert translated.startswith("a.csv, 7행: ") and re.search("[가-힣]{2}", translated)
    assert sorted(re.findall(r"\d{3}", translated)) == values


@pytest.mark.parametrize(
    ("english", "korean"),
    [
        ('a.xlsx, sheet "대출", row 9 (as a.csv, line 3)', 'a.xlsx, 시트 "대출", 9행 (같은 내용: a.csv, 3행)'),
        ('a.csv, line 2: "Seat, row 3": the answer is empty', 'a.csv, 2행: "Seat, row 3": 답변이 비어 있습니다'),
        ('"A: B": 7 gives another answer to the same question.', '"A: B": 같은 질문에 대한 문서 7의 답변과 다릅니다.'),
        ("documents: 150 → 60", "문서: 150 → 60"),
        ("what if the answer is empty", "what if the answer is empty"),
    ],
)
def test_only_our_own_words_are_translated(english, korean):
    assert translate(english) == korean
