import datetime
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from fanlight.core.settings import Settings
from fanlight.core.values import WhyNot
from fanlight.gallery import erasure, matchers
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.portraits import take_portrait
from fanlight.store import people, state
from fanlight.store.database import Store
from support import ENROLLED, STRANGERS, another_photo, save


def match(gallery, finder, role):
    return gallery.match(gallery.matcher.probe(take_portrait(finder, another_photo(role)).crop))


@pytest.mark.parametrize("search", ["doubting", "trusting", "exhaustive"])
@pytest.mark.parametrize("matcher", matchers.MATCHERS)
def test_each_matcher_builds_its_own_templates_and_ranks_the_right_person_first(data, finder, matcher, search):
    with Store(data) as store:
        gallery = Gallery(store, Settings(matcher=matcher, search=search))
    assert [match(gallery, finder, role).candidates[0].person for role in ENROLLED] == ENROLLED


def test_the_enrolled_are_named_and_strangers_are_not_with_a_mask_or_without(data, finder):
    with Store(data) as store:
        gallery = Gallery(store, Settings())
    assert [match(gallery, finder, role).person for role in ENROLLED + STRANGERS] == [*ENROLLED, None, None, None]
    for role in ENROLLED + STRANGERS:
        masked = cv2.ellipse(another_photo(role, 0), (160, 192), (50, 36), 0, 0, 360, (220, 190, 140), cv2.FILLED)
        probe = gallery.matcher.probe(take_portrait(finder, masked).crop)
        assert (probe.variant, gallery.match(probe).person) == (matchers.MASKED, role if role in ENROLLED else None)


def test_a_new_model_rebuilds_every_template_and_drops_the_old(data, finder, monkeypatch):
    class Retrained(matchers.Default):
        RECIPE = "retrained"

        def probe(self, crop):
            return super().probe(np.ascontiguousarray(crop[..., ::-1]))

    monkeypatch.setitem(matchers.MATCHERS, "default", Retrained)
    with Store(data) as store:
        gallery = Gallery(store, Settings())
        for table in ("templates", "clusters"):
            assert set(store.db.column(f"select model from {table}")) == set(gallery.matcher.models)
    assert [match(gallery, finder, role).person for role in ENROLLED] == ENROLLED


@pytest.mark.parametrize(("days", "named"), [(0, "blue"), (-1, None)])
def test_a_person_is_matched_to_the_end_of_their_last_day(data, finder, days, named):
    with Store(data) as store:
        gallery = Gallery(store, Settings())
        people.change(store, "blue", "changed", expires=str(datetime.date.today() + datetime.timedelta(days)))
        gallery.refresh(store)
    found = match(gallery, finder, "blue")
    assert found.person == named
    assert ("blue" in dict(found.candidates)) == bool(named)


def test_two_ids_with_one_face_name_neither(cli, finder, tmp_path):
    cli("enroll", save(tmp_path / "double.jpg", another_photo("blue", -4)), "--consent", "form")
    with Store(cli.data) as store:
        found = match(Gallery(store, Settings()), finder, "blue")
    assert (found.person, found.why_not) == (None, WhyNot.CLOSE_RUNNER_UP)
    assert {candidate.person for candidate in found.candidates[:2]} == {"blue", "double"}


def in_doubt(gallery, finder, role):
    """A good face with a weak first vector, so that only a second opinion can name it."""
    probe = gallery.matcher.probe(take_portrait(finder, another_photo(role)).crop)
    return replace(probe, vector=probe.vector * 0.3 / gallery.match(probe).score)


def test_any_thread_gets_a_second_opinion_from_the_stored_faces_and_an_erasure_ends_it(data, finder):
    with Store(data) as store:
        gallery = Gallery(store, Settings())
    blue, green = (in_doubt(gallery, finder, role) for role in ("blue", "green"))
    with ThreadPoolExecutor() as threads:
        assert threads.submit(gallery.match, blue).result().person == "blue"
    with Store(data) as store:
        erasure.erase(store, ["blue", "green"])
        assert gallery.match(green).person is None
        gallery.refresh(store)
    assert gallery.match(blue).person is None


@pytest.mark.parametrize("damage", ["crop", "database"])
def test_damage_costs_only_the_second_opinion(data, finder, damage):
    with Store(data) as store:
        gallery = Gallery(store, Settings())
        with store.writing():
            store.db.execute("update faces set crop = ?", [b"garbled"])
    if damage == "database":
        (data / "fanlight.db").write_bytes(b"scrambled" * 999)
    assert gallery.match(in_doubt(gallery, finder, "blue")).person is None
    assert match(gallery, finder, "blue").person == "blue"


def test_a_gallery_that_is_stale_or_empty_says_so(data, finder, tmp_path):
    with Store(data) as store, Store(tmp_path / "empty") as empty:
        state.GALLERY_FRESH_SINCE.set(store, -1e9)
        stale, nobody = (match(Gallery(each, Settings()), finder, "blue") for each in (store, empty))
    assert (stale.person, stale.why_not, nobody.why_not) == (None, WhyNot.STALE_GALLERY, WhyNot.EMPTY_GALLERY)
