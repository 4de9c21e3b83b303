"""The commands that alerts, reports and errors suggest."""

from typing import NamedTuple


class Step(NamedTuple):
    """When to take it, in each language, and what to run."""

    english: str
    korean: str
    template: str

    def command(self, collection: str, build: int | None = None) -> str:
        return "graph-build " + self.template.format(name=collection, build=build)


STATUS = Step("See the builds", "빌드 현황 보기", "status {name}")
DIFF = Step("See what changed", "바뀐 내용 보기", "diff {name}")
BUILD = Step("Once the cause is fixed", "원인을 고친 뒤 다시 빌드", "build --collection {name}")
ACCEPT = Step("If the change is intended", "의도한 변경이면 승인", 'accept {name} --build {build} --reason "..."')
ROLLBACK = Step("To return to the build before", "이전 빌드로 되돌리기", "rollback {name}")
MIRROR = Step("Once Neo4j is back", "Neo4j 복구 후 다시 동기화", "mirror {name}")
MAINTAIN = Step("Once the cause is fixed", "원인을 고친 뒤 다시 실행", "maintain")
