"""Measurements of a skill graph."""

from collections.abc import Mapping
from functools import partial

from graph_build.quality import structure
from graph_build.quality.evidence import Evidence, Measure, Measurement, defects

DEFECTS = ("dangling_reference", "cycle", "duplicate", "missing_description")


def hub_skills(evidence: Evidence) -> Measurement:
    return Measurement.count(evidence.nodes("Skill").filter("hub")["label"])


def plan_error(evidence: Evidence) -> Measurement:
    """Skills that have nothing to do with each other make a graph without edges, and so without a plan to get wrong."""
    return structure.plan_error(evidence) if evidence.graph.edges.height else Measurement(1)


MEASURES: Mapping[str, Measure] = {
    "hub_skills": hub_skills,
    "plan_error": plan_error,
    **{f"defect_{kind}": partial(defects, kind) for kind in DEFECTS},
}
