"""A camera that gives frames, but could see nobody."""

import av
import cv2
import numpy as np
import pytest

from fanlight.agent.picture import PictureCheck, blankness
from fanlight.demo.stage import stage
from support import SHARED, needs_shared

HALL = stage([], 0)


def noisy(picture, sigma):
    return np.clip(picture + np.random.default_rng(0).normal(0, sigma, HALL.shape), 0, 255).astype(np.uint8)


def with_clock(picture, time=0):
    return cv2.putText(picture.copy(), f"2027-01-04 03:00:{time:02}", (20, 50), 0, 1.3, (255, 255, 255), 3)


def glow(colour):
    """Light through paper, tape or a finger, which fades towards one corner."""
    rows, columns = np.indices(HALL.shape[:2])
    return np.exp(-((rows - 200) ** 2 + (columns - 300) ** 2) / 500**2)[..., None] * colour


@pytest.mark.parametrize(
    ("picture", "fault"),
    [
        pytest.param(lambda: HALL, None, id="a hall"),
        pytest.param(lambda: noisy(HALL * 0.2, 4), None, id="dusk"),
        pytest.param(lambda: cv2.blur(HALL, (15, 15)), None, id="out of focus"),
        pytest.param(lambda: HALL * 0, "dark", id="a lens cap"),
        pytest.param(lambda: with_clock(noisy(HALL * 0.03, 3)), "dark", id="an unlit hall under a clock"),
        pytest.param(lambda: noisy(35, 10), "dark", id="an unlit hall at high gain"),
        pytest.param(lambda: cv2.circle(noisy(8, 3), (400, 150), 18, (90, 255, 90), -1), "dark", id="an exit sign"),
        pytest.param(lambda: noisy(glow((200, 210, 220)), 4), "covered", id="paper"),
        pytest.param(lambda: with_clock(noisy(glow((60, 90, 250)), 8)), "covered", id="a finger under a clock"),
        pytest.param(lambda: HALL | 255, "covered", id="dazzled"),
    ],
)
def test_a_picture_that_shows_nothing_is_told_from_a_poor_one(picture, fault):
    assert blankness(picture()) == fault


def faults(scene, seconds, is_predicted=False):
    """The fault at each second."""
    check = PictureCheck()
    return [check.see(scene(time), time, is_predicted) or check.fault for time in range(seconds)]


def test_a_moment_of_darkness_is_no_fault_but_some_seconds_are():
    found = faults(lambda time: HALL * 0 if time == 2 or 5 <= time < 10 else stage([], time), 12)
    assert found == [None] * 7 + ["dark"] * 3 + [None] * 2


def test_a_camera_that_starts_in_the_dark_is_never_called_working_or_frozen():
    assert set(faults(lambda _: HALL * 0, 60)) == {"dark"}


@pytest.mark.parametrize(("is_predicted", "seconds"), [(False, 10), (True, 40)])
def test_a_picture_is_frozen_even_if_its_clock_runs_on(is_predicted, seconds):
    found = faults(lambda time: with_clock(HALL if time < 45 else stage([], time), time), 46, is_predicted)
    assert found == [None] * seconds + ["frozen"] * (45 - seconds) + [None]


@needs_shared
@pytest.mark.parametrize("light", [1, 0.2])
def test_a_real_empty_doorway_has_no_fault(light):
    check = PictureCheck()
    with av.open(str(SHARED / "data/door/empty.mp4")) as video:
        for time, frame in zip(range(30), video.decode(video=0), strict=False):
            check.see(cv2.convertScaleAbs(frame.to_ndarray(format="bgr24"), alpha=light), time)
            assert check.fault is None
