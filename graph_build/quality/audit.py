"""The audit: measure a build, and let the suites judge the measurements."""

import math
from collections.abc import Mapping

from graph_build.config.audit import Threshold
from graph_build.history import Check
from graph_build.quality import apis, drift, faq, skills, structure
from graph_build.quality.evidence import MAX_OFFENDERS, Evidence, Measure, Measurement, shorten
from graph_build.quality.suites import Rule, load_rules, validate
from graph_build.sources.privacy import mask

MAX_OFFENDER_LENGTH = 200

# What expectations/<kind>.json judges, beyond the measurements that all kinds share.
KIND_MEASURES: Mapping[str, Mapping[str, Measure]] = {
    "faq": faq.MEASURES,
    "api": apis.MEASURES,
    "skills": skills.MEASURES,
}


def check_thresholds(kind: str, thresholds: Mapping[str, Threshold]) -> None:
    """Refuses a wrong threshold before any work is done."""
    load_rules(kind, thresholds)


def audit(evidence: Evidence, thresholds: Mapping[str, Threshold]) -> list[Check]:
    """A verdict for each check that applies, in the order of the suites."""
    rules = load_rules(evidence.schema.name, thresholds)
    if unjudged := evidence.measured.keys() - {rule.name for rule in rules}:
        raise ValueError(f"no suite has a check for {sorted(unjudged)}")
    taken = measure(evidence)
    for rule in rules:
        if not rule.optional:
            taken.setdefault(rule.name, Measurement(None, ["the measurement is missing"]))
    rules = [rule.for_population(taken[rule.name].population) for rule in rules if rule.name in taken]
    values = {name: m.value for name, m in taken.items() if m.value is not None and math.isfinite(m.value)}
    verdicts = validate([rule for rule in rules if rule.name in values], values)
    return [_check(rule, taken[rule.name], verdicts.get(rule.name)) for rule in rules]


def measure(evidence: Evidence) -> dict[str, Measurement]:
    taken = dict(evidence.measured)
    for name, take in {**structure.MEASURES, **drift.MEASURES, **KIND_MEASURES.get(evidence.schema.name, {})}.items():
        try:
            if measurement := take(evidence):
                taken[name] = measurement
        except Exception as error:  # A graph that cannot be measured is blocked, with the other verdicts intact.
            taken[name] = Measurement(None, [f"the measurement failed: {type(error).__name__}: {error}"])
    return taken


def _check(rule: Rule, measurement: Measurement, verdict: bool | None) -> Check:
    offenders = [] if verdict else [" ".join(str(one).split()) for one in measurement.offenders[:MAX_OFFENDERS] if one]
    return Check(
        name=rule.name,
        severity="blocking" if verdict is None else rule.severity,
        passed=bool(verdict),
        observed=None if verdict is None else measurement.value,
        minimum=rule.minimum,
        maximum=rule.maximum,
        meaning=rule.meaning,
        # Masked before it is cut, since half a number is no longer recognised.
        offenders=[shorten(mask(offender), MAX_OFFENDER_LENGTH) for offender in offenders],
    )
