from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import additive_chi2_kernel

from drawn_expressions import PEOPLE, faces, photo
from fanlight.core import models
from fanlight.demo.cast import FACE_POINTS
from fanlight.expression.blocks import chi_square
from fanlight.expression.calibration import fit_softmax, softmax
from fanlight.expression.dempster import combine, pignistic
from fanlight.expression.preprocess import EYES, normalised
from fanlight.expression.prototypes import prototypes
from fanlight.expression.repair import repaired
from fanlight.expression.training_set import TrainingSet


@st.composite
def sources(draw):
    rng, count = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 4))
    return rng.dirichlet(np.ones(7), count), np.array(draw(st.lists(st.floats(0, 1), min_size=count, max_size=count)))


@given(sources())
def test_combining_follows_dempster_s_rule_over_sets(drawn):
    everything = frozenset(range(7))
    beliefs = [
        [(everything, 1 - trust), *((frozenset([label]), trust * chance) for label, chance in enumerate(chances))]
        for chances, trust in zip(*drawn, strict=True)
    ]
    expected = np.zeros(8)
    for choice in product(*beliefs):
        sets, masses = zip(*choice, strict=True)
        if common := frozenset.intersection(*sets):
            expected[7 if common == everything else min(common)] += np.prod(masses)
    assert np.append(*combine(*drawn)) == pytest.approx(expected / expected.sum())
    assert pignistic(*combine(*drawn)).sum() == pytest.approx(1)


@given(sources())
def test_a_source_without_trust_changes_nothing(drawn):
    probabilities, trust = drawn
    more = combine(np.vstack([np.eye(7)[2], probabilities]), np.append(0, trust))
    assert np.append(*more) == pytest.approx(np.append(*combine(probabilities, trust)))


def test_a_flat_contradiction_is_ignorance():
    masses, ignorance = combine(np.eye(7)[:2], np.ones(2))
    assert ignorance == 1
    assert pignistic(masses, ignorance) == pytest.approx(1 / 7)


@pytest.mark.parametrize(("angle", "scale"), [(25, 1), (-10, 0.6), (0, 5)])
def test_a_face_is_cut_the_same_however_it_is_turned_and_scaled(angle, scale):
    grey, side = photo("blue", "neutral"), round(192 * scale)
    turn = cv2.getRotationMatrix2D((side / 2 - 0.5,) * 2, angle, 1)
    moved = cv2.warpAffine(cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA), turn, (side, side))
    landmarks = (FACE_POINTS * side / 192 - 0.5) @ turn[:, :2].T + turn[:, 2] + 0.5
    assert cv2.absdiff(normalised(moved, landmarks), normalised(grey, FACE_POINTS)).mean() < 8


def test_the_eyes_land_in_their_places():
    grey, eyes = np.zeros((300, 300), np.uint8), np.array([(100, 120), (170, 140)])
    for x, y in eyes:
        grey[y - 3 : y + 3, x - 3 : x + 3] = 255
    face = normalised(grey, eyes)
    assert face.shape == (128, 104)
    assert cv2.connectedComponentsWithStats(face)[3][1:] + 0.5 == pytest.approx(EYES, abs=0.5)


def test_fine_stripes_in_a_large_photo_do_not_alias():
    grey = np.tile(np.linspace(40, 200, 1200)[:, None], 1200)
    eyes = np.array([(400.0, 400.0), (773.0, 400.0)])
    striped = (grey + 40 * (-1) ** np.arange(1200)).astype(np.uint8)
    assert cv2.absdiff(normalised(striped, eyes), normalised(grey.astype(np.uint8), eyes)).mean() < 8


def test_chi_square_is_scikit_learn_s():
    histograms = np.random.default_rng(0).integers(0, 3, (5, 30)).astype(np.float32)
    assert chi_square(histograms[0], histograms) == pytest.approx(-additive_chi2_kernel(histograms)[0], abs=1e-4)


def test_calibration_finds_the_weights_that_made_the_labels():
    rng = np.random.default_rng(0)
    scores, bias = rng.normal(0, 2, (4000, 2, 3)), np.array([1, 0, -1])
    labels = rng.multinomial(1, softmax(np.array([0.8, 0.2]) @ scores + bias)).argmax(1)
    assert np.concatenate(fit_softmax(scores, labels)) == pytest.approx([0.8, 0.2, *bias], abs=0.08)


def test_copies_of_a_person_are_held_out_together():
    training_set = TrainingSet.of(*faces(tuple(PEOPLE))).varied(4)

    def score(taught, tested):
        assert not set(training_set.people[taught]) & set(training_set.people[tested])
        return np.flatnonzero(tested)

    assert training_set.held_out(score).tolist() == list(range(4 * 64))


def test_a_face_unlike_all_others_does_not_become_a_prototype():
    histograms = np.random.default_rng(0).random((200, 6))
    histograms[0] = 1000
    assert prototypes(histograms, np.zeros(200, int), clustered=True)[0].max() < 200


def test_repairs_are_nearer_to_the_faces_than_their_covers_were():
    cover = np.zeros((128, 104), bool)
    cover[:, :52] = True
    bare = faces(tuple(PEOPLE), ("neutral",), 1)[0]
    hidden = np.array([cv2.equalizeHist(np.where(cover, np.uint8(128), face)) for face in bare])
    repairs = np.array([repaired(face, cover, models.arrays("expression-evidence")) for face in hidden])
    assert (
        np.abs(repairs - bare.astype(int))[:, cover].mean() < 0.7 * np.abs(hidden - bare.astype(int))[:, cover].mean()
    )
