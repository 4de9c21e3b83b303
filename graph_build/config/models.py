"""The optional models of a collection. Their keys come from the environment."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from graph_build.config.section import Section, anchor


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.query:
        raise ValueError("write the API's base, such as http://localhost:8000/v1, with no password or key in it")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_check_url)]


class Embedder(Section):
    """A model behind an OpenAI-compatible `url`, or else a Hugging Face model (a name or a folder) that runs here."""

    model: str = Field(min_length=1)
    url: BaseUrl | None = None
    # For a question. A batch of passages during a build is given ten times as long.
    timeout: float = Field(default=3, gt=0)
    # Some models, such as the E5 family, are trained with these.
    query_prefix: str = ""
    passage_prefix: str = ""
    # A bare ONNX export does not say how its model pools.
    pooling: Literal["mean", "cls"] = "mean"

    @model_validator(mode="before")
    @classmethod
    def _allow_a_bare_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

    @field_validator("model")
    @classmethod
    def _anchor_a_folder(cls, model: str, info: ValidationInfo) -> str:
        return anchor(model, info) if model.startswith((".", "~")) else model


class Llm(Section):
    model: str = Field(min_length=1)
    url: BaseUrl
    # For a question. A request during a build is given ten times as long.
    timeout: float = Field(default=3, gt=0)
