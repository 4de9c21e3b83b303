"""The conventions by which APIs are named."""

import re
from functools import lru_cache

from graph_build.search.identifiers import STOP_WORDS, stem, words

Phrase = tuple[str, ...]

_SPELLINGS = {
    **dict.fromkeys(("identifier", "identifiers", "ids", "uuid", "guid", "아이디", "식별자"), "id"),
    **dict.fromkeys(("no", "num", "nr", "번호"), "number"),
    "people": "person",
    "children": "child",
    "repo": "repository",
    "repos": "repository",
    "org": "organization",
    "lat": "latitude",
    "lon": "longitude",
    "lng": "longitude",
    "이름": "name",
    "코드": "code",
}


@lru_cache(1 << 17)
def phrase(text: str) -> Phrase:
    """The stems of a name or a sentence, with one spelling for each."""
    return tuple(stem(_SPELLINGS.get(word, word)) for word in words(text) if word not in STOP_WORDS)


def _stems(text: str) -> frozenset[str]:
    return frozenset(phrase(text))


# The last word of a value that only the service can hand out.
HANDLES = _stems("id key token sid arn slug sha ref handle username")
# The last word of a value that may be such a one, or may be known to the user.
LABELS = _stems("number code name symbol")
# Names that say nothing until it is known what they belong to.
GENERIC = _stems("id key name number code title type status value text url description label data path body content")
FREE_TEXT = _stems("q query keyword search term")
# Envelopes, and words that say how a thing is returned rather than what it is.
WRAPPERS = _stems(
    "data result item list response body payload content record value entry node edge object metadata attribute "
    "element detail info information dto model resource summary page api rest output all hit embedded"
)

ACTIONS = {
    "read": "get read fetch retrieve show view see display describe check lookup",
    "list": "list enumerate browse",
    "search": "search find query discover",
    "create": "create add new make register insert post submit generate write",
    "update": "update edit change modify patch replace set put rename",
    "delete": "delete remove destroy erase drop",
}
ACTION_OF = {verb: action for action, verbs in ACTIONS.items() for verb in phrase(verbs)}
ACTION_OF_METHOD = {
    "GET": "read",
    "QUERY": "search",
    "POST": "create",
    "PUT": "update",
    "PATCH": "update",
    "DELETE": "delete",
}
SIGN_IN = re.compile(r"(?i)log[\W_]?in|sign[\W_]?in|authenticate")

_PAGING = re.compile(
    r"(next |prev |previous |current |total |per |last |first )?"
    r"(page|pages|cursor|offset|limit|count|total|skip)( size| number| token| count| results| items| index)?"
    r"|(next|continuation|pagination) token|continue|next|previous|has more|(max|total) (results|items|elements)"
)
_STATUS = re.compile(r"ok|success|status|(status|error|result|response) (code|message|id)|message|msg|errors?")
_TIMESTAMP = re.compile(r"(.* )?(timestamp|epoch|datetime)( .*)?|.*ed (at|on|time|date time)|created|updated|modified")
_NOISY_PARENTS = {"pagination", "paging", "page", "page info", "error", "errors", "links"}


def noise(path: str) -> str:
    """Why a parameter says nothing about what other calls need, or "" if it may."""
    parent, _, last = path.rpartition(".")
    return "paging" if "." not in parent and " ".join(words(parent)) in _NOISY_PARENTS else _noise_of(last)


@lru_cache(1 << 17)
def _noise_of(last: str) -> str:
    if _PAGING.fullmatch(name := " ".join(words(last))):
        return "paging"
    if _STATUS.fullmatch(name):
        return "status"
    return "timestamp" if _TIMESTAMP.fullmatch(name) else ""
