import json
import logging
import re
import socket
import ssl
import threading
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from graph_build.config.alerts import Alerts
from graph_build.errors import ServiceError
from graph_build.history import Build, Check
from graph_build.quality import alerts
from graph_build.quality.wording import compose, inert

NIGHT = datetime(2026, 3, 1, 3, tzinfo=UTC)
MARKUP = [
    "<!channel> <@U123> @here <at>all</at>",
    "[눌러](https://a.example) <b>*굵게*</b>",
    "줄\r\nBcc: x &lt; `코드`",
]


def check(name="fragment_rate", severity="blocking", **fields):
    defaults = {"passed": False, "observed": 0.4, "maximum": 0.05, "offenders": ["이자를", "방법에"]}
    return Check(name=name, severity=severity, **defaults | fields)


def build(*checks, id=8, fingerprint="a"):
    return Build(
        id=id, collection="대출", kind="faq", fingerprint=fingerprint, state="blocked", started_at=NIGHT, checks=checks
    )


def blocked(*checks, last_good=NIGHT, **fields):
    return alerts.blocked(build(*checks or [check()], **fields), live=7, last_good=last_good)


def failed(stage="load", error="connection refused", build=8, last_good=NIGHT):
    return alerts.failed("대출", stage, error, build=build, live=7, last_good=last_good)


def stale(hours, last_good=NIGHT):
    return alerts.stale("대출", live=7, last_good=last_good, now=NIGHT + timedelta(hours=hours), after_hours=36)


WITH_MARKUP = blocked(check(offenders=MARKUP))


@contextmanager
def web_server(tls=None):
    """Yields its address and the JSON bodies that it has accepted."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            refused = self.path.startswith("/refuse")
            if not refused:
                received.append(body)
            self.send_response(500 if refused else 200)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def port():
    """A port of our own that refuses connections until it listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def assert_inert(text):
    assert "channel" in text
    assert not re.search(r"[<>@*`\[\]]|&lt|https://a|^Bcc", text, re.M)


def test_a_webhook_learns_what_failed_what_is_live_and_what_to_run(web):
    address, received = web
    alert = blocked(check(meaning="Too many."), check("documents", passed=True), check("entity_loss", "warning"))
    alerts.deliver(replace(alert, report_url="https://reports.example/8"), [f"json://{address}/"], "en")
    (message,) = received
    assert (message["title"], message["type"]) == ("graph-build 대출: the audit blocked build 8", "failure")
    assert message["message"].split("\n\n") == [
        "Build 7 is live.",
        "Last good run: 2026-03-01 03:00+00:00",
        "■ fragment_rate: observed 0.4, allowed ≤ 0.05. Too many.",
        "Examples: “이자를”, “방법에”",
        "See what changed: graph-build diff 대출",
        "Once the cause is fixed: graph-build build --collection 대출",
        'If the change is intended: graph-build accept 대출 --build 8 --reason "..."',
        "Report: https://reports.example/8",
    ]


@pytest.mark.parametrize("options", ["", "?format=markdown", "?blocks=yes"])
def test_corpus_text_cannot_ping_slack(web, monkeypatch, options):
    address, received = web
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{address}")
    alerts.deliver(WITH_MARKUP, [f"slack://T000/B000/XXXX{options}"], "ko")
    ((attachment,),) = [message["attachments"] for message in received]
    assert_inert(attachment.get("text") or attachment["blocks"][1]["text"]["text"])
    assert "githubusercontent" not in json.dumps(received)


