import socket
import ssl
import stat
import subprocess
import sys
from dataclasses import replace

import httpx
import pytest

from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.settings import PageSettings, Settings
from fanlight_web.live import MAX_VIEWERS
from fanlight_web.server import serve
from services import PASSWORD, Visitor, words
from support import eventually, stored_bytes

OPEN = {"/healthz", "/metrics", "/sign-in", "/static/page.css"}


def test_what_is_open_names_nobody(visit, staffed):
    record(staffed, "blue")
    nobody = visit()
    assert "fanlight_people 5.0" in nobody.get("/metrics").text
    for path in OPEN:
        assert "blue" not in nobody.get(path).text


def test_guessing_is_cut_short_but_locks_out_no_other_account(visit):
    guesser = visit()
    assert [guesser.sign_in("admin", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert guesser.sign_in("ADMIN ").status_code == 429
    assert guesser.sign_in("viewer").url.path == "/"


def test_a_reset_from_the_command_line_ends_sign_ins_and_tokens(visit, cli, admin):
    (made,) = cli.lines("accounts", "token", "admin")
    program = {"Authorization": f"Bearer {made['token']}"}
    assert visit().get("/api/v1/people", headers=program).status_code == 200
    cli("accounts", "reset", "admin", "--password-stdin", typed="another long phrase\r\n")
    assert admin.get("/").url.path == "/sign-in"
    assert visit().get("/api/v1/people", headers=program).status_code == 401
    assert admin.sign_in("admin").status_code == 401
    assert admin.sign_in("admin", "another long phrase").url.path == "/"
    stored = stored_bytes(cli.data)
    assert not any(secret.encode() in stored for secret in (PASSWORD, "another long phrase", made["token"]))


def test_accounts_refuse_a_short_password_and_keep_an_admin(cli, staffed):
    assert "10 to 200" in cli("accounts", "add", "x", "--password-stdin", typed="short", status=1).stderr
    assert "last admin" in cli.failure("accounts", "remove", "admin")
    cli("accounts", "remove", "viewer")
    assert cli.lines("accounts", "list") == [{"name": "admin", "role": "admin"}]


def test_a_copied_cookie_dies_at_sign_out(admin, visit):
    copy = visit()
    copy.cookies.update(admin.cookies)
    assert copy.get("/").url.path == "/"
    admin.submit("/sign-out")
    assert copy.get("/").url.path == "/sign-in"


def test_a_form_from_another_site_is_refused(admin):
    uid = admin.get("/api/v1/people").json()["people"][0]["uid"]
    assert admin.post(f"/people/{uid}/erase").status_code == 400
    assert admin.delete(f"/api/v1/people/{uid}").status_code == 400
    assert admin.delete(f"/api/v1/people/{uid}", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert admin.get(f"/people/{uid}").status_code == 200


def test_a_strange_host_name_is_refused(admin):
    assert "page.names" in admin.get("/", headers={"Host": "rebound.example"}).text
    assert admin.get("/sign-in", headers={"Host": "192.0.2.7:8470"}).status_code == 200
    assert "default-src 'self'" in admin.get("/").headers["Content-Security-Policy"]


def test_a_huge_upload_is_refused_before_it_is_read(site):
    with socket.create_connection(("127.0.0.1", httpx.URL(site.url).port), 30) as connection:
        connection.sendall(b"POST /people/new HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000000\r\n\r\n")
        assert b" 413 " in connection.recv(100)


def test_viewers_are_bounded_and_a_seat_is_given_back(admin):
    def call():
        return admin.send(admin.build_request("GET", "/live"), stream=True)

    streams = [call() for _ in range(MAX_VIEWERS + 1)]
    assert [stream.status_code for stream in streams] == [200] * MAX_VIEWERS + [503]
    assert "Passages today" in words(admin.get("/"))
    streams[0].close()
    eventually(lambda: call().status_code == 200)


def test_beyond_loopback_there_is_only_tls_with_a_certificate_that_is_kept(staffed):
    settings, marks = replace(Settings(), page=PageSettings(host="0.0.0.0")), set()
    for _ in range(2):
        with serve(Agent(staffed, settings), 0) as site:
            port, trust = httpx.URL(site.url).port, ssl.create_default_context(cafile=staffed / "certificate.pem")
            trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
            marks.add(site.fingerprint)
            with (
                socket.create_connection(("127.0.0.1", port)),
                Visitor(f"https://localhost:{port}", verify=trust) as admin,
            ):
                admin.timeout = 8  # less than the server waits for the silent connection
                assert "Secure" in admin.sign_in("admin").history[0].headers["Set-Cookie"]
            with Visitor(f"http://127.0.0.1:{port}") as plain, pytest.raises(httpx.HTTPError):
                plain.get("/sign-in").raise_for_status()
    assert len(marks) == 1
    assert stat.S_IMODE((staffed / "key.pem").stat().st_mode) == 0o600


def test_a_door_s_page_loads_no_library_that_it_may_never_use(staffed):
    program = (
        "import pathlib, sys; from fanlight.agent.agent import Agent; from fanlight.core.settings import Settings;"
        "from fanlight_web.app import create_app; app = create_app(Agent(pathlib.Path(sys.argv[1]), Settings()));"
        "assert app.test_client().get('/sign-in').status_code == 200; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program, staffed], capture_output=True, text=True, check=True).stdout
    assert {"authlib", "prometheus_client", "requests"}.isdisjoint(loaded.split())
