"""The nodes and edges of a skill graph."""

from typing import NamedTuple

from graph_build.graph import EdgeKind, Schema

# From a skill to one that it needs first, to one that it is used with, to a similar one, and to a substitute.
DEPENDENCY, WORKFLOW, SEMANTIC, ALTERNATIVE = "DEPENDENCY", "WORKFLOW", "SEMANTIC", "ALTERNATIVE"
# The share of an edge's weight with which relevance flows against it, as in the Graph of Skills paper.
REVERSE = {DEPENDENCY: 1.0, WORKFLOW: 0.5, SEMANTIC: 0.2, ALTERNATIVE: 0.1}

SCHEMA = Schema("skills", document="Skill", entity="Skill", edges=dict.fromkeys(REVERSE, EdgeKind("Skill", "Skill")))


class Link(NamedTuple):
    """One piece of evidence for an edge between two rows of the records. `origin` says what sort it is."""

    source: int
    target: int
    kind: str
    trust: float
    origin: str
    evidence: str = ""