def test_teams_gets_a_long_alert_whole_and_without_mentions(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with web_server(tls) as (address, received):
        alert = blocked(*WITH_MARKUP.checks, *[check(offenders=["가" * 200] * 5)] * 4)
        alerts.deliver(alert, [f"workflows://{address}/flow/signature"], "ko")
    (card,) = [message["attachments"][0]["content"] for message in received]
    assert "entities" not in card["msteams"]
    assert_inert(card["body"][-1]["text"])
    assert card["body"][-1]["text"].replace("\\", "") == compose(alert, "ko")[1]


def test_mail_arrives_as_korean_plain_text(port):
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(envelope)
            return "250 OK"

    number = port.getsockname()[1]
    port.close()
    server = Controller(Mailbox(), hostname="127.0.0.1", port=number)
    server.start()
    try:
        alerts.deliver(WITH_MARKUP, [f"mailto://127.0.0.1:{number}?from=graph@example.com&to=ops@example.com"], "ko")
    finally:
        server.stop()
    (envelope,) = received
    mail = message_from_bytes(envelope.content, policy=policy.default)
    assert (envelope.rcpt_tos, mail.get_content_type()) == (["ops@example.com"], "text/plain")
    assert mail["Subject"] == "graph-build 대출: 감사에서 빌드 8 차단"
    assert "fragment_rate: 측정값 0.4, 허용 범위 ≤ 0.05" in mail.get_content()
    assert_inert(mail.get_content())


def test_bad_targets_are_reported_without_secrets_and_do_not_stop_good_ones(web, port, caplog, capfd):
    address, received = web
    caplog.set_level(logging.DEBUG)
    urls = [
        "slakc://hunter",
        "hunter",
        f"json://{address}/refuse/hunter",
        f"json://me:hunter@127.0.0.1:{port.getsockname()[1]}/",
        f"json://{address}/hunter",
    ]
    with pytest.raises(ServiceError, match=r"URL 1 is not .* URL 2 is not .* URL 3 \(JSON\) .* URL 4 ") as raised:
        alerts.deliver(failed(), urls, "en")
    assert len(received) == 1
    assert "URL 5" not in str(raised.value)
    assert "hunter" not in f"{raised.value}{caplog.text}{capfd.readouterr()}"


def test_a_target_that_never_answers_is_given_up(port, monkeypatch):
    port.listen()
    monkeypatch.setattr(alerts, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(ServiceError, match="could not be reached"):
        alerts.deliver(failed(), [f"json://127.0.0.1:{port.getsockname()[1]}/?rto=600"], "en")


def test_repeats_of_one_event_share_a_key():
    assert failed().key == failed(error="timed out", build=9).key
    assert failed().key == failed(last_good=NIGHT.astimezone(timezone(timedelta(hours=9)))).key
    assert blocked().key == blocked(id=9).key
    assert stale(40).key == stale(400).key


def test_different_events_have_different_keys():
    later, warned = NIGHT + timedelta(days=1), check(severity="warning")
    events = [
        *[failed(), failed("mirror"), failed(last_good=later), replace(failed(), collection="카드")],
        *[blocked(), blocked(fingerprint="b"), blocked(check("documents")), blocked(last_good=later)],
        *[stale(99), stale(99, later)],
        *[alerts.warning(build(warned, id=number), None) for number in (8, 9)],
        *[alerts.recovered(build(), last_good=time) for time in (NIGHT, later)],
    ]
    assert len({event.key for event in events}) == len(events)


def test_only_new_warnings_are_told():
    hubs, loss = check("hub_mention_share", "warning"), check("entity_loss", "warning")
    previous = build(check("hub_mention_share", "warning", observed=0.39), check("entity_loss", "warning", passed=True))
    assert alerts.warning(build(hubs, loss, check()), previous).checks == (loss,)
    assert alerts.warning(build(hubs), previous) is None


@pytest.mark.parametrize(("count", "told"), [(1, False), (2, False), (3, True)])
def test_a_known_defect_is_told_again_when_there_are_more(count, told):
    before, now = (build(check("defect_duplicate", "warning", observed=n, maximum=0)) for n in (2, count))
    assert bool(alerts.warning(now, before)) == told


def test_a_collection_is_stale_after_the_limit_or_without_any_good_run():
    assert stale(36) is None
    assert "2026-03-01 03:00" in compose(stale(37), "en")[1]
    assert "No run has ended well" in compose(stale(0, last_good=None), "en")[1]


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize(
    ("alert", "command"),
    [
        (blocked(check(observed=None)), "accept 대출 --build 8"),
        (failed(), "build --collection 대출"),
        (failed("mirror"), "mirror 대출"),
        (alerts.warning(build(check(severity="warning")), None), "rollback 대출"),
        (alerts.recovered(build(), last_good=NIGHT), "status 대출"),
        (stale(37), "build --collection 대출"),
    ],
)
def test_every_event_names_its_next_command(alert, command, language):
    title, body = compose(alert, language)
    assert f"graph-build {command}" in body
    assert "None" not in title + body
    assert bool(re.search("[가-힣]", title.replace("대출", ""))) == (language == "ko")


def test_a_korean_alert_says_in_korean_what_is_wrong_however_long_the_place():
    offender = f"/{'folder/' * 20}faq.csv, line 14: the answer is empty"
    body = compose(blocked(check("rejected_row_share", offenders=[offender])), "ko")[1]
    assert "쓰지 못한 원본 행의 비율" in body
    assert "faq.csv, 14행: 답변이 비어 있습니다”" in body


def test_an_error_is_quoted_without_credentials_or_personal_numbers():
    error = "postgresql://me:hun@ter@db/x failed; password='hunter two' near 900101-1234568 in my_faq.csv"
    body = compose(failed(error=error), "en")[1]
    assert not re.search("hun|ter|two|1234568", body)
    assert "db/x failed" in body
    assert "my_faq.csv" in body


@given(st.lists(st.sampled_from([*"<>@&*_`[]:/!\n\u202e\ud800 가a", "www.", "://"])).map("".join), st.integers(1, 30))
def test_quoted_text_is_one_short_line_without_markup(text, limit):
    line = inert(text, limit)
    assert len(line) <= limit
    assert line.isprintable()
    assert not re.search(r"[<>@&*`\[\]]|://|www\.|\b_|_\b", line)


@pytest.mark.parametrize("settings", [{"urls": ["json://127.0.0.1"]}, {"language": "fr"}, {"stale_after_hours": 0}])
def test_wrong_alert_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        Alerts(**settings)
