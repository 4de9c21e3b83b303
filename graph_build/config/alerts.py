"""How alerts are worded and when they are due. Where they go is a secret, and so is not set in the file."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl

from graph_build.config.section import Section

Language = Literal["ko", "en"]
# Where the plugin's pages are, under Airflow's address.
AIRFLOW_PATH = "/graph-build"


def _check_address(typed: str) -> str:
    try:
        url = HttpUrl(typed)
    except ValueError:
        url = None
    if not url or url.username or url.password or url.query is not None or url.fragment is not None:
        raise ValueError("write the address of Airflow's UI, such as https://airflow.example.com, without a login")
    return str(url).rstrip("/")


class Alerts(Section):
    language: Language = "ko"
    # Half a day after a nightly build was due.
    stale_after_hours: float = Field(default=36, gt=0, allow_inf_nan=False)
    # With it, an alert links to the report in Airflow rather than naming its file.
    airflow_url: Annotated[str, AfterValidator(_check_address)] | None = None
