from functools import cache

import cv2
import numpy as np
import pytest

from drawn_expressions import MOVES, PEOPLE, faces, photo
from fanlight.core import models
from fanlight.core.errors import FanlightError
from fanlight.core.labels import LABELS
from fanlight.demo.cast import FACE_POINTS
from fanlight.evaluate.occlusions import under
from fanlight.expression.methods import METHODS
from fanlight.expression.preprocess import CROPPED, normalised
from fanlight.expression.regions import REGIONS
from support import SHARED, needs_shared

TAUGHT, HELD_OUT = tuple(PEOPLE[:5]), tuple(PEOPLE[5:])
every_method = pytest.mark.parametrize("method", METHODS)


@cache
def fitted(method):
    return METHODS[method].fit(*faces(TAUGHT))


@cache
def shipped(method):
    return METHODS[method](models.arrays(f"expression-{method}"))


def share_right(classifier, pictures, labels):
    return np.mean([classifier.probabilities(face).argmax() for face in pictures] == np.array(labels))


@every_method
def test_what_is_learned_holds_for_other_people(method):
    assert share_right(fitted(method), *faces(HELD_OUT)[:2]) >= 0.85


@pytest.mark.parametrize("method", ["evidence", "regions", "robust-coding"])
@pytest.mark.parametrize("condition", ["sunglasses", "mask", "left", "right"])
def test_the_robust_methods_read_what_still_shows(method, condition):
    rng = np.random.default_rng(0)
    rows = [(person, label) for person in HELD_OUT for label in MOVES]
    pictures = [normalised(under(condition, photo(*row), FACE_POINTS, rng), FACE_POINTS) for row in rows]
    assert share_right(fitted(method), pictures, [LABELS.index(label) for _, label in rows]) >= 0.65


@every_method
def test_a_label_that_was_not_taught_is_never_the_answer(method):
    probabilities = fitted(method).probabilities(faces(HELD_OUT)[0][0])
    assert [LABELS[at] for at in np.flatnonzero(probabilities == 0)] == ["angry", "disgust", "fear"]


@every_method
def test_three_photos_of_two_expressions_of_one_person_are_enough(method):
    pictures, labels, people = faces(("amber",), ("happy", "sad"), 3)
    assert share_right(METHODS[method].fit(pictures, labels, people), pictures, labels) == 1


@every_method
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:sklearn")  # its PCA reports shares of no variance
def test_blank_photos_teach_nothing(method):
    blank = np.zeros((6, 128, 104), np.uint8)
    probabilities = METHODS[method].fit(blank, [0, 0, 0, 1, 1, 1], list("abcabc")).probabilities(blank[0])
    assert probabilities[:2] == pytest.approx(0.5, abs=0.15)


def test_one_expression_is_too_few():
    with pytest.raises(FanlightError, match="at least two expressions with 3 or more faces"):
        METHODS["regions"].fit(np.zeros((5, 128, 104), np.uint8), [0, 0, 0, 1, 1], list("abcde"))


@every_method
def test_any_picture_gets_probabilities(method):
    noise = np.random.default_rng(0).integers(0, 256, (128, 104), np.uint8)
    for picture in (noise, np.zeros_like(noise), np.full_like(noise, 255), faces(HELD_OUT)[0][0]):
        probabilities = shipped(method).probabilities(picture)
        assert probabilities.shape == (7,)
        assert probabilities.min() >= 0
        assert probabilities.sum() == pytest.approx(1)


@every_method
def test_a_sharp_face_and_a_coarse_one_are_read_alike(method):
    gaps = []
    for person in PEOPLE:
        sharp = photo(person, "neutral")
        coarse = cv2.resize(sharp, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
        pictures = normalised(sharp, FACE_POINTS), normalised(coarse, FACE_POINTS / 3)
        gaps.append(np.abs(np.subtract(*map(shipped(method).probabilities, pictures))).sum() / 2)
    assert np.mean(gaps) < 0.15


def test_a_region_reads_only_its_own_pixels():
    face = faces(HELD_OUT)[0][0]
    for at, (rows, columns) in enumerate(REGIONS):
        changed = face.copy()
        changed[rows, columns][6:-6, 6:-6] = 128
        moved = np.abs(shipped("regions").by_region(changed) - shipped("regions").by_region(face)).sum(1)
        assert np.flatnonzero(moved).tolist() == [at]


@cache
def fer2013():
    files = sorted((SHARED / "data/expressions").glob("*/*"))[::6]
    pictures = [normalised(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), CROPPED * 48) for file in files]
    return pictures, np.array([LABELS.index(file.parent.name) for file in files])


@needs_shared
@every_method
def test_the_shipped_parameters_beat_the_commonest_label_and_know_how_sure_they_are(method):
    pictures, labels = fer2013()
    probabilities = np.array([shipped(method).probabilities(face) for face in pictures])
    right = np.mean(probabilities.argmax(1) == labels)
    assert right > np.bincount(labels).max() / len(labels) + 0.1
    assert probabilities.max(1).mean() == pytest.approx(right, abs=0.08)
