"""Measurements of a skill graph."""

from collections.abc import Mapping
from functools import partial

from graph_build.quality.evidence import Evidence, Measure, Measurement
from graph_build.quality.faq import defects

DEFECTS = ("dangling_reference", "cycle", "duplicate", "missing_description")


def hub_skills(evidence: Evidence) -> Measurement:
    return Measurement.count(evidence.nodes("Skill").filter("hub")["label"])


MEASURES: Mapping[str, Measure] = {
    "hub_skills": hub_skills,
    **{f"defect_{kind}": partial(defects, kind) for kind in DEFECTS},
}
