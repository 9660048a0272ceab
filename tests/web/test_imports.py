"""Importing a roster and photos on the page."""

import csv
import io
import re
import threading
import zipfile

import pytest

from college import StillClock, moment
from fanlight.core.images import to_jpeg
from fanlight.core.roles import User
from fanlight.core.settings_sources import load_settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import consent, erasure, upload_worker, uploading
from fanlight.gallery.enrolment import BATCH
from fanlight.hub import restores
from fanlight.hub.hub import Hub
from fanlight.store import accounts, audit, backup, people, upkeep, uploads
from fanlight.store.sqlite import FILE
from fanlight_web.app import create_app
from postgres import on_both_databases, open_store
from services import words
from support import stored_bytes

USER = User("reg", ("registrar",), "campus")
ROSTER = (
    "Student ID,Name,Consent,Classes,Address\n"
    "s1,Grey Coat,Form 12,Maths,1 Secret Street\n"
    "s2,Olive Coat,yes,Maths,\n"
    "s3,Teal Unpictured,yes,Art,\n"
    "s4,=Refuser,no,Art,\n"
    "blue,Blue Coat,no,,\n"
)


def photo(role):
    return to_jpeg(id_photo(role), 93)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


PHOTOS = {"autumn/s1.jpg": photo("grey"), "autumn/s2.jpg": photo("olive"), "autumn/s4.jpg": photo("teal")}


class Registrar:
    """Each request goes to the next of the hub's processes, which have data folders of their own on PostgreSQL."""

    def __init__(self, store, folders):
        self.store, self.settings, token = (
            store,
            load_settings(store.folder),
            accounts.sign_in_external(store, USER, 1e6),
        )
        self._clients = [create_app(Hub(each, self.settings, store.clock)).test_client() for each in folders]
        self._headers = {"Authorization": f"Bearer {token}"}

    def ask(self, path, method="GET", **fields):
        self._clients.reverse()
        return self._clients[0].open(path, method=method, data=fields, headers=self._headers)

    def send(self, roster=ROSTER, files=PHOTOS, **fields):
        fields |= {"roster": (io.BytesIO(roster.encode()), "autumn.csv")} if roster else {}
        fields |= {"photos": (io.BytesIO(zipped(files)), "photos.zip")} if files else {}
        sent = self.ask("/people/import", "POST", **fields)
        self.page = sent.location
        return sent

    def answer(self):
        self.ask(f"{self.page}/answers", "POST", text="Form 12", **{"meaning-0": "yes"})

    def shown(self):
        return re.search(r'name="shown" value="(\w+)"', self.ask(self.page).text)[1]

    def confirm(self, shown=None):
        return self.ask(f"{self.page}/confirm", "POST", shown=shown or self.shown())

    def work(self, stop=False):
        stopping = threading.Event()
        if stop:
            stopping.set()
        upload_worker.work(self.store, self.settings, stopping)
        upkeep.scrub_if_due(self.store)

    def lines(self, part="problems"):
        text = self.ask(f"{self.page}/{part}.csv").data.decode("utf-8-sig")
        return [(row["what"], row["id"] or row["file"]) for row in csv.DictReader(io.StringIO(text))]

    def held(self):
        return [self.store.db.count(table) for table in ("uploads", "upload_rows", "upload_photos")]


@pytest.fixture
def registrar(data, database, tmp_path):
    with open_store(data, StillClock(moment("03-01 07:00"))) as store:
        yield Registrar(store, [data, tmp_path / "other-machine" if database == "postgres" else data])


def standing(store):
    return {each.id: (each.consent_state, each.photos) for each in people.listing(store)}


@on_both_databases
def test_a_roster_and_a_zip_from_the_question_to_the_report(registrar):
    store, before = registrar.store, standing(registrar.store)
    registrar.send(files=PHOTOS | {"autumn/s9.jpg": b"no photo", "__MACOSX/._s1.jpg": b""})
    assert "The wording “<b><bdi>Form 12" in words(registrar.ask(registrar.page))
    assert registrar.confirm("a guess").status_code == 400
    registrar.answer()
    assert registrar.lines("everything") == [
        ("withdrawn", "blue"),
        ("unlisted", "photos.zip/autumn/s4.jpg"),
        ("unlisted", "photos.zip/autumn/s9.jpg"),
        ("missing", "s3"),
        ("new", "s1"),
        ("new", "s2"),
    ]
    assert standing(store) == before
    shown = registrar.shown()
    assert [registrar.confirm(shown).location for _ in range(2)] == [registrar.page] * 2
    assert "0 of 4" in registrar.ask(f"{registrar.page}/progress").text
    registrar.work()
    new = {"s1": ("given", 1), "s2": ("given", 1), "s3": ("given", 0), "s4": ("none", 0), "blue": ("withdrawn", 1)}
    assert standing(store) == before | new
    assert "Photos added: 2. Already in the gallery: 0. Refused: 2." in registrar.ask(registrar.page).text
    refused = [("refused", f"photos.zip/autumn/{name}.jpg") for name in ("s4", "s9")]
    assert registrar.lines() == [*refused, ("missing", "s3")]
    assert registrar.ask("/api/v1/people/" + people.require(store, "s1").uid).json["classes"] == ["Maths"]
    assert {entry.actor for entry in audit.entries(store, "s1")} == {"reg (campus) on the page"}
    assert registrar.held() == [1, 0, 0]


