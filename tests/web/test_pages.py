import csv
import datetime
import io
import time
import zipfile

import pytest

from crowds import add_hits, crop, record
from fanlight.core.clock import DAY
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import Probe
from fanlight.store.database import Store
from services import words

HOSTILE = '=<img src=x onerror="alert(1)">/../'


def photo(role):
    return {"photos": (f"{role}.jpg", to_jpeg(id_photo(role), 90))}


def uid_of(visitor, text):
    return visitor.get("/api/v1/people", params={"q": text}).json()["people"][0]["uid"]


def audited(cli):
    return [(entry["actor"], entry["action"]) for entry in cli.lines("people", "audit")]


def test_hits_are_filtered_and_paged_without_a_gap(admin, staffed):
    with Store(staffed) as store:
        made = add_hits(store, ["blue", "plum"], 50, days=10)
    seen, after = [], ""
    while after is not None:
        page = admin.get("/api/v1/hits", params={"limit": 7, "after": after, "person": "BLU"}).json()
        seen, after = seen + [hit["id"] for hit in page["hits"]], page["after"]
    assert seen == made[::2][::-1]
    day = datetime.date.fromtimestamp(time.time() - 3 * DAY).isoformat()
    of_day = admin.get("/api/v1/hits", params={"since": day, "until": day}).json()["hits"]
    assert {hit["time"][:10] for hit in of_day} == {day}
    assert "Next page" in admin.get("/hits").text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("since=soon", "as a date"),
        ("until=9999-12-31", "as a date"),
        ("after=x", "not a place"),
        ("person=l", "Several people"),
        ("person=%25", "Nobody"),
    ],
)
def test_a_bad_filter_is_explained(admin, query, cause):
    assert cause in admin.get(f"/hits?{query}").text
    assert cause in admin.get(f"/api/v1/hits?{query}").json()["error"]


def test_a_name_stays_text_in_pages_and_exports_and_both_are_audited(admin, cli):
    page = admin.submit("/people/new", photo("teal"), name=HOSTILE, consent="form", agreed="on")
    record(cli.data, HOSTILE)
    for answer in (page, *map(admin.get, ("/", "/hits", "/people", "/audit"))):
        assert HOSTILE in words(answer)
        assert "<img src=x" not in answer.text
    (row,) = csv.DictReader(io.StringIO(admin.get("/hits.csv").content.decode("utf-8-sig")))
    assert row["name"] == f"'{HOSTILE}"
    assert "person.json" in zipfile.ZipFile(io.BytesIO(admin.get(f"{page.url.path}/export.zip").content)).namelist()
    assert {("admin on the page", action) for action in ("enrolled", "hits exported", "exported")} <= set(audited(cli))


@pytest.mark.parametrize(
    ("changes", "content", "cause"),
    [
        ({"agreed": None}, None, "has agreed"),
        ({"consent": " "}, None, "consent is empty"),
        ({"id": "blue"}, None, "already has the id"),
        ({}, b"<html>", "Nobody was enrolled"),
    ],
)
def test_a_refused_enrolment_says_why_and_keeps_what_was_typed(admin, cli, changes, content, cause):
    fields = {
        name: value for name, value in ({"name": "Teal", "consent": "form", "agreed": "on"} | changes).items() if value
    }
    answer = admin.submit("/people/new", {"photos": ("x.jpg", content)} if content else photo("teal"), **fields)
    assert (answer.status_code, cause in answer.text, 'value="Teal"' in answer.text) == (400, True, True)
    assert [person["photos"] for person in cli.lines("people", "list")] == [1] * 5


def test_people_are_found_whatever_the_accents_and_their_record_can_be_changed(admin, cli):
    page = f"/people/{uid_of(admin, 'blue')}"
    admin.submit(page, **admin.fields_of(page) | {"name": "Zoë Ñ", "expires": "2001-01-01"})
    assert "Expired" in admin.get("/people", params={"q": "n ZOE"}).text
    assert cli.lines("people", "show", "blue")[0]["name"] == "Zoë Ñ"


