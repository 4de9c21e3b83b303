"""Which of a table's columns hold the question, the answer, the id and the category."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from graph_build.config.sources import Columns
from graph_build.errors import InputError
from graph_build.sources.marks import is_question
from graph_build.sources.privacy import mask
from graph_build.sources.table import Table, name_key

# As `name_key` writes them. Within a role, an earlier name wins.
_NAMES = {
    "title": "title 제목 질문제목 subject",
    "question": "question questions 질문 질의 질의요지 문의 자주묻는질문 자주하는질문 "
    "질문내용 질의내용 문의내용 질문사항 질의사항 문의사항 q instruction prompt query input",
    "answer": "answer answers 답변 답변내용 응답 응답내용 회신 회신내용 회답 답 "
    "a output response reply completion acceptedanswer",
    "body": "text 본문 내용 contents content body pagecontent",
    "id": "id faqid docid qid questionid 번호 연번 순번 일련번호 관리번호 글번호 질문번호 faq번호 no num qnum seq",
}
_ROLES = {key: role for role, keys in _NAMES.items() for key in keys.split()}
_ORDER = {key: order for order, key in enumerate(_ROLES)}
# "고객 질문", "answer_text": taken only where no column has one of the names above.
_LOOSE = {
    "question": re.compile(r".*(?:질문|질의|문의|question)(?:내용|사항|text|ko|kr)?|faq제목"),
    "answer": re.compile(r".*(?:답변|응답|회신|answer)(?:내용|사항|text|html|ko|kr)?|faq내용"),
}
_CATEGORY = re.compile(
    r"(?:\d차|[대중소세]|상위|하위|세부|faq|질문|문의|업무|상담)?(?:분류|카테고리|구분|유형|분야)명?\d?"
    r"|(?:main|sub)?categor(?:y|ies)(?:name)?\d?"
)
_LEVELS = re.compile(r"(대|상위|main)|(중)|(소|하위|sub)|(세)")


@dataclass(frozen=True)
class Choice:
    """The columns that are read. With both a title and a question, the question opens the text."""

    answer: str
    title: str | None = None
    question: str | None = None
    id: str | None = None
    categories: tuple[str, ...] = ()


def expected_names(named: Columns) -> tuple[str, ...]:
    return (*filter(None, vars(named).values()), *_ROLES)


def names_question_and_answer(names: Iterable[str], expected: Collection[str]) -> bool:
    return _is_header(tuple(names), tuple(expected))


@lru_cache(maxsize=256)
def _is_header(names: tuple[str, ...], expected: tuple[str, ...]) -> bool:
    keys = [_key(name) for name in names if len(name) < 100]
    roles = {_ROLES.get(key) for key in keys}
    own = set(keys).intersection(map(name_key, expected)).difference(_ROLES)
    return bool(roles & {"title", "question"}) + bool(roles & {"answer", "body"}) + len(own) > 1


def names_answer(names: Iterable[str]) -> bool:
    """Whether a name says "answer", and not merely "text"."""
    return any(_ROLES.get(_key(name)) == "answer" for name in names)


def is_about_something_else(table: Table, named: Columns) -> bool:
    """Whether a sheet has neither questions nor answers, like a cover or a list of codes."""
    own = {name_key(name) for name in (named.question, named.answer) if name}
    return not any(
        key in own
        or _ROLES.get(key) in ("question", "answer")
        or any(loose.fullmatch(key) for loose in _LOOSE.values())
        for key in map(_key, table.columns)
    ) and not names_question_and_answer(table.columns, ())


def find_named(table: Table, name: str | None) -> str | None:
    if name is None or name in table.columns:
        return name
    return next((column for column in table.columns if name_key(column) == name_key(name)), None)


def choose_columns(table: Table, named: Columns) -> Choice:
    """A name that the user gave is for the tables that have it; the others fall back on the usual names."""
    given = {role: column for role, name in vars(named).items() if (column := find_named(table, name))}
    free = {name: _key(name) for name in table.columns if name not in given.values()}

    def usual(role: str) -> list[str]:
        names = [name for name, key in free.items() if _ROLES.get(key) == role]
        # A column of the right name that is empty throughout gives way to a filled one.
        return sorted(names, key=lambda name: (not any(table.columns[name]), _ORDER[free[name]]))

    def sought(role: str) -> list[str]:
        if role in given:
            return [given[role]]
        exact = usual(role)
        names = exact or [name for name, key in free.items() if _LOOSE[role].fullmatch(key) and key not in _ROLES]
        rivals = [name for name in names if any(table.columns[name]) and (not exact or free[name] == free[names[0]])]
        if len(rivals) > 1:
            raise column_error(table, role, f"more than one column could be the {role}", rivals)
        return names

    answers, bodies = sought("answer"), usual("body")
    if not answers and not bodies:
        raise column_error(table, "answer", "there is no answer column", table.columns)
    answer, *bodies = answers[:1] + bodies
    asked = usual("title")[:1] + sought("question") + bodies[: len(answers)]
    # An instruction that is the same in every row is not the question.
    if len(asked) > 1 and _key(asked[0]) == "instruction" and len(set(table.columns[asked[0]])) == 1 < len(table.rows):
        del asked[0]
    own_id = given.get("id") or next(iter(usual("id")), None)
    categories = sorted((name for name, key in free.items() if _CATEGORY.fullmatch(key)), key=_category_level)
    title, question = [*asked, None, None][:2]
    return Choice(answer, title, question, own_id, (given["category"],) if "category" in given else tuple(categories))


def lacks_questions(table: Table, choice: Choice, named: Columns) -> bool:
    """Passages may do without titles, but answers should have questions somewhere."""
    if any(cell.strip() for name in (choice.title, choice.question) if name for cell in table.columns[name]):
        return False
    if choice.answer == find_named(table, named.answer):
        return not table.columns.keys() <= {choice.answer, choice.id, *choice.categories}
    return _ROLES.get(_key(choice.answer)) != "body"


def hides_questions(table: Table, choice: Choice) -> bool:
    """Whether the question column is empty, or another column reads like one."""
    others = (cells for name, cells in table.all_columns() if name != choice.answer)
    return bool(choice.title) or any(
        sum(is_question(cell.strip()) for cell in filter(None, cells)) > len(cells) / 3 for cells in others
    )


def column_error(table: Table, role: str, problem: str, columns: Iterable[str]) -> InputError:
    listed = ", ".join(f'"{mask(name)[:30]}"' for name in list(columns)[:20])
    return InputError(
        f"{table.place}: {problem} (found: {listed}). Name it with --{role}-column, or as `{role}` under "
        "[collections.NAME.columns] in graph-build.toml."
    )


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """What a name says of the role: "질문(필수)", "질문 #3", "answer.text" and "fields.answer" all name one."""
    first, *inner = map(name_key, re.sub(r"(?<=.)\(.*\)| #\d+$", "", name).split("."))
    if not inner or not inner[-1]:
        return first
    if inner[-1] in ("text", "content", "value", "name", "body"):
        return first if first in _ROLES or _CATEGORY.fullmatch(first) else name_key(name)
    is_wrapper = first in ("metadata", "meta", "fields", "source", "attributes", "data")
    return inner[-1] if is_wrapper else name_key(name)


def _category_level(name: str) -> tuple[int, str]:
    level = _LEVELS.match(name_key(name))
    return level.lastindex or 0 if level else 0, "".join(filter(str.isdigit, name))
