"""Held hits, and who came through, at a door and at its hub."""

import io
import json
import zipfile

import numpy as np
import pytest

from crowds import SetClock, record
from fanlight.core.clock import DAY
from fanlight.core.images import from_jpeg
from fanlight.core.settings import Settings, WebhookSettings
from fanlight.gallery import corrections, person_export
from fanlight.gallery.matchers import Default
from fanlight.hub import ingest, restores
from fanlight.hub import stick as hub_stick
from fanlight.store import backup, counts, doors, held_hits, hit_search, hits, outbox, people, upkeep
from fanlight.store.database import Store
from fanlight.sync import stick, uploads
from fanlight.sync.client import Client
from postgres import on_both_databases

LISTENING = Settings(webhook=WebhookSettings("http://127.0.0.1:1/", "s" * 16))  # its events are only queued
EVER = 0, 2**33


def hold(store, person="blue", **more):
    """Returns the id of a new held hit."""
    record(store, None, settings=LISTENING, held_for=person, thumbnail=np.zeros((112, 224, 3), np.uint8), **more)
    return next(hit_search.find(store, hit_search.HitFilter(held=True))).id


def standing(store):
    """The named, strangers and held in the counts; who is in the list of hits; and the strangers who came in."""
    found = counts.passages(store, *EVER)
    totals = [sum(getattr(row, kind) for row in found) for kind in ("named", "strangers", "held")]
    listed = [hit.person for hit in hit_search.find(store, hit_search.HitFilter())]
    return *totals, listed, sum(counts.strangers_in(store, *EVER).values())


def events(store):
    return [each.kind for each in outbox.waiting(store, "webhook", 10)]


HELD, CONFIRMED, REJECTED = (0, 0, 1, [], 1), (1, 0, 0, ["blue"], 0), (0, 1, 0, [], 1)


@on_both_databases
def test_a_held_hit_reaches_the_hub_with_its_picture_and_is_nobodys_hit(hub, door):
    hit = hold(door.store)
    ingest.take(hub, doors.require(hub, "north"), uploads.of_outbox(door.store)[0], LISTENING)
    door.sync()
    for store in (hub, door.store):
        assert (standing(store), events(store), held_hits.count(store)) == (HELD, [], 1)
        assert from_jpeg(hits.thumbnail(store, hit)).shape == (112, 224, 3)
        assert list(hit_search.by_day(store, hit_search.HitFilter())) == []
        assert person_export.summary(store, "blue")["last_seen"] is None


@on_both_databases
@pytest.mark.parametrize("where", [["hub"], ["door"], ["hub", "door"]], ids=" and ".join)
def test_confirming_makes_one_ordinary_hit_with_one_event_at_each_end(hub, door, where):
    hit = hold(door.store)
    door.sync()
    for place in where:
        corrections.confirm(hub if place == "hub" else door.store, hit, LISTENING.listeners)
    with Client(door.client.link, listeners=LISTENING.listeners) as client:
        client.take_gallery(door.store, Default())
    for _ in range(2):
        ingest.take(hub, doors.require(hub, "north"), uploads.of_outbox(door.store)[0], LISTENING)
    for store in (hub, door.store):
        assert (standing(store), events(store)) == (CONFIRMED, ["hit"])
        assert from_jpeg(hits.thumbnail(store, hit)).shape == (112, 112, 3)
    assert held_hits.released_for(hub, "north", 10) == []


@pytest.mark.parametrize("where", ["hub", "door", "door, before the hub has it", "door, while the hub confirms"])
def test_rejecting_leaves_a_stranger_and_asks_no_more_of_the_person(hub, door, where):
    hit = hold(door.store)
    if "before" not in where:
        door.sync()
    if "confirms" in where:
        corrections.confirm(hub, hit, [])
    corrections.reject(hub if where == "hub" else door.store, hit, LISTENING.listeners)
    door.sync()
    for store in (hub, door.store):
        assert (standing(store), events(store), hits.thumbnail(store, hit)) == (REJECTED, [], None)
        assert people.require(store, "blue").min_score == people.require(store, "plum").min_score


