"""What every table of graph-build.toml has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A misspelt key is an error, never a setting that is silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def anchor(location: str, info: ValidationInfo) -> str:
    if "://" in location:
        return location
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(location).expanduser())


# A URL, or a path. A relative path starts at the folder of the configuration file.
Location = Annotated[str, AfterValidator(anchor)]
