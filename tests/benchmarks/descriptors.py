"""Times the descriptors of one face beside scikit-image and OpenCV."""

import time
import timeit

from timing import report

import cv2
import numpy as np
from skimage import feature

from fanlight.demo import cast
from fanlight.features.hog import hog
from fanlight.features.lbp import BINS, lbp
from fanlight.features.wld import wld

HEIGHT, WIDTH = 128, 104
ROUNDS = 40


def skimage_lbp_and_hog(face):
    labels = feature.local_binary_pattern(face, 8, 1, "nri_uniform").astype(int)
    corners = np.ndindex(HEIGHT // 16, WIDTH // 16)
    cells = [np.bincount(labels[16 * y : 16 * y + 16, 16 * x : 16 * x + 16].ravel(), None, BINS) for y, x in corners]
    return cells, feature.hog(face, 9, (8, 8), (2, 2), "L2-Hys")


def measure() -> dict:
    cv2.setNumThreads(1)
    faces = [
        cv2.resize(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), (WIDTH, HEIGHT)) for file in cast.FOLDER.glob("*.jpg")
    ]
    works = {
        "lbp_hog_wld_ms": lambda face: (lbp(face), hog(face), wld(face)),
        "skimage_lbp_hog_ms": skimage_lbp_and_hog,
        "hog_ms": hog,
        "opencv_hog_ms": cv2.HOGDescriptor((WIDTH, HEIGHT), (16, 16), (8, 8), (8, 8), 9).compute,
    }
    best = dict.fromkeys(works, np.inf)
    # They take turns and each keeps its best round, since a busy machine only ever slows one down.
    for name, work in [*works.items()] * ROUNDS:
        seconds = timeit.repeat(lambda work=work: list(map(work, faces)), timer=time.process_time, repeat=2, number=1)
        best[name] = min(best[name], 1000 * min(seconds) / len(faces))
    return {name: round(ms, 3) for name, ms in best.items()} | {
        "times_skimage": round(best["skimage_lbp_hog_ms"] / best["lbp_hog_wld_ms"], 1),
        "hog_times_opencv": round(best["opencv_hog_ms"] / best["hog_ms"], 2),
    }


if __name__ == "__main__":
    report(test="descriptors", **measure())
