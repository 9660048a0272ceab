import cv2
import numpy as np
import pytest

from fanlight.core.settings import Settings
from fanlight.core.values import Box
from fanlight.demo.cast import COATS, FACE_POINTS, id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.harvest.align import ALIGNED, align, similarity
from fanlight.harvest.harvester import Harvester
from fanlight.harvest.quality import contrast_and_sharpness, frontality

LANDMARKS = FACE_POINTS + (64, 54)  # in an ID photo


@pytest.mark.parametrize("role", COATS)
@pytest.mark.parametrize("scale", [0.2, 1, 6])
def test_a_face_is_found_at_any_size_with_its_landmarks(finder, role, scale):
    (face,) = finder.in_photo(cv2.resize(id_photo(role), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    assert np.linalg.norm(face.landmarks / scale - LANDMARKS, axis=1).mean() < 6


def test_a_face_that_fills_the_photo_is_found(finder):
    assert len(finder.in_photo(id_photo("plum")[90:230, 100:220])) == 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (600, 800)])
def test_noise_holds_no_face(finder, shape):
    assert finder.in_photo(np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)) == []


def test_alignment_undoes_a_turn():
    turn = cv2.getRotationMatrix2D((160, 150), 25, 0.7)
    turned, points = (
        cv2.warpAffine(id_photo("blue"), turn, (320, 400)),
        (LANDMARKS - 0.5) @ turn[:, :2].T + turn[:, 2] + 0.5,
    )
    assert cv2.absdiff(align(turned, points), align(id_photo("blue"), LANDMARKS)).mean() < 3
    assert np.c_[points, np.ones(5)] @ similarity(points, ALIGNED).T == pytest.approx(ALIGNED)


def test_quality_falls_with_a_turn_or_a_blur_but_not_with_dimness():
    turned = ALIGNED * (0.5, 1) + [(0, 0), (0, 0), (12, 0), (0, 0), (0, 0)]
    assert frontality(ALIGNED) > 0.95
    assert frontality(turned) < 0.3
    crop = align(id_photo("green"), LANDMARKS)
    sharp, dim, soft = (
        contrast_and_sharpness(each)[1] for each in (crop, crop // 3, cv2.GaussianBlur(crop, (0, 0), 3))
    )
    assert dim == pytest.approx(sharp, abs=0.1)
    assert soft < 0.6 * sharp


def first_sight(finder, look):
    """When a walker who appears just after a sweep is first found, and what the harvester saw then."""
    walks = [Walk("amber", 0, pause=9, columns=(650, 650)), Walk("coral", 2.05, 1.2, (300, 300), pause=9)]
    harvester = Harvester(finder, Settings(), look(stage([], 0)), 0)
    for time in np.arange(20, 30) / 10:
        found = harvester.look(look(stage(walks, time)), time)
        if any(face.box.x < 400 for face in found.faces):
            return time, found
    return None, None


def test_skin_and_ovals_bring_a_face_forward_but_are_not_needed(finder):
    time, found = first_sight(finder, lambda picture: picture)
    assert time == 2.2
    assert any(oval.overlap(face.box) > 0.5 for oval in found.ovals for face in found.faces)
    time, found = first_sight(finder, lambda picture: picture[..., [1, 1, 1]].copy())
    assert (time, found.ovals) == (2.4, [])


def test_a_still_scene_never_reaches_the_networks():
    harvester = Harvester(None, Settings(), stage([], 0), 0)
    assert all(harvester.look(stage([], time), time).regions == [] for time in np.arange(30) / 10)


@pytest.mark.parametrize("left", range(240, 480, 30))
def test_a_face_is_proposed_wherever_it_lies_among_the_strips_of_a_large_search(finder, left):
    frame = np.full((600, 800, 3), 120, np.uint8)
    frame[200:360, left : left + 120] = cv2.resize(id_photo("amber"), (120, 160), interpolation=cv2.INTER_AREA)
    (face,) = finder.confirm(frame, finder.detector.search(frame, Box(0, 0, 800, 600), smallest=31))
    assert face.box.overlap(Box(left, 200, 120, 160)) > 0.9
