import numpy as np

from fanlight.features.pwld import layers, pwld
from fanlight.features.wld import wld

GREY = np.random.default_rng(0).integers(0, 256, (64, 48), np.uint8)


def test_each_layer_splits_the_cells_of_the_one_above_in_four():
    coarse, middle, fine = layers(GREY, (32, 24), (4, 4, 4))
    assert coarse.shape == (2, 2, 32)
    for above, below in ((coarse, middle), (middle, fine)):
        assert (below.reshape(len(above), 2, -1, 2, 32).sum((1, 3)) == above).all()


def test_the_layers_are_merged_by_weight_in_integers():
    merged = pwld(GREY, (16, 16), bands=(8, 2), weights=(1, 3))
    assert merged.dtype.kind == "i"
    assert merged.tolist() == [*wld(GREY, (16, 16), 8).ravel(), *3 * wld(GREY, (8, 8), 2).ravel()]
