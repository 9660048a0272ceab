import cv2
import numpy as np
import pytest

from drawn_expressions import PEOPLE, faces
from fanlight.features.occlusion import BIT, covered, entropy

FACES = faces(tuple(PEOPLE), ("neutral",), 1)[0]
PLACES = {"eyes": np.s_[22:58], "mouth": np.s_[68:], "left": np.s_[:, :52], "right": np.s_[:, 52:]}


def test_entropy_is_zero_where_a_picture_is_flat_and_one_bit_on_a_chequerboard():
    assert not entropy(np.full((64, 52), 90, np.uint8)).any()
    board = (np.indices((64, 52)).sum(0) % 2 * 255).astype(np.uint8)
    assert entropy(board)[8:-8, 8:-8] / BIT == pytest.approx(1, abs=0.02)


def test_little_of_a_bare_face_seems_covered():
    assert np.mean([covered(face) for face in FACES]) < 0.05


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("tone", [20, 120, 230])
def test_cloth_of_any_tone_is_found_where_it_lies(place, tone):
    truth = np.zeros((128, 104), bool)
    truth[PLACES[place]] = True
    cloth = cv2.resize(np.random.default_rng(0).normal(tone, 8, (6, 5)), (104, 128)).clip(0, 255).astype(np.uint8)
    found = np.array([covered(cv2.equalizeHist(np.where(truth, cloth, face))) for face in FACES])
    assert (found & truth).sum() / (found | truth).sum() > 0.65
