"""People and their hits, as a browser without scripts gets them."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from crowds import record
from fanlight.core.images import to_jpeg
from fanlight.core.settings_sources import load_settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import consent, erasure
from fanlight.gallery.consent import NewPerson
from fanlight.hub.hub import Hub
from fanlight.store import accounts, faces, hit_search, people
from fanlight.store.sqlite import FILE
from fanlight_web import people as people_pages
from fanlight_web import person_page, uploads
from fanlight_web.server import serve
from first_release import data_folder
from postgres import on_both_databases, open_store
from services import PASSWORD, Visitor, words
from support import ENROLLED, STRANGERS, another_photo


@pytest.fixture
def store(data):
    with open_store(data) as store:
        accounts.add(store, "admin", "admin", PASSWORD)
        yield store


@pytest.fixture
def admin(store):
    with serve(Hub(store.folder, load_settings(store.folder)), 0) as site, Visitor(site.url) as visitor:
        visitor.sign_in("admin")
        yield visitor


def add(store, **names):
    for person, name in names.items():
        consent.add(store, NewPerson(person, "yes", name))


def photos(*images):
    return [("photos", (f"{number}.jpg", to_jpeg(image, 95))) for number, image in enumerate(images)]


def enrol(admin, name, role="grey", **fields):
    return admin.submit("/people/new", photos(id_photo(role)), name=name, consent="form 12", agreed="on", **fields)


def listed(page):
    return re.findall(r"<b><bdi>(.*?)</bdi>", words(page))


@on_both_databases
def test_people_come_by_name_and_are_found_however_it_is_typed(admin, store, monkeypatch):
    erasure.erase(store, ENROLLED)
    names = ["Ann Lee", "Ann Lee", "Łukasz Nowak", "Seán O’Brien", "Søren Holm", "Yılmaz 2 Kaya"]
    add(store, **{str(9 - number): name for number, name in enumerate(names)}, **{"2": "Zoe"})
    for typed, at in {"O'Brien": 3, "obrien": 3, "soren": 4, "LUKASZ": 2, "yilmaz": 5, "Lee, Ann": 0}.items():
        assert set(listed(admin.get("/people", params={"q": typed}))) == {names[at]}
    assert listed(admin.get("/people?q=2")) == ["Zoe", names[5]]
    monkeypatch.setattr(people_pages, "PAGE", 1)
    seen, address = [], ["/people"]
    while address:
        seen += listed(page := admin.get(address[0]))
        address = re.findall(r'rel="next" href="(.*?)"', words(page))
    assert seen == [*names, "Zoe"]


@on_both_databases
def test_the_person_filter_takes_a_whole_name_and_never_picks_a_namesake(admin, store):
    add(store, s1="Dan Jones", s2="Daniel Jones", s3="Ann Lee", **{"Ann Lee": "Ann Lee"})
    for person in ("s1", "s2", "s3", "Ann Lee"):
        record(store, person)

    def exported(response):
        return re.findall(r'^"[^"]+","(.+?)"', response.text, re.MULTILINE)

    for typed in ("Dan Jones", "jones, dan", "s1"):
        assert exported(admin.get("/hits", params={"person": typed, "export": "csv"})) == ["s1"]
    asked = words(admin.get("/hits?person=Ann Lee&export=csv"))
    assert "Several people fit" in asked
    choices = re.findall(r'href="(\?.*?)"', asked)
    assert sorted(exported(admin.get(f"/hits{choice}")) for choice in choices) == [["Ann Lee"], ["s3"]]
    assert [hit["person"] for hit in admin.get("/api/v1/hits?person=Ann Lee").json()["hits"]] == ["Ann Lee"]


def test_an_id_that_stood_in_for_a_name_follows_it(admin, store):
    def renamed(path, name):
        admin.submit(path, **admin.fields_of(path) | {"name": name, "groups": "everyone"})
        return people.with_uid(store, path.rpartition("/")[2]).id

    page = enrol(admin, "Old Name").url.path
    record(store, "Old Name")
    assert [renamed(page, name) for name in ("blue", "New Name")] == ["blue #2", "New Name"]
    assert "Old Name" not in admin.get(page).text + admin.get("/hits.csv").text
    assert renamed(f"/people/{people.require(store, 'green').uid}", "Green Coat") == "green"


def test_so_does_that_of_someone_whom_the_first_release_s_page_added(tmp_path):
    folder = data_folder("hub", tmp_path / "hub").data
    with closing(sqlite3.connect(folder / FILE)) as old, old:
        by_page, by_file = (row[0] for row in old.execute("select id from people limit 2"))
        old.execute("update people set name = id")
        old.execute("update audit set actor = 'admin on the page' where person = ?", [by_page])
    with open_store(folder) as store:
        assert [people.rename(store, each, "name", "New").id for each in (by_file, by_page)] == [by_file, "New"]


def test_a_form_that_comes_twice_reports_success_twice(admin, store):
    def twice(path, **fields):
        for page in [admin.submit(path, **fields) for _ in range(2)]:
            assert page.status_code == 200
            assert not re.search('note bad" role', page.text), path
        return page

    assert enrol(admin, "Grey").url == enrol(admin, "Grey").url
    assert "For a namesake, give an id" in enrol(admin, "Grey", "olive").text
    for more in ({"person": "blue"}, {"person": "green"}, {"person": None, "held_for": "plum"}):
        record(store, **more)
    hit = {each.person: each.id for each in hit_search.find(store, hit_search.HitFilter(held=None))}
    assert "is added to their photos" in twice(f"/hits/{hit['blue']}/confirm", learn="on").text
    twice(f"/hits/{hit['green']}/reject")
    twice(f"/review/{hit['plum']}/reject")
    page = f"/people/{people.require(store, 'Grey').uid}"
    twice(f"{page}/photos", files=photos(another_photo("grey")))
    twice(f"{page}/photos/{faces.of(store, ['Grey'])[0].id}/erase")
    assert len(faces.of(store, ["Grey"])) == 1
    twice(f"{page}/withdraw")
    twice(f"{page}/consent", consent="form 13", decided=admin.fields_of(page)["decided"])
    twice(f"{page}/erase")


def test_a_fault_comes_back_with_what_was_typed_and_names_no_command(admin, store):
    page = f"/people/{people.require(store, 'blue').uid}"
    refused = admin.submit(page, **admin.fields_of(page) | {"name": "Blue Coat", "expires": "30/06/2031"})
    assert (refused.status_code, 'value="Blue Coat"' in refused.text) == (400, True)
    assert "Try it" in admin.submit("/people/try", [("photos", ("a.jpg", b"no photo"))]).text
    erasure.erase(store, ["blue"])
    failed = admin.post(
        "/api/v1/people",
        files=photos(id_photo("blue")),
        data=admin.fields_of("/people/new") | {"name": "blue", "consent": "yes", "groups": "everyone"},
    )
    assert "was erased" in failed.json()["error"]
    assert "fanlight" not in failed.json()["error"]


def test_nothing_is_cut_short_in_silence(admin, store, monkeypatch):
    blank = np.zeros((50, 50, 3), np.uint8)
    page = f"/people/{people.require(store, 'blue').uid}/photos"
    for room in (person_page.MAX_MESSAGE_BYTES, 0):
        monkeypatch.setattr(person_page, "MAX_MESSAGE_BYTES", room)
        told = admin.submit(page, photos(*[blank] * 9, another_photo("green", angle=room % 7))).text
        assert (told.count("Refused"), "Check 9.jpg: it looks like green" in told) == (9, True)
    row = np.hstack([id_photo(role)[::2, ::2] for role in ENROLLED + STRANGERS])
    crowd = photos(np.vstack([row] * 3))
    assert "Faces: 24." in admin.submit("/people/try", crowd).text
    monkeypatch.setattr(uploads, "MAX_FACES", 2)
    assert "more faces than can be tried" in admin.submit("/people/try", crowd).text
