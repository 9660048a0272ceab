"""Fit the linear map from a bare face's embedding to its embedding in a mask. Run it when the embedder changes."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import Ridge

from fanlight.core import models
from fanlight.features.embedder import embed
from fanlight.features.masks import with_mask
from fanlight.gallery.matchers import Default
from fanlight.harvest.light import brightened
from training import sets
from training.door_views import read_photos

FAIRFACE_PHOTOS = 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    root, matcher = parser.parse_args().sets, Default()
    cv2.setNumThreads(1)
    crops = [photo.crop() for photo in read_photos(sets.lfw_one_each(root) + sets.fairface(root)[:FAIRFACE_PHOTOS])]
    bare = np.stack([matcher.steady_embedding(crop) for crop in crops])
    masked = np.stack([embed(models.network("embedder"), brightened(with_mask(crop))) for crop in crops])
    weights = Ridge(fit_intercept=False).fit(bare, masked).coef_.T
    np.savez(models.FOLDER / "mask-map.npz", allow_pickle=False, weights=weights.astype(np.float16))
    print(f"From {len(crops)} faces")


if __name__ == "__main__":
    main()
