"""What every table of graph-build.toml has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A misspelt key is an error, never a setting that is silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def anchored(location: str, folder: Path | None = None) -> str:
    """A URL as it is. A relative path starts at `folder`, by default the working directory."""
    return location if "://" in location else str(((folder or Path()) / Path(location).expanduser()).absolute())


def anchor(location: str, info: ValidationInfo) -> str:
    return anchored(location, (info.context or {}).get("folder"))


# A URL, or a path. A relative path starts at the folder of the configuration file.
Location = Annotated[str, AfterValidator(anchor)]
