"""The one client for OpenAI-compatible servers."""

import json
import time
from collections.abc import Sequence
from typing import Any

import httpx
import numpy as np
import numpy.typing as npt

from graph_build.errors import GraphBuildError, InputError, ServiceError

CONNECT_SECONDS = 2
# After a failure, calls fail at once for this long, so that a dead server costs one timeout and not one per call.
REST_SECONDS = 30
TEXTS_PER_REQUEST = 32  # the smallest default limit among common servers
TRANSIENT_STATUSES = (408, 409, 429)


class Client:
    def __init__(self, url: str, model: str, key: str | None, timeout: float) -> None:
        self._url, self._model, self._timeout = url, model, timeout
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        )
        self._resting: tuple[float, type[GraphBuildError], str] | None = None

    def embed(self, texts: Sequence[str]) -> npt.NDArray[np.float32]:
        rows: list[list[float]] = []
        for start in range(0, len(texts), TEXTS_PER_REQUEST):
            # The API refuses an empty string.
            batch = [text or " " for text in texts[start : start + TEXTS_PER_REQUEST]]
            reply = self._post("embeddings", {"input": batch, "encoding_format": "float"})
            try:
                by_index = {item["index"]: item["embedding"] for item in reply["data"]}
                rows += [by_index[index] for index in range(len(batch))]
            except (KeyError, TypeError):
                raise self._failed(ServiceError, "did not return a vector for each text") from None
        try:
            vectors = np.array(rows, dtype=np.float32).reshape(len(rows), -1)
        except (TypeError, ValueError):
            vectors = np.empty((0, 0), np.float32)
        if not vectors.size or not np.isfinite(vectors).all():
            raise self._failed(ServiceError, "returned vectors that are not numbers of one length")
        return vectors

    def ask(self, instructions: str, text: str) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        reply = self._post("chat/completions", {"messages": messages, "temperature": 0})
        match reply:
            case {"choices": [{"message": {"content": str(content)}}, *_]}:
                return content
        raise self._failed(ServiceError, "returned no message")

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        if self._resting and time.monotonic() < self._resting[0]:
            raise self._resting[1](self._resting[2])
        deadline = time.monotonic() + self._timeout
        try:
            with self._http.stream("POST", f"{self._url}/{path}", json={"model": self._model, **body}) as response:
                if (status := response.status_code) != httpx.codes.OK:
                    # The body is left out: servers repeat the key in it.
                    transient = status >= httpx.codes.INTERNAL_SERVER_ERROR or status in TRANSIENT_STATUSES
                    raise self._failed(ServiceError if transient else InputError, f"answered with HTTP {status}")
                data = bytearray()
                # httpx times each read, so a reply that trickles would never time out.
                for piece in response.iter_bytes():
                    data += piece
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
            return json.loads(data)
        except httpx.TimeoutException:
            raise self._failed(ServiceError, f"did not answer within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise self._failed(ServiceError, f"could not be reached ({type(error).__name__})") from None
        except ValueError:
            raise self._failed(ServiceError, "did not answer with JSON") from None

    def _failed(self, kind: type[GraphBuildError], what: str) -> GraphBuildError:
        message = f'The model "{self._model}" at {self._url} {what}. Check its server, its name and its key.'
        self._resting = (time.monotonic() + REST_SECONDS, kind, message)
        return kind(message)