def test_a_program_enrols_searches_and_erases(visit, cli):
    program = visit()
    program.headers["Authorization"] = f"Bearer {cli.lines('accounts', 'token', 'admin')[0]['token']}"
    new = program.post("/api/v1/people", data={"id": "007", "name": "Teal", "consent": "form"}, files=photo("teal"))
    assert (new.status_code, new.json()["photos"][0]["added"]) == (201, True)
    assert program.post("/api/v1/search", files=photo("teal")).json()["faces"][0]["person"] == "007"
    assert program.delete(f"/api/v1/people/{new.json()['uid']}").status_code == 200
    assert program.post("/api/v1/search", files=photo("teal")).json()["faces"][0]["person"] is None
    assert program.get(f"/api/v1/people/{new.json()['uid']}").status_code == 404


def test_a_withdrawn_hit_makes_the_same_match_name_nobody(admin, staffed):
    def named_at(score):
        with Store(staffed) as store:
            gallery = Gallery(store, Settings())
        vector = gallery.matcher.probe(crop("blue")).vector
        return gallery.match(Probe(vector * (score / gallery.match(Probe(vector)).score))).person

    record(staffed, "blue", score=0.55)
    assert named_at(0.55) == "blue"
    admin.submit(f"/hits/{admin.get('/api/v1/hits').json()['hits'][0]['id']}/reject")
    assert (admin.get("/api/v1/hits").json()["hits"], named_at(0.55), named_at(0.7)) == ([], None, "blue")
    admin.submit(page := f"/people/{uid_of(admin, 'blue')}", **admin.fields_of(page), forget_mistakes="on")
    assert named_at(0.55) == "blue"


def test_a_face_learned_from_a_hit_goes_if_the_hit_is_withdrawn(admin, cli):
    record(cli.data, "blue", thumbnail=crop("teal"))
    hit = admin.get("/api/v1/hits").json()["hits"][0]["id"]
    assert "face is added" in admin.submit(f"/hits/{hit}/confirm", learn="on").text
    assert len(cli.lines("people", "show", "blue")[0]["photos"]) == 2
    admin.submit(f"/hits/{hit}/reject")
    assert len(cli.lines("people", "show", "blue")[0]["photos"]) == 1


def test_an_unclear_face_is_not_learned(admin, staffed):
    record(staffed, "blue", thumbnail=crop() * 0 + 90)
    hit = admin.get("/api/v1/hits").json()["hits"][0]["id"]
    assert "was not added" in admin.submit(f"/hits/{hit}/confirm", learn="on").text


def test_expression_counts_show_only_for_a_finished_hour_with_five(admin, staffed):
    now = time.time() // 3600 * 3600
    for hour, shown in [(now, [])] * 6 + [(now - 7200, [])] * 4 + [(now - 7200, [("sad", 5, 5)])]:
        record(staffed, None, hour + 1, expression="sad", flagged=True)
        day = datetime.date.fromtimestamp(hour).isoformat()
        rows = admin.get("/api/v1/counts", params={"day": day}).json()["expressions"]
        assert [(row["expression"], row["passages"], row["flags"]) for row in rows] == shown


def test_healthz_fails_with_the_reason_while_no_frame_comes(visit):
    answer = visit().get("/healthz")
    assert (answer.status_code, answer.json()["reason"]) == (503, "Waiting for the first frame")


@pytest.mark.parametrize("zone", ["", "[[0,0],[1,1]]", "[[0,0],[2,0],[1,1]]", "[[0,0],[0.5,0.5],[1,1]]"])
def test_a_bad_zone_is_refused(admin, zone):
    assert "corners" in admin.submit("/set-up/zone", zone=zone).text


@pytest.mark.parametrize(
    ("zone", "answer"),
    [
        ("[[0,0],[1,1],[0.8,0],[0,0.5]]", "no sides crossing"),
        ("[[0.5,0.5],[0.52,0.5],[0.52,0.52],[0.5,0.52]]", "too small for a face"),
        ("[[0,0],[0.02,0],[1,1],[0.98,1]]", "too small for a face"),
        ("[[0.5,0.5],[0.56,0.5],[0.56,0.58],[0.5,0.58]]", "is saved"),
        ("[[0,0],[0.5,0],[1,0],[1,1],[0.5,0.3],[0,1]]", "is saved"),
    ],
)
def test_a_zone_must_not_cross_itself_and_must_hold_a_face(admin, zone, answer):
    assert answer in admin.submit("/set-up/zone", zone=zone).text