@pytest.mark.parametrize("end", ["done", "discarded", "abandoned", "stalled"])
def test_no_file_is_left_behind(registrar, data, end):
    registrar.send()
    registrar.answer()
    traces = [PHOTOS["autumn/s4.jpg"][-2040:-2020], b"autumn.csv"]
    assert all(trace in stored_bytes(data) for trace in traces)
    assert b"Secret Street" not in stored_bytes(data)
    if end in ("done", "stalled"):
        registrar.confirm()
    if end == "discarded":
        registrar.ask(f"{registrar.page}/discard", "POST")
    registrar.store.clock.time += {"abandoned": 2.1, "stalled": 25}.get(end, 0) * 3600
    registrar.work()
    assert [trace for trace in traces if trace in stored_bytes(data)] == []
    registrar.store.clock.time += 25 * 3600
    registrar.work()
    assert registrar.held() == [0, 0, 0]
    assert b"s4.jpg" not in stored_bytes(data)


@on_both_databases
def test_an_erasure_reaches_what_waits_and_what_is_reported(registrar):
    store = registrar.store
    people.rename(store, "plum", "id", "p-7")
    files = {"plum (1).jpg": photo("plum"), "s2.jpg": photo("olive"), "s3.jpg": photo("green")}
    registrar.send("id,name,consent\nplum,Plum Coat,yes\ns2,Olive,yes\ns3,Twin,yes\n", files)
    erasure.erase(store, ["p-7"])
    uid = registrar.page.rpartition("/")[2]
    assert [row.id for row in uploads.rows(store, uid)] == ["s2", "s3"]
    assert [bool(uploads.content(store, each.id)) for each in uploads.photos(store, uid)] == [False, True, True]
    registrar.confirm()
    registrar.work()
    assert registrar.lines() == [("refused", "photo 1"), ("warning", "s3")]
    erasure.erase(store, ["green", "s2"])
    assert not re.search("plum|green|s2|Olive", repr(uploads.notes(store, uid)))


def test_a_withdrawal_after_the_preview_or_during_the_import_stands(registrar):
    store, roster = registrar.store, "id,consent\nblue,yes\ngreen,yes\n"
    registrar.send(roster, {"blue.jpg": photo("blue"), "green.jpg": photo("green")})
    shown = registrar.shown()
    consent.withdraw(store, "blue")
    registrar.confirm(shown)
    assert uploads.listing(store)[0].state == "waiting"
    registrar.confirm()
    consent.withdraw(store, "green")
    registrar.work()
    assert [standing(store)[person] for person in ("blue", "green")] == [("withdrawn", 1)] * 2
    assert [kind for kind, _ in registrar.lines()] == ["refused", "refused", "barred"]


def test_an_import_goes_on_after_a_restart(registrar):
    files = {f"a{number}.jpg": b"no photo" for number in range(BATCH + 1)} | {"s2.jpg": photo("olive")}
    registrar.send(None, files, consent="form 12")
    registrar.confirm()
    registrar.work(stop=True)
    assert f"{BATCH} of {BATCH + 2}" in registrar.ask(f"{registrar.page}/progress").text
    registrar.work()
    assert len(registrar.lines()) == BATCH + 1
    assert standing(registrar.store)["s2"] == ("given", 1)


@on_both_databases
def test_a_backup_holds_no_upload(registrar, tmp_path):
    registrar.send()
    backup.save(registrar.store, tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not re.search(rb"Teal Unpictured|s4\.jpg", archive.read(FILE))
    assert registrar.held() == [1, 5, 3]


def test_nor_does_a_database_that_a_restore_sets_aside(registrar, data, tmp_path):
    backup.save(registrar.store, tmp_path / "backup.zip")
    registrar.send()
    registrar.store.close()
    aside = restores.restore(tmp_path / "backup.zip", data).set_aside
    assert b"amber" in stored_bytes(aside)
    assert b"Teal Unpictured" not in stored_bytes(aside) + stored_bytes(data)


def test_what_cannot_be_imported_is_refused_with_its_cause(registrar, monkeypatch):
    monkeypatch.setattr(uploading, "MAX_BYTES", 1000)
    for cause, sent in {
        "no header row with an id column": registrar.send("name\nAnn\n"),
        "state how the people in the photos agreed": registrar.send(None),
        "is a refusal": registrar.send(None, consent="parent said no"),
        "no photos among those files": registrar.send(None, None, consent="form 12"),
        "did you mean 'everyone'": registrar.send(groups="evryone"),
        "One import takes up to": registrar.send(),
    }.items():
        assert sent.status_code == 400
        assert cause in words(sent)
    assert registrar.held() == [0, 0, 0]