def test_a_hub_that_cannot_review_is_sent_held_hits_only_once_it_can(hub, door):
    waiting = hold(door.store, "plum", entered=False)
    assert uploads.of_outbox(door.store)[0].letters[0]["kind"] == "held", "the first release refuses this kind"
    held_hits.note_hub(door.store, takes_held=False)
    corrections.confirm(door.store, hold(door.store), [])
    assert [(each["kind"], each["hit"]["held"]) for each in uploads.of_outbox(door.store)[0].letters] == [
        ("hit", False)
    ]
    upload, _ = uploads.of_outbox(door.store)
    del upload.letters[0]["hit"]["released"]  # as that release reads it
    ingest.take(hub, doors.require(hub, "north"), upload, Settings())
    door.sync()
    assert [hit.id for hit in hit_search.find(hub, hit_search.HitFilter(held=True))] == [waiting]
    assert standing(hub) == standing(door.store) == (1, 0, 1, ["blue"], 0)


def test_a_held_hit_and_its_review_travel_by_stick(hub, door, tmp_path):
    hit = hold(door.store)
    stick.export_hits(door.store, tmp_path / "up", [])
    hub_stick.import_hits(hub, tmp_path / "up", Settings())
    assert standing(hub) == HELD
    corrections.confirm(hub, hit, [])
    hub_stick.export_gallery(hub, "north", tmp_path / "down", Default().version)
    stick.import_gallery(door.store, tmp_path / "down", Default(), LISTENING.listeners)
    assert (standing(hub), standing(door.store), events(door.store)) == (CONFIRMED, CONFIRMED, ["hit"])


@on_both_databases
def test_only_strangers_who_came_through_are_counted_as_in(hub, door):
    for entered in (True, True, False):
        record(door.store, None, entered=entered)
    for entered in (True, False):
        record(door.store, "blue", entered=entered)
    door.sync()
    assert counts.strangers_in(hub, *EVER) == {"north": 2}
    found = list(hit_search.find(hub, hit_search.HitFilter()))
    assert [hit.entered for hit in found] == [False, True]
    for hit in found:
        corrections.reject(hub, hit.id, [])
    door.sync()
    assert (counts.strangers_in(hub, *EVER), counts.strangers_in(door.store, *EVER)) == ({"north": 3}, {"": 3})


def test_a_held_hit_is_in_its_persons_export_and_expires_like_any(data, tmp_path):
    with Store(data, clock := SetClock(tmp_path)) as store:
        hit = hold(store)
        person_export.export(store, "blue", file := io.BytesIO())
        with zipfile.ZipFile(file) as archive:
            assert [each["held"] for each in json.loads(archive.read("person.json"))["hits"]] == [True]
            assert archive.read(f"hits/{hit}.jpg") == hits.thumbnail(store, hit)
        clock.passed += 31 * DAY
        upkeep.expire(store)
        assert (standing(store), hits.thumbnail(store, hit)) == (REJECTED, None)


def test_a_restore_does_not_hold_a_confirmed_hit_again(cli, tmp_path):
    with Store(cli.data) as store:
        hit = hold(store)
        backup.save(store, tmp_path / "backup")
        corrections.confirm(store, hit, [])
    restores.restore(tmp_path / "backup", cli.data)
    with Store(cli.data) as store:
        assert standing(store) == CONFIRMED


def test_held_hits_are_reviewed_by_command(cli, tmp_path):
    with Store(cli.data) as store:
        live, photo = hold(store), hold(store, "plum")
    assert [(hit["id"], hit["held"]) for hit in cli.lines("hits", "list", "--held")] == [(photo, True), (live, True)]
    cli("hits", "picture", photo, "--out", tmp_path / "photo.jpg")
    assert from_jpeg((tmp_path / "photo.jpg").read_bytes()).shape == (112, 224, 3)
    assert "no longer on record" in cli.failure("hits", "reject", live, "0" * 32)
    cli("hits", "confirm", live)
    cli("hits", "reject", photo)
    with Store(cli.data) as store:
        assert standing(store) == (1, 1, 0, ["blue"], 1)
