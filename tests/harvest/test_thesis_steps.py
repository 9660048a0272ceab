"""The harvester's steps, one by one, on tiny made-up pictures."""

import cv2
import numpy as np
import pytest

from fanlight.core.values import Box
from fanlight.harvest.light import compensate
from fanlight.harvest.motion import FORGET_SECONDS, Background, regions
from fanlight.harvest.skin import ovals, skin
from fanlight.harvest.zone import watched_cells

HALL = np.random.default_rng(0).integers(90, 150, (30, 40, 3), dtype=np.uint8)
PERSON = Box(10, 5, 8, 20)


def lit(gain, with_person=False):
    picture = HALL.copy()
    if with_person:
        picture[PERSON.slices()] = 30
    return np.clip(picture * gain, 0, 255).astype(np.uint8)


def background(gain=1):
    return Background(lit(gain), 0, 0.1, np.ones(HALL.shape[:2], bool))


@pytest.mark.parametrize("gain", [1, 0.15], ids=["day", "night"])
def test_a_person_is_the_smallest_rectangle_of_change(gain):
    scene = background(gain)
    scene.update(lit(gain, with_person=True), 0.1)
    assert regions(scene.changed, margin=0) == [PERSON]


def test_specks_are_no_region_and_neighbours_are_one():
    mask = np.zeros((30, 40), bool)
    mask[1, 1] = mask[1, 20] = mask[28, 3] = mask[28, 38] = True
    assert regions(mask, margin=1) == []
    mask[10:14, 10:14] = mask[10:14, 15:19] = True
    assert regions(mask, margin=1) == [Box(9, 9, 11, 6)]


def test_sunlight_creeping_over_half_the_hall_is_no_change():
    scene = background()
    for step in range(600):
        scene.update(lit(np.where(np.arange(40) < 20, 1 + step / 1000, 1)[:, None]), step / 10)
        assert not scene.changed.any()


def test_a_jump_in_exposure_hides_nobody_and_invents_nothing():
    scene = background()
    scene.update(lit(0.6, with_person=True), 0.1)
    assert regions(scene.changed, margin=0) == [PERSON]


@pytest.mark.parametrize(
    ("seconds", "people", "remains"),
    [(FORGET_SECONDS - 5, [], True), (FORGET_SECONDS + 5, [], False), (10 * FORGET_SECONDS, [PERSON], True)],
    ids=["anything, for a while", "a parcel", "a person"],
)
def test_what_stands_still_as_the_light_fades(seconds, people, remains):
    scene = background()
    for second in range(seconds):
        scene.update(lit(1 - 0.3 * second / seconds, with_person=True), second, people)
    assert regions(scene.changed, margin=0) == ([PERSON] if remains else [])


def test_compensation_takes_the_brightest_twentieth_for_white():
    picture = np.full((40, 40, 3), (50, 30, 20), np.uint8)
    picture[:2] = (125, 100, 80)
    compensated = compensate(picture)
    assert compensated[0, 0].tolist() == [255, 255, 255]
    assert compensated[9, 9] == pytest.approx((102, 76.5, 64), abs=1)
    assert not compensate(np.zeros((40, 40, 3), np.uint8)).any()


@pytest.mark.parametrize("tone", [(160, 180, 230), (95, 130, 180), (35, 50, 80)], ids=["light", "middle", "dark"])
def test_only_upright_ovals_of_skin_pass(tone):
    picture = np.full((60, 200, 3), 128, np.uint8)
    cv2.ellipse(picture, (20, 30), (9, 12), 0, 0, 360, tone, cv2.FILLED)
    cv2.ellipse(picture, (55, 30), (9, 12), 0, 0, 360, (200, 90, 40), cv2.FILLED)  # a blue balloon
    cv2.line(picture, (85, 5), (90, 55), tone, 6)  # an arm
    cv2.polylines(picture, [np.array([(110, 10), (110, 50), (140, 50)])], False, tone, 6)  # an elbow
    cv2.ellipse(picture, (175, 30), (18, 9), 0, 0, 360, tone, cv2.FILLED)  # a tray
    assert ovals(skin(picture), least_height=8) == [Box(11, 18, 19, 25)]


def test_the_zone_less_what_is_ignored_is_watched():
    left_half, top = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)], [(0, 0), (1, 0), (1, 0.25), (0, 0.25)]
    watched = watched_cells((40, 20), left_half, [top])
    assert watched[6:, :20].all()
    assert not watched[:5].any()
    assert not watched[:, 21:].any()
