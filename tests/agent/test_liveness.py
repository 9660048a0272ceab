"""A photo held to the camera, on the staged doorway."""

import cv2
import numpy as np
import pytest

from fanlight.agent.doorway import Doorway
from fanlight.core import models
from fanlight.core.settings import Settings
from fanlight.demo.stage import Walk, stage
from fanlight.gallery.gallery import Gallery
from fanlight.harvest.liveness import Surroundings, is_photo
from fanlight.store.database import Store
from support import passages

BEHIND_A_PHOTO = Walk("green", 0.3, 2.5, held_by="grey")


def test_a_photo_is_held_and_not_named(data):
    (passage,) = passages(data, [BEHIND_A_PHOTO], 3)
    assert (passage.person, passage.held, passage.expression) == (None, True, None)


def test_the_check_can_be_turned_off(data):
    (passage,) = passages(data, [BEHIND_A_PHOTO], 3, liveness=False)
    assert (passage.person, passage.held) == ("green", False)


def test_a_photo_of_a_stranger_is_a_stranger_and_costs_no_check(data, monkeypatch):
    asked, load = [], models.network
    monkeypatch.setattr(models, "network", lambda name: asked.append(name) or load(name))
    (passage,) = passages(data, [Walk("teal", 0.3, 2.5, held_by="grey")], 3)
    assert (passage.person, passage.held, passage.thumbnail) == (None, False, None)
    assert "embedder" in asked
    assert "liveness-near" not in asked


def test_the_live_view_never_names_a_photo(data):
    with Store(data) as store:
        doorway, shown = Doorway(Gallery(store, Settings()), Settings()), []
    for frame in range(22):
        doorway.look(stage([BEHIND_A_PHOTO], frame / 8), frame, frame / 8)
        shown += doorway.faces_in(frame)
    assert {face.person for face in shown} == {None}
    assert shown[-1].held


def test_the_holders_own_face_does_not_vouch_for_the_photo(data):
    def scene(time):
        return stage([Walk("green", 0.3, held_by="olive") if time < 2.6 else Walk("olive", 0.3)], time)

    assert [(passage.person, passage.held) for passage in passages(data, scene, 4)] == [(None, True), (None, False)]


@pytest.mark.parametrize("tint", [(1, 1, 1), (0.9, 0.7, 1)], ids=["grey", "infrared's pink"])
def test_a_picture_without_colour_is_not_judged(tint):
    picture, face = stage([BEHIND_A_PHOTO], 2.5), BEHIND_A_PHOTO.face(2.5)
    assert is_photo([Surroundings.of(picture, face)], models.network)
    noise = np.random.default_rng(0).integers(0, 6, picture.shape, np.uint8)
    colourless = cv2.add(cv2.transform(picture, np.outer(tint, [0.1, 0.6, 0.3])), noise)
    assert not is_photo([Surroundings.of(colourless, face)], lambda name: pytest.fail("a network was asked"))


def test_a_black_and_white_print_in_a_colour_picture_is_judged():
    picture, face = stage([BEHIND_A_PHOTO], 1.5), BEHIND_A_PHOTO.face(1.5)
    sheet = face.grown(2 * face.height).slices()
    picture[sheet] = picture[sheet][..., 1:2]
    assert is_photo([Surroundings.of(picture, face)], models.network)
