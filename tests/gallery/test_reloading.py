"""A gallery in memory reads only what has changed, and must never differ from one that is loaded afresh."""

import datetime
import random
import secrets
from contextlib import suppress

import numpy as np
import pytest

from crowds import add_people, crop, made_up
from fanlight.core.errors import FanlightError
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo import cast
from fanlight.gallery import clusters, consent, corrections, erasure, indexing, merging, reasons
from fanlight.gallery.enrolment import Enroller
from fanlight.gallery.folders import Entry
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.loading import LoadedModel
from fanlight.gallery.matchers import Default, Probe
from fanlight.store import faces, people, templates
from postgres import on_both_databases, open_store

MODELS, TODAY = Default().models, datetime.date.today()


@pytest.fixture
def store(data, monkeypatch):
    monkeypatch.setattr(clusters, "SIZE", 4)
    with open_store(data) as store:
        add_people(store, [str(number) for number in range(40)])
        yield store


def contents(loaded):
    blocks = [
        (each.owners, each.vectors.tobytes(), each.centre.tobytes(), each.quality) for each in loaded.index.blocks
    ]
    return blocks, loaded.names(), loaded.min_scores()


def change(store, rng):
    """One of the ways in which a gallery changes."""
    person, other = rng.sample(people.ids(store), 2)
    new, day = f"{rng.getrandbits(32):x}", TODAY + datetime.timedelta(rng.randint(-3, 3))

    def add_photo():
        with store.writing():
            face = faces.add(store, faces.StoredFace(person, new, 1, b""))
            indexing.add(store, MODELS, {face: made_up(2, np.random.default_rng(face))})

    ways = [
        lambda: add_people(store, [f"{new}-{number}" for number in range(rng.randint(1, 6))]),
        add_photo,
        lambda: indexing.rebalance(store, MODELS[0], 0),
        lambda: erasure.erase(store, [person]),
        lambda: [erasure.erase_photo(store, person, face.id) for face in faces.of(store, [person])[:1]],
        lambda: consent.withdraw(store, person),
        lambda: consent.lapse(store, person, "pending"),
        lambda: consent.renew(store, consent.NewPerson(person, "form", expires=day)),
        lambda: people.change(store, person, "expiry set", expires=day.isoformat()),
        lambda: people.rename(store, person, "id", new),
        lambda: people.rename(store, person, "name", new),
        lambda: corrections.raise_min_score(store, person, rng.random()),
        lambda: merging.merge(store, person, other),
    ]
    with suppress(FanlightError):  # not every change suits every person
        rng.choice(ways)()


@on_both_databases
@pytest.mark.parametrize("seed", [1, 2])
def test_a_refreshed_gallery_always_equals_a_fresh_load(store, seed):
    rng, day, held = random.Random(seed), TODAY, [LoadedModel(model) for model in MODELS]
    gallery = Gallery(store, Settings())
    for _ in range(70):
        for _ in range(rng.choice([0, 1, 1, 2])):
            change(store, rng)
        day = TODAY + datetime.timedelta(rng.randint(-3, 3)) if rng.random() < 0.3 else day
        held = [each.refreshed(store, day) for each in held]
        assert [contents(each) for each in held] == [contents(LoadedModel(m).refreshed(store, day)) for m in MODELS]
        gallery.refresh(store)
        everyone = people.listing(store)
        named = {each.id: each.name for each in everyone if each.may_be_named and each.photos}
        assert {each.id: name for each in everyone if (name := gallery.name_of(each.id))} == named
        assert (set(gallery.index.owners), gallery.people) == (set(named), len(named))


def test_a_change_reads_only_its_own_cluster(store):
    gallery = Gallery(store, Settings())
    before = gallery.index.blocks
    corrections.raise_min_score(store, "7", 0.9)
    gallery.refresh(store)
    (read,) = set(gallery.index.blocks) - set(before)
    assert ("7" in read.owners, len(gallery.index.blocks)) == (True, len(before))


def test_a_face_that_comes_without_templates_gets_them(store):
    gallery = Gallery(store, Settings())
    with store.writing():  # as from a command that uses another matcher
        consent.add(store, consent.NewPerson("late", "form"))
        faces.add(store, faces.StoredFace("late", secrets.token_hex(), 1, to_jpeg(crop("grey"), 95)))
    gallery.refresh(store)
    assert "late" in [each.person for each in gallery.match(Probe(Default().probe(crop("grey")).vector)).candidates]


def test_templates_that_another_release_drops_are_made_again(data):
    with open_store(data) as store:
        count = (gallery := Gallery(store, Settings())).people
        templates.delete_other_versions(store, "default", "default:newer")
        gallery.refresh(store)
        assert gallery.people == count > 0


@on_both_databases
@pytest.mark.parametrize("expires", [None, "2001-01-01"])
def test_enrolment_finds_a_lookalike_without_loading_the_gallery_again(data, monkeypatch, expires):
    with open_store(data) as store:
        people.change(store, "blue", "expiry set", expires=expires)
        gallery = Gallery(store, Settings())
        monkeypatch.delattr(templates, "searchable")
        (outcome,) = Enroller(store, Settings(), gallery).enrol(
            [Entry(cast.FOLDER / "blue.jpg")], lambda _: consent.NewPerson("double", "form")
        )
    assert outcome.warnings[-1].startswith("it looks like blue;")


def test_a_person_s_page_finds_a_lookalike_in_a_far_cluster(data):
    with open_store(data) as store:
        vectors = made_up(2600, np.random.default_rng(0))
        add_people(store, [str(number) for number in range(len(vectors))], vectors=vectors)
        held = templates.clusters(store, MODELS[0])
        with store.writing():
            consent.add(store, consent.NewPerson("double", "form"))
            face, farthest = (
                faces.add(store, faces.StoredFace("double", "", 1, b"")),
                (held.centres @ vectors[7]).argmin(),
            )
            templates.add(store, MODELS[0], [face], vectors[[7]], [int(held.ids[farthest])])
        said = reasons.of_person(store, Gallery(store, Settings()), people.require(store, "7"))
    assert said[0].startswith("They look so like double")
