"""The Great Expectations suites: read from expectations/, changed by a collection's thresholds, and run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from importlib import resources

from graph_build.config.audit import Threshold
from graph_build.errors import InputError
from graph_build.history import Severity
from graph_build.quality.importing import import_great_expectations

_SEVERITIES: Mapping[str, Severity] = {"critical": "blocking", "warning": "warning"}


@dataclass(frozen=True)
class Rule:
    """One expectation. It judges the measurement of its name, which is a column of a table with one row."""

    name: str
    expectation: str
    severity: Severity
    meaning: str
    minimum: float | None
    maximum: float | None
    # Applies only when its measurement is given.
    optional: bool = False
    # So many offenders are allowed however small the corpus is.
    grace: int = 0

    def changed_by(self, threshold: Threshold) -> "Rule":
        rule = replace(self, severity=threshold.severity or self.severity)
        if threshold.min is not None:
            rule = replace(rule, minimum=threshold.min)
        if threshold.max is not None:
            rule = replace(rule, maximum=threshold.max, grace=0)
        if rule.minimum is not None and rule.maximum is not None and rule.minimum > rule.maximum:
            raise InputError(
                f"audit.{self.name}: min ({rule.minimum:g}) is above max ({rule.maximum:g}), so no build could pass. "
                "Change one of them."
            )
        return rule

    def for_population(self, population: int | None) -> "Rule":
        if not population or self.maximum is None:
            return self
        return replace(self, maximum=max(self.maximum, min(self.grace / population, 1)))


def load_rules(kind: str, thresholds: Mapping[str, Threshold]) -> list[Rule]:
    """The common suite and this kind's own, which wins where both have a check of one name."""
    rules = {rule.name: rule for suite in ("common", kind) for rule in _read_suite(suite)}
    for name, threshold in thresholds.items():
        if name not in rules:
            guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, rules, n=1))
            raise InputError(f"audit.{name}: no such check.{guess} The checks of kind {kind}: {', '.join(rules)}.")
        rules[name] = rules[name].changed_by(threshold)
    return list(rules.values())


def _read_suite(name: str) -> list[Rule]:
    file = resources.files("graph_build.expectations") / f"{name}.json"
    if not file.is_file():
        raise InputError(f'There is no audit suite for the kind "{name}". Check the collection\'s kind.')
    return [
        Rule(
            name=entry["kwargs"]["column"],
            expectation=entry["type"],
            severity=_SEVERITIES[entry["severity"]],
            meaning=entry["description"],
            minimum=entry["kwargs"].get("min_value"),
            maximum=entry["kwargs"].get("max_value"),
            **entry.get("meta", {}),
        )
        for entry in json.loads(file.read_bytes())["expectations"]
    ]


def validate(rules: Sequence[Rule], values: Mapping[str, float]) -> dict[str, bool]:
    """Great Expectations' verdict on each rule. An expectation that crashed has none."""
    gx = import_great_expectations()
    import pandas as pd
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    source = gx.get_context(config, mode="ephemeral").data_sources.add_pandas("build")
    definition = source.add_dataframe_asset("measurements").add_batch_definition_whole_dataframe("all")
    batch = definition.get_batch({"dataframe": pd.DataFrame([values], dtype=float)})
    expectations = [
        {
            "type": rule.expectation,
            "kwargs": {"column": rule.name, "min_value": rule.minimum, "max_value": rule.maximum},
            "severity": "critical" if rule.severity == "blocking" else "warning",
        }
        for rule in rules
    ]
    results = batch.validate(gx.ExpectationSuite("audit", expectations)).results
    return {
        result.expectation_config.kwargs["column"]: bool(result.success)
        for result in results
        if "observed_value" in result.result
    }
