"""The other skills that a skill names, in its front matter or its prose, and what it means by naming them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graph_build.skills.profile import Section, shorten
from graph_build.skills.schema import ALTERNATIVE, DEPENDENCY, WORKFLOW, Link

DECLARED = {"needs": (DEPENDENCY, 1.0), "related": (WORKFLOW, 0.8), "alternatives": (ALTERNATIVE, 0.8)}
MENTIONED = {DEPENDENCY: 0.8, WORKFLOW: 0.4, ALTERNATIVE: 0.3}
# In characters: how much of a name's sentence is read, and how near a word must be to bear on the name.
CONTEXT, NEAR, EVIDENCE_LENGTH = 120, 25, 160

# One word counts as a name only where it is marked as one: `plotting`, **plotting**, plugin:plotting, plotting skill.
_CANDIDATE = re.compile(
    r"(?<![\w-])(?:[A-Za-z0-9]++(?:[-_][A-Za-z0-9]++)++|[가-힣]++(?:[-_][가-힣]++)++"
    r"|(?<=[`*:/\[])\w++|\w++(?= (?:[Ss]kill|스킬)))"
)
_SKILL_AFTER = re.compile(r"(?i)[`*\]\"']* ?(?:(?:sub-)?skill\b|스킬|/SKILL\.md)")
_SKILL_BEFORE = re.compile(r"(?i)(?:(?:skills?|스킬)[*:]* ?[`*\[:/]+|\.\./)$")
_ELSEWHERE = re.compile(r"://\S*$|\b(?:install|import)\b[^.]*$")
_SENTENCE_END = re.compile(r"[.!?;]\s|\n\s*(?:\n|[-*+|>]|\d+[.)])")
_ABOUT_SKILLS = re.compile(r"(?i)\bskills\b|skill dependencies|see also|스킬")
_NEEDS_HEADING = re.compile(
    r"(?i)[\d. ]*(?:prerequisite|requires|required skills|depends|skill dependencies|선행|사전 ?(?:조건|준비))"
)
_NEEDS_BEFORE = re.compile(
    r"(?i)\b(?:requires?|required (?:sub-)?(?:skills?|background|reading)|depends on|prerequisites?|assumes"
    r"|builds on|relies on|(?:^|run |use |used )after"
    r"|first,? (?:run|use|load|read)|before [^,]*, (?:run|use|load|read))\b|먼저|선행"
)
_NEEDS_AFTER = re.compile(
    r"(?i)[`*\]]*(?: skill)?"
    r"(?: first\b| beforehand| before (?:\w+ )?this| is required)|[^,]{0,12}(?:먼저|선행|필요)"
)
_DENIED = re.compile(r"(?i)\b(?:not|never|no|without|optional(?:ly)?|if|prerequisites? (?:for|of|to))\b|n't|않|없|선택")
# "Do this before opening X" says that X comes later.
_LATER = re.compile(r"(?i)\bbefore (?:\w+ ){0,2}[`*]*(?:\w+-[\w-]+[`*]*,? (?:or |and )?[`*]*){0,5}$")
_INSTEAD = re.compile(r"(?i)\binstead\b|\balternatives?\b|\brather than\b|대신")


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.lower())


class References:
    def __init__(self, ids: Sequence[str], names: Sequence[str]) -> None:
        # A folder's name wins over a name in front matter, and an earlier skill over a later one.
        self._rows = {_key(name): row for texts in (names, ids) for row, name in reversed([*enumerate(texts)]) if name}
        self.links: list[Link] = []
        # The row of a skill, and a skill that it names but that the library lacks.
        self.dangling: set[tuple[int, str]] = set()

    def add(self, row: int, record: Mapping[str, Any], sections: Sequence[Section]) -> None:
        found = [*self._declared(row, record)]
        declared = {link.target for link in found}
        for section in (Section((), record["description"]), *sections):
            found += [link for link in self._mentioned(row, section) if link.target not in declared]
        needed = {link.target for link in found if link.kind == DEPENDENCY}
        self.links += [
            link for link in found if link.target != row and (link.kind == DEPENDENCY or link.target not in needed)
        ]

    def _declared(self, row: int, record: Mapping[str, Any]) -> Iterator[Link]:
        for field, (kind, trust) in DECLARED.items():
            for item in record[field]:
                path = re.sub(r"(?i)(?:/SKILL\.md|/| skill| ?\(.*|(?<=\w)@.*)$", "", item)
                name = re.split(r"[:/](?=\S)", path)[-1]
                # The same keys list packages, such as "pandas>=2", and conditions in words.
                names = [name] if _key(name) in self._rows or not _all_names(name) else name.split()
                for name in names:
                    if (target := self._rows.get(_key(name))) is not None:
                        yield Link(row, target, kind, trust, "declared", item)
                    elif re.fullmatch(r"[\w-]+", name):
                        self.dangling.add((row, name))

    def _mentioned(self, row: int, section: Section) -> Iterator[Link]:
        headings, text = section
        for found in _CANDIDATE.finditer(text):
            name, (start, end) = found[0], found.span()
            target = self._rows.get(name.lower().replace("_", "-"))
            quoted = text[start - 1 : start] == "`" == text[end : end + 1]
            if target is None:
                if quoted and "-" in name and _SKILL_AFTER.match(text, end):
                    self.dangling.add((row, name))
                continue
            lists_skills = any(map(_ABOUT_SKILLS.search, headings))
            lists_needs = any(map(_NEEDS_HEADING.match, headings))
            lists_packages = any(heading.lower().startswith(("dependencies", "requirements")) for heading in headings)
            # A sentence may be wrapped over several lines.
            before = re.sub(r"\s+", " ", _SENTENCE_END.split(text[max(start - CONTEXT, 0) : start])[-1]).lstrip()
            after = re.sub(r"\s+", " ", _SENTENCE_END.split(text[end : end + CONTEXT])[0])
            called_skill = lists_skills or _SKILL_AFTER.match(after) or _SKILL_BEFORE.search(before)
            compound = "-" in name or "_" in name
            # Under "Dependencies", scikit-learn is a package, even if a skill has its name.
            kind = _meaning(before, after, lists_needs or bool(lists_packages and called_skill))
            plainly_named = (
                compound or ((quoted or before.endswith(":")) and kind == DEPENDENCY)
            ) and not _ELSEWHERE.search(before)
            if not (called_skill or plainly_named):
                continue
            yield Link(row, target, kind, MENTIONED[kind], "mention", shorten(before + name + after, EVIDENCE_LENGTH))


def _all_names(text: str) -> bool:
    return all(re.fullmatch(r"\w+(?:-\w+)+", word) for word in text.split())


def _meaning(before: str, after: str, lists_needs: bool) -> str:
    if _INSTEAD.search(f"{before[-NEAR:]} {after[:NEAR]}"):
        return ALTERNATIVE
    needed = lists_needs or _NEEDS_BEFORE.search(before) or _NEEDS_AFTER.match(after)
    denied = _DENIED.search(f"{before} {after[:NEAR]}") or _LATER.search(before)
    return DEPENDENCY if needed and not denied else WORKFLOW
