"""How Korean and English documents show that a line is a question or an answer."""

import re

_NUMBER = r"\d{1,4}(?:[-.]\d{1,3})?"
_CLOSE = r" ?(?:[.:)\]】>|]+|\n|$)"
# The digits in "A.3.5%" and "답변 10:00" belong to the text.
_COUNTED = rf"(?:[ .-]?{_NUMBER}(?= ?[.:)\]】>|](?!\d))|{_NUMBER}(?![\d.:]))?"
QUESTION_MARK = re.compile(
    rf"\W{{0,3}}(?:{_NUMBER} Q ?&? ?A{_CLOSE}|Q ?&? ?A ?{_NUMBER}{_CLOSE}"
    rf"|(?:Q[ .-]?|질문 ?(?=\d+$)|질문){_NUMBER}(?= [^.:)|]|\n|$)"
    rf"|(?:\d{{1,4}}[.)]? )?(?:Q|q(?=[.:\d])|Question|질문|질의|문){_COUNTED}{_CLOSE}|Q(?= [^&A]))[\s|]*"
)
ANSWER_MARK = re.compile(
    rf"\W{{0,3}}(?:(?:A|a(?=[.:\d])|Answer|답변|답|회신|회답|응답){_COUNTED}{_CLOSE}"
    rf"|(?:A|답변){_NUMBER}(?= )(?<!A4)|A(?= [가-힣\d]))[\s|]*"
)
_QUESTION_END = re.compile(
    r"(?:\?|(?:나요|[가까]요|니까|[은는인]지요?|싶어요|싶습니다|알려 ?주세요)\.?)(?: ?\([^()]*\))?$"
)
_LIST_NUMBER = re.compile(r"\d{1,3}[.)] (?!\d+\.)")
LONGEST_QUESTION = 300


def is_question(text: str) -> bool:
    return len(text) <= LONGEST_QUESTION and bool(_QUESTION_END.search(text))


def unmarked(mark: re.Pattern[str], text: str) -> str:
    found = mark.match(text)
    return text[found.end() :] if found else text


def bare_question(text: str) -> str:
    """Without its mark and its number, which would change the id whenever a question is inserted above it."""
    return unmarked(_LIST_NUMBER, unmarked(QUESTION_MARK, text))
