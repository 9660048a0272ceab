"""The whole pipeline, from staged frames to stored passages."""

from collections import Counter
from functools import partial

import cv2
import numpy as np
import pytest

from fanlight.agent.doorway import Doorway
from fanlight.core.settings import Settings
from fanlight.demo import play
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.gallery.gallery import Gallery
from fanlight.store import counts
from fanlight.store.database import Store
from support import ENROLLED, passages


def people(found):
    return Counter(passage.person for passage in found)


def test_the_demo_gives_one_passage_for_each_walk_and_names_only_the_enrolled(data):
    found = passages(data, play.performance, play.SECONDS)
    assert people(found) == Counter([*ENROLLED, None, None, None, None])
    assert [passage.held_for for passage in found if passage.held] == ["coral"]
    assert all(passage.entered for passage in found)
    for passage in found:
        (walk,) = [w for w in play.WALKS if (face := w.face(passage.frame / 30)) and face.overlap(passage.box) > 0.8][
            -1:
        ]
        assert passage.person == (walk.role if walk.role in ENROLLED and not walk.held_by else None)
        assert passage.first_frame <= passage.frame <= passage.last_frame
        assert passage.box.height > 80


def test_a_stranger_leaves_only_a_count(data):
    (passage,) = passages(data, [Walk("teal", 0.3)], 4)
    assert (passage.person, passage.thumbnail) == (None, None)
    with Store(data) as store:
        assert [(row.named, row.strangers) for row in counts.passages(store, 0, 2**33)] == [(0, 1)]
        assert (store.db.count("hits"), store.db.count("thumbnails"), store.db.count("faces")) == (0, 0, len(ENROLLED))


LIGHTS = {
    "dim": lambda picture: cv2.convertScaleAbs(picture, alpha=0.18),
    "blue": lambda picture: cv2.transform(picture, np.diag([0.9, 0.45, 0.25])),
    "infrared": lambda picture: cv2.transform(picture, np.tile([0.0, 0.2, 0.8], (3, 1))),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_a_dark_face_is_named_in_any_light(data, light):
    assert people(passages(data, lambda time: LIGHTS[light](stage([Walk("amber", 0.3)], time)), 4)) == {"amber": 1}


def test_a_person_is_named_while_still_far_from_the_door(data):
    with Store(data) as store:
        doorway, walk = Doorway(Gallery(store, Settings()), Settings()), Walk("green", 0.3)
    for frame in range(25):
        assert doorway.look(stage([walk], frame / 10), frame, frame / 10) == []
    assert [face.person for face in doorway.faces_in(24)] == ["green"]


def test_someone_who_stands_for_minutes_is_one_passage(data):
    (passage,) = passages(data, [Walk("plum", 0.3, pause=135)], 140, looks_per_second=4)
    assert passage.person == "plum"
    assert passage.last_frame > 138 * 30


def test_a_walk_behind_a_pillar_is_one_passage(data):
    def scene(time):
        picture = stage([Walk("blue", 0.3, 5, (330, 720))], time)
        picture[:, 400:490] = 70
        return picture

    assert people(passages(data, scene, 6)) == {"blue": 1}


def test_coming_through_twice_is_two_passages(data):
    assert people(passages(data, [Walk("blue", 0.3, 2), Walk("blue", 8, 2)], 11)) == {"blue": 2}


@pytest.mark.parametrize("role", ["blue", "olive"])
def test_a_reflection_is_not_a_second_person(data, role):
    walk = Walk(role, 0.3, columns=(400, 340), reflected=True)
    (passage,) = passages(data, [walk], 4)
    assert passage.box.x > 200
    glass_only = ((0, 0), (0.25, 0), (0.25, 1), (0, 1))
    assert len(passages(data, [walk], 4, zone=glass_only)) == 1, "the reflection must be plain enough to count"


def test_twins_side_by_side_are_two_people(data):
    assert len(passages(data, [Walk("teal", 0.3, columns=(400, 300)), Walk("teal", 0.3, columns=(560, 660))], 4)) == 2


def test_a_track_that_slips_to_a_stranger_does_not_lend_them_a_name(data):
    found = passages(data, lambda time: stage([Walk("coral" if time < 2.4 else "olive", 0.3)], time), 4)
    assert {passage.person: passage.frame < 72 for passage in found} == {"coral": True, None: False}


def test_a_poster_that_people_pass_is_nobody(data):
    poster = cv2.resize(id_photo("green"), (120, 150), interpolation=cv2.INTER_AREA)

    def scene(time):
        picture = stage([Walk("coral", 0.3, columns=(480, 500))], time)
        picture[250:400, 600:720] = poster
        return picture

    assert people(passages(data, scene, 4)) == {"coral": 1}


def test_the_zone_and_what_is_ignored_mask_the_scene(data):
    scene = partial(stage, [Walk("amber", 0.3, columns=(330, 280)), Walk("blue", 0.3, columns=(600, 680))])
    right = ((0.6, 0), (1, 0), (1, 1), (0.6, 1))
    assert people(passages(data, scene, 4, zone=right)) == {"blue": 1}
    assert people(passages(data, scene, 4, ignore=(right,))) == {"amber": 1}


def test_a_source_that_changes_size_goes_on(data):
    def scene(time):
        picture = stage([Walk("amber", 1.3)], time)
        return picture if time > 1 else picture[::2, ::2].copy()

    assert people(passages(data, scene, 5)) == {"amber": 1}
