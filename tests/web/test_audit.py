import re

import pytest

from crowds import record
from fanlight.core.errors import FullError
from fanlight.core.settings_sources import load_settings
from fanlight.hub.hub import Hub
from fanlight.store import accounts, audit, people
from fanlight_web.audit_log import PAGE
from fanlight_web.server import serve
from postgres import on_both_databases, open_store
from services import PASSWORD, Visitor, words


@pytest.fixture
def store(data):
    with open_store(data) as store:
        for name, role in (("admin", "admin"), ("porter", "viewer")):
            accounts.add(store, name, role, PASSWORD)
        yield store


@pytest.fixture
def site(store):
    with serve(Hub(store.folder, load_settings(store.folder)), 0) as site:
        yield site


def by(store, actor):
    return [(each.action, each.person) for each in audit.entries(store) if each.actor == f"{actor} on the page"]


def test_sign_ins_and_wrong_passwords_are_noted_but_not_what_was_typed(site, store):
    with Visitor(site.url) as porter:
        porter.sign_in("my secret typed here", "wrong")
        porter.sign_in("Porter", "wrong")
        porter.submit("/sign-in?next=/accounts", name="porter", password=PASSWORD)
        porter.submit("/sign-out")
    assert by(store, "someone") == [("wrong password for porter from 127.0.0.1", None)]
    assert by(store, "porter") == [("signed in as viewer from 127.0.0.1", None), ("signed out from 127.0.0.1", None)]


def test_each_way_to_look_someone_up_is_noted_once(site, store):
    record(store, "blue")
    uid = people.require(store, "blue").uid
    for number, (path, action) in enumerate(
        {
            f"/people/{uid}": "record looked at",
            f"/api/v1/people/{uid}": "record looked at",
            "/people?q=blu": "record looked at",
            "/api/v1/people?q=blue": "record looked at",
            "/hits?person=blu": "hits looked at",
            "/api/v1/hits?person=blue": "hits looked at",
            "/hits.csv?person=blue": "movements exported",
        }.items()
    ):
        with Visitor(site.url) as program:
            accounts.add(store, name := f"program {number}", "admin", PASSWORD)
            program.headers["Authorization"] = f"Bearer {accounts.sign_in(store, name, for_a_program=True)}"
            assert [program.get(path).status_code for _ in range(2)] == [200, 200]
        assert [line for line in by(store, name) if line[1]] == [(action, "blue")], path


@on_both_databases
def test_a_page_that_refreshes_itself_adds_one_line(site, store):
    with Visitor(site.url) as porter:
        porter.sign_in("porter")
        for path in ("/today", "/today", "/hits", "/people", "/people"):
            porter.get(path)
    assert by(store, "porter")[1:] == [("latest hits or live view looked at", None), ("list of people looked at", None)]


@on_both_databases
def test_the_page_answers_who_looked_her_up(site, store):
    with Visitor(site.url) as porter, Visitor(site.url) as admin:
        porter.sign_in("porter")
        porter.get("/hits?person=blue")
        admin.sign_in("admin")
        with store.writing():
            for number in range(PAGE + 1):
                audit.note(store, f"100% of line {number}")

        def lines(**filters):
            return re.findall(r"<li><span>(.*)</span></li>", words(admin.get("/audit", params=filters)))

        assert re.search("hits looked at.*blue.*porter", lines(person="blue")[0])
        assert not any("porter" in line for line in lines(person="amber"))
        assert [len(lines(text=text)) for text in ("PORTER ON", "0%", "1_0", "\0")] == [3, PAGE, 0, PAGE]
        after = re.search(r"after=(\d+)", admin.get("/audit?text=0%25").text)[1]
        assert "line 0" in "".join(lines(text="0%", after=after))
        assert "Nobody enrolled fits" in admin.get("/audit?person=zed").text


def test_when_the_log_cannot_be_written_lists_are_shown_but_no_one_person(site, store, monkeypatch):
    def fail(*_):
        raise FullError("The disk is full")

    with Visitor(site.url) as porter:
        porter.sign_in("porter")
        monkeypatch.setattr(audit, "note", fail)
        assert porter.get("/onsite").status_code == 200
        refusal = porter.get(f"/people/{people.require(store, 'blue').uid}")
    assert (refusal.status_code, "disk is full" in refusal.text, "blue" in refusal.text) == (503, True, False)
