"""Fills the templates. A page holds both languages, runs no script and loads nothing."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

import jinja2
from markupsafe import Markup

from graph_build.config import Collection
from graph_build.config.alerts import Language
from graph_build.history import STORED_FINDINGS, Build
from graph_build.quality import commands, korean
from graph_build.report import plots
from graph_build.report.names import COLUMNS, NAMES
from graph_build.report.standing import Standing, edition, standing
from graph_build.sources.privacy import mask

MAX_TEXT_LENGTH = 400
_STYLE = (files("graph_build.report") / "templates" / "style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; base-uri 'none'; form-action 'none'"


@dataclass(frozen=True)
class Summary:
    """A collection, for the overview. Of its settings, only the time zone and the language are used."""

    name: str
    collection: Collection
    live: Build | None
    builds: Sequence[Build]  # newest first
    last_good: datetime | None
    stale: bool
    problem: str | None = None  # with its entry in graph-build.toml

    @property
    def newest(self) -> Standing | None:
        return standing(self.builds[0], self.live.id if self.live else None) if self.builds else None

    @property
    def is_well(self) -> bool:
        return not (self.problem or self.stale or self.newest in ("blocked", "failed"))


def display_settings(build: Build) -> Collection:
    """The settings that say how a build is shown, as they were when it was made."""
    settings = {key: build.settings[key] for key in ("timezone", "alerts") if key in build.settings}
    return Collection(name=build.collection, **settings)


def report_page(build: Build, history: Sequence[Build], live: int | None, home: str | None = None) -> str:
    """`history` has the collection's builds in any order. `home` is the address of a page that lists them."""
    earlier = sorted((other for other in history if other.id < build.id and other.checks), key=lambda other: other.id)
    shown = display_settings(build)
    return _render(
        "report.html",
        shown.alerts.language,
        build=build,
        series=[*earlier, build],
        before=next((other for other in earlier if other.id == build.replaces), None),
        now=standing(build, live),
        edition=edition(build, live),
        zone=shown.timezone,
        home=home,
    )


def overview_page(summaries: Sequence[Summary]) -> str:
    """The collections in trouble come first. Each report is linked to as NAME/BUILD."""
    language = summaries[0].collection.alerts.language if summaries else "en"
    return _render("overview.html", language, summaries=sorted(summaries, key=lambda summary: summary.is_well))


def notice_page(message: str, sign_in: str | None = None) -> str:
    return _render("notice.html", "en", message=message, sign_in=sign_in)


def _render(template: str, language: Language, **values: object) -> str:
    return _templates().get_template(template).render(language=language, **values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("graph_build.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_masked,
        optimized=False,  # a template is compiled for a page or two
    )
    templates.globals.update(
        style=Markup(_STYLE),
        policy=POLICY,
        say=_say,
        name=_name,
        remark=_remark,
        names=NAMES,
        meanings=korean.MEANINGS,
        steps_after_a_block=(commands.BUILD, commands.ACCEPT),
        finding_rows=STORED_FINDINGS,
        plots=plots,
        standing=standing,
    )
    templates.filters.update(shown=_shown, time=_time, columns=_columns, path=lambda name: Markup(quote(name, safe="")))
    return templates


def _masked(value: object) -> object:
    """Every text that a template prints comes through here. Half a number is not recognised, so it is cut last."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    text = mask(value)
    return text if len(text) <= MAX_TEXT_LENGTH else text[: MAX_TEXT_LENGTH - 1] + "…"


def _say(english: str, in_korean: str, *values: object) -> Markup:
    """Both wordings, of which the style sheet shows one."""
    if values:
        english, in_korean = (Markup(wording).format(*map(_masked, values)) for wording in (english, in_korean))
    return Markup('<span class="en" lang="en">{}</span><span class="ko" lang="ko">{}</span>').format(english, in_korean)


def _remark(text: str) -> str:
    """What a builder or a check says of an offender."""
    translated = korean.translate(text)
    return text if translated == text else _say("{0}", "{1}", text, translated)


def _name(key: str) -> str:
    return _say(*NAMES[key]) if key in NAMES else key.replace("_", " ").capitalize()


def _shown(value: object) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "✓" if value else "–"
        case int() | float():
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        case list():
            return ", ".join(map(_shown, value))
        case dict():
            return "; ".join(f"{key}: {_shown(part)}" for key, part in value.items())
    return str(value)


def _time(moment: datetime, zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M %Z}"


def _columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    """A finding's columns, text before numbers, and whether each holds numbers."""
    numeric = {column: any(isinstance(row.get(column), int | float) for row in rows) for column in rows[0]}
    known = [*COLUMNS, *sorted(numeric)]
    return dict(sorted(numeric.items(), key=lambda column: (column[1], known.index(column[0]))))
