"""Decides which requests reach the application: none from other sites, and none without the token if one is set."""

import hmac
import ipaddress
import json
import os
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_build.errors import InputError

TOKEN_VARIABLE = "GRAPH_BUILD_TOKEN"
MIN_TOKEN_LENGTH = 16
# The longest question fits even if every character of it is escaped.
MAX_BODY_BYTES = 256 * 1024

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_HOST = re.compile(r"(?:\[(?P<six>[^\]]*)\]|(?P<name>[^:]*))(?::\d+)?")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def read_token(host: str) -> str | None:
    """The token that a server on this address asks for."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    way_out = f"export {TOKEN_VARIABLE}=$(openssl rand -hex 24)"
    if not token and not is_loopback(host):
        raise InputError(f'Other machines can reach "{host}", so the server needs a token: {way_out}')
    if token and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", token):
        raise InputError(f"{TOKEN_VARIABLE} needs {MIN_TOKEN_LENGTH} or more ASCII characters and no space: {way_out}")
    return token or None


def refusal(status: int, message: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    body = json.dumps({"error": message}, ensure_ascii=False).encode(errors="replace")
    return Response(body, status, headers, "application/json")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    given.setdefault(name, value)
            await send(message)

        refused, body, more = self._judge(scope), b"", True
        while more and not refused:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body, more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                refused = refusal(413, f"The body is larger than {MAX_BODY_BYTES:,} bytes. Send less.")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await (refused or self._app)(scope, replay, send_with_headers)

    def _judge(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        host = _HOST.fullmatch(headers.get("host", ""))
        # Another site can point its own name at this machine. It still cannot know the token.
        if not self._token and not (host and is_loopback(host["six"] or host["name"] or "")):
            return refusal(403, f"Use localhost as the host name, or start the server with {TOKEN_VARIABLE} set.")
        if _from_elsewhere(headers) and not (scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"):
            return refusal(403, "Pages of other sites may not use this server. Call it from a program.")
        # The explorer's own files hold nothing of the corpus, and must load for it to ask for the token.
        if self._token and path not in ("/", "/health") and not path.startswith("/explorer/"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self._token.encode()):
                return refusal(
                    401, f"Send the header `Authorization: Bearer TOKEN`, with the server's {TOKEN_VARIABLE}."
                )
        # No page can send this type to another site without the site's consent, which is never given.
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and media_type != "application/json":
            return refusal(415, "Send JSON, with the header `Content-Type: application/json`.")
        return None


def _from_elsewhere(headers: Headers) -> bool:
    # Browsers send this to localhost and over HTTPS. Unlike Origin, it stays right behind a proxy.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
