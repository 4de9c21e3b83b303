"""Which of a table's columns hold the question, the answer, the id and the category."""

import re
from dataclasses import dataclass

from graph_build.config.sources import Columns
from graph_build.errors import InputError
from graph_build.sources.privacy import mask
from graph_build.sources.table import Table, name_key

# Within a role, an earlier name wins.
_QUESTION = (
    "question questions 질문 질문내용 질의 질의내용 질의요지 "
    "문의 문의내용 문의사항 자주묻는질문 q instruction prompt query"
)
_TITLE = "title 제목 질문제목 subject"
_ANSWER = "answer answers 답변 답변내용 응답 응답내용 회신 회신내용 회답 답 a output response reply completion"
_BODY = "text 본문 내용 contents content body"
_ID = "id faqid docid qid 번호 연번 순번 일련번호 no"
_CATEGORY = re.compile(r"(?:[0-9]차|[대중소세])?(?:분류|카테고리|구분|유형|분야)[0-9]?|(?:sub)?category[0-9]?")


@dataclass(frozen=True)
class Choice:
    """The columns that are read. With both a title and a question, the question opens the text."""

    answer: str
    title: str | None = None
    question: str | None = None
    id: str | None = None
    categories: tuple[str, ...] = ()


def expected_names(named: Columns) -> list[str]:
    return [*filter(None, named.model_dump().values()), *f"{_QUESTION} {_TITLE} {_ANSWER} {_BODY} {_ID}".split()]


def choose_columns(table: Table, named: Columns) -> Choice:
    keys = {name_key(name): name for name in reversed(table.columns)}

    def find(names: str) -> str | None:
        return next((keys[key] for key in map(name_key, names.split()) if key in keys), None)

    def given(role: str) -> str | None:
        name = getattr(named, role)
        if name and name_key(name) not in keys:
            raise _missing(table, role)
        return keys[name_key(name)] if name else None

    answer = given("answer") or find(_ANSWER) or find(_BODY)
    if answer is None:
        raise _missing(table, "answer")
    question, title = given("question") or find(_QUESTION), find(_TITLE)
    category = given("category")
    categories = (category,) if category else tuple(n for n in table.columns if _CATEGORY.fullmatch(name_key(n)))
    return Choice(answer, title or question, question if title else None, given("id") or find(_ID), categories)


def _missing(table: Table, role: str) -> InputError:
    return InputError(
        f"{table.place}: no {role} column among {mask(', '.join(table.columns))}. Name it with --{role}-column, or as "
        f"`{role}` under [collections.NAME.columns] in graph-build.toml."
    )
