"""Each fixed-point descriptor against a floating-point reference, to the errors that docs/methods.md states."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from skimage import feature

from fanlight.demo.cast import id_photo
from fanlight.features import hog, lbp, wld
from fanlight.features.fusion import joined, lbp_hog_vector, unit

IMAGES = {
    "face": cv2.resize(cv2.cvtColor(id_photo("green")[60:250, 85:235], cv2.COLOR_BGR2GRAY), (104, 128)),
    "noise": np.random.default_rng(0).integers(0, 256, (128, 104), dtype=np.uint8),
    "dark": np.random.default_rng(1).integers(0, 6, (128, 104), dtype=np.uint8),
    "harsh": np.random.default_rng(2).integers(0, 2, (128, 104), dtype=np.uint8) * 255,
}
each_image = pytest.mark.parametrize("grey", IMAGES.values(), ids=IMAGES)
greys = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=16, max_side=40))


def shifted(grey, down, right):
    padded = np.pad(grey.astype(float), 1, mode="edge")
    return padded[1 + down : 1 + down + grey.shape[0], 1 + right : 1 + right + grey.shape[1]]


@each_image
def test_lbp_agrees_with_scikit_image(grey):
    expected = feature.local_binary_pattern(grey, 8, 1)[1:-1, 1:-1]
    assert np.mean(lbp.patterns(grey)[1:-1, 1:-1] != expected) < 0.002


def test_lbp_labels_group_patterns_as_scikit_image_does():
    patterns, labels = (
        feature.local_binary_pattern(IMAGES["noise"], 8, 1, kind) for kind in ("default", "nri_uniform")
    )
    pairs = set(zip(lbp.LABELS[patterns.astype(int)].ravel(), labels.ravel(), strict=True))
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs}) == lbp.BINS


@each_image
def test_lbp_counts_each_cell(grey):
    labels = lbp.LABELS[lbp.patterns(grey)]
    assert lbp.lbp(grey, (16, 13))[2, 5].tolist() == np.bincount(labels[32:48, 65:78].ravel(), minlength=59).tolist()


@each_image
@pytest.mark.parametrize("cell", [(8, 8), (12, 12), (16, 13)])
def test_hog_agrees_with_scikit_image(grey, cell):
    expected = feature.hog(grey, 9, cell, (2, 2), block_norm="L2-Hys")
    assert np.abs(hog.hog(grey, cell).ravel() / hog.ONE - expected).max() < 0.004


@each_image
def test_wld_agrees_with_its_formulas(grey):
    differences = sum(shifted(grey, down, right) - grey for down in (-1, 0, 1) for right in (-1, 0, 1))
    excitation = np.arctan(differences / np.maximum(grey, 1))
    angle = np.arctan2(shifted(grey, 1, 0) - shifted(grey, -1, 0), shifted(grey, 0, 1) - shifted(grey, 0, -1))
    direction = np.rint(angle / (np.pi / 4)).astype(int) % 8
    levels, directions = wld.excitation_and_direction(grey)
    assert np.abs(((levels + 0.5) / wld.LEVELS - 0.5) * np.pi - excitation).max() < 0.0062
    assert (directions == direction).all()

    bins = np.floor((excitation / np.pi + 0.5) * 6).astype(int) * 8 + direction
    cells = bins.reshape(8, 16, 8, 13).transpose(0, 2, 1, 3).reshape(64, -1)
    expected = np.array([np.bincount(cell, minlength=48) for cell in cells])
    assert np.abs(wld.wld(grey, (16, 13), bands=6).reshape(64, 48) - expected).sum() / 2 < 0.01 * grey.size


@given(greys)
def test_descriptors_are_integers_and_lose_no_pixel(grey):
    for counts in (lbp.lbp(grey, (8, 8)), wld.wld(grey, (8, 8))):
        assert counts.dtype.kind == "i"
        assert (counts.sum(2) == 64).all()
    blocks = hog.hog(grey)
    lengths = np.linalg.norm(blocks / hog.ONE, axis=2)
    assert blocks.dtype.kind == "i"
    assert ((lengths == 0) | (np.abs(lengths - 1) < 0.001)).all()


@given(greys)
def test_lbp_and_hog_ignore_added_light(grey):
    dark = grey // 2
    assert (lbp.lbp(dark) == lbp.lbp(dark + 100)).all()
    assert (hog.hog(dark) == hog.hog(dark + 100)).all()


def test_a_colour_image_is_refused():
    with pytest.raises(ValueError, match="8-bit grey"):
        hog.hog(id_photo("green"))


def test_lbp_and_hog_weigh_the_same_in_their_fusion():
    vector = lbp_hog_vector(cv2.resize(IMAGES["face"], (112, 112)))
    assert np.square(vector[: 36 * lbp.BINS]).sum() == pytest.approx(0.5, abs=1e-4)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-4)


def test_a_joined_part_counts_by_the_square_of_its_weight():
    same, one, other = unit(np.ones(4)), np.array([1.0, 0]), np.array([0, 1.0])
    assert joined(same, one, 0.2) @ joined(same, other, 0.2) == pytest.approx(1 / 1.04)
