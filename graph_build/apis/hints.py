"""Adds to each operation's description where its inputs come from, so that an agent needs no graph to know."""

import re
from collections.abc import Callable, Sequence

from graph_build.apis.flows import Flows
from graph_build.sources.apis.operation import Operation

MARK = "[Dependencies]"
_EARLIER = re.compile(rf"\s*^{re.escape(MARK)} .*\s*\Z", re.MULTILINE)


def add_hints(operations: Sequence[Operation], flows: Flows, prerequisites: Callable[[str], list[str]]) -> int:
    """Changes the definitions in place, replacing earlier hints. Returns how many now have one."""
    # Agents know an OpenAPI operation by its operationId.
    names = {operation.id: operation.name or operation.id for operation in operations}
    sources = flows.sources_of_inputs()
    hinted = 0
    for operation in operations:
        sentences = []
        for name, producers in sources.get(operation.id, []):
            places = [names.get(api, api) + (output and f" ({output})") for api, output in producers]
            sentences.append(f"{name} comes from {' or '.join(places)}.")
        if before := prerequisites(operation.id):
            sentences.append(f"Usually preceded by: {', '.join(names.get(api, api) for api in before)}.")
        definition = operation.definition.value
        text = _EARLIER.sub("", str(definition.get("description") or ""))
        if sentences:
            hinted += 1
            definition["description"] = f"{text.rstrip()}\n\n{MARK} {' '.join(sentences)}".lstrip("\n")
        elif definition.get("description"):
            definition["description"] = text
    return hinted
