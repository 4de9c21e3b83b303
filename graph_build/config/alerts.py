"""How alerts are worded and when they are due. Where they go is a secret, and so is not set in the file."""

from typing import Literal

from pydantic import Field

from graph_build.config.section import Section

Language = Literal["ko", "en"]


class Alerts(Section):
    language: Language = "ko"
    # Half a day after a nightly build was due.
    stale_after_hours: float = Field(default=36, gt=0, allow_inf_nan=False)
