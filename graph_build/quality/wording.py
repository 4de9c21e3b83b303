"""What an alert says, in Korean or English, as plain text that no chat or mail program will act on."""

import re
from typing import TYPE_CHECKING

from graph_build.config.alerts import Language
from graph_build.history import Check
from graph_build.quality import commands, korean
from graph_build.quality.evidence import shorten
from graph_build.sources.privacy import mask

if TYPE_CHECKING:
    from graph_build.quality.alerts import Alert

# Chat services cut long messages, and the commands come last.
MAX_CHECKS, MAX_EXAMPLES, MAX_EXAMPLE_LENGTH, MAX_ERROR_LENGTH = 3, 3, 120, 600

_PHRASES = {
    "blocked": ("the audit blocked build {build}", "감사에서 빌드 {build} 차단"),
    "failed": ("the {stage} stage failed", "{stage} 단계 실패"),
    "warning": ("new warnings in build {build}", "빌드 {build}에 새 경고"),
    "recovered": ("back to normal", "정상 복구"),
    "stale": ("no good run for too long", "오랫동안 정상 실행 없음"),
    "live": ("Build {live} is live.", "현재 서비스 중인 빌드: {live}"),
    "no live": ("No live build is known.", "서비스 중인 빌드가 확인되지 않습니다."),
    "last good": ("Last good run: {time}", "마지막 정상 실행: {time}"),
    "never good": ("No run has ended well yet.", "아직 정상적으로 끝난 실행이 없습니다."),
    "error": ("Error: {error}", "오류: {error}"),
    "check": ("{name}: observed {observed}, allowed {allowed}", "{name}: 측정값 {observed}, 허용 범위 {allowed}"),
    "unmeasured": ("{name}: could not be measured", "{name}: 측정하지 못했습니다"),
    "examples": ("Examples: {examples}", "예: {examples}"),
    "more": ("Also failed: {names}", "그 밖에 통과하지 못한 검사: {names}"),
    "report": ("Report: {url}", "보고서: {url}"),
}

_CREDENTIALS = re.compile(
    r"(?<=://)\S*(?=@)|(?:(?<=password=)|(?<=token=)|(?<=secret=)|(?<=sig=))(?:'[^']*'|\S+)", re.I
)
# Apprise hands plain text to Slack and to webhooks unescaped, and what a webhook's owner does with it is unknown.
# So whatever can begin a mention, a tag, emphasis, a link or an emoji is swapped for its full-width twin.
_ACTIVE = re.compile(r"[<>&@*`~|\\\[\]{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|(?<!\w):(?=[\w+-]+:)", re.I)
_FULL_WIDTH = ord("！") - ord("!")


def inert(text: str, limit: int) -> str:
    """Text from a corpus or an error, as one short line without markup, credentials or personal numbers."""
    line = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    line = shorten(mask(_CREDENTIALS.sub("…", line)), limit)
    return _ACTIVE.sub(lambda match: chr(ord(match[0]) + _FULL_WIDTH), line)


def compose(alert: "Alert", language: Language) -> tuple[str, str]:
    """The title and the body."""
    stage = inert(alert.stage or "", MAX_EXAMPLE_LENGTH)
    title = f"graph-build {alert.collection}: {_say(language, alert.event, build=alert.build, stage=stage)}"
    lines = [_say(language, "no live" if alert.live is None else "live", live=alert.live)]
    if alert.last_good and alert.event != "recovered":
        lines.append(_say(language, "last good", time=alert.last_good.isoformat(" ", "minutes")))
    elif alert.event == "stale":
        lines.append(_say(language, "never good"))
    if alert.error:
        lines.append(_say(language, "error", error=inert(alert.error, MAX_ERROR_LENGTH)))
    for check in alert.checks[:MAX_CHECKS]:
        lines += _describe(check, language)
    if others := alert.checks[MAX_CHECKS:]:
        lines.append(_say(language, "more", names="; ".join(_verdict(check, language) for check in others)))
    for step in _next_steps(alert):
        when = step.korean if language == "ko" else step.english
        lines.append(f"{when}: {step.command(alert.collection, alert.build)}")
    if alert.report_url:
        lines.append(_say(language, "report", url=alert.report_url))
    # Markdown, which Teams reads, joins lines that no blank line parts.
    return title, "\n\n".join(lines)


def _say(language: Language, phrase: str, **values: object) -> str:
    return _PHRASES[phrase][language == "ko"].format(**values)


def _verdict(check: Check, language: Language) -> str:
    if check.observed is None:
        return _say(language, "unmeasured", name=check.name)
    return _say(language, "check", name=check.name, observed=f"{check.observed:g}", allowed=check.allowed)


def _describe(check: Check, language: Language) -> list[str]:
    meaning, offenders = check.meaning, check.offenders[:MAX_EXAMPLES]
    if language == "ko":
        meaning, offenders = korean.MEANINGS.get(check.name, ""), list(map(korean.translate, offenders))
    lines = [f"■ {_verdict(check, language)}" + (meaning and f". {meaning}")]
    if examples := [f"“{inert(offender, MAX_EXAMPLE_LENGTH)}”" for offender in offenders]:
        lines.append(_say(language, "examples", examples=", ".join(examples)))
    return lines


def _next_steps(alert: "Alert") -> list[commands.Step]:
    match alert.event:
        case "blocked":
            return [commands.STATUS if alert.live is None else commands.DIFF, commands.BUILD, commands.ACCEPT]
        case "warning":
            return [commands.DIFF, commands.ROLLBACK]
        case "recovered":
            return [commands.STATUS]
        case _ if alert.stage == "maintenance":  # it belongs to no one collection
            return [commands.MAINTAIN]
        case _:
            return [commands.STATUS, commands.MIRROR if alert.stage == "mirror" else commands.BUILD]
