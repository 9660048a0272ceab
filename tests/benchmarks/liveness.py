"""How often live people are taken for photos: the crowd clip in poor pictures, real masks, and FairFace's groups."""

from timing import CROWD, SHARED, cpu_ms, report, scratch

import cv2
import numpy as np

from fanlight.agent.doorway import Doorway
from fanlight.capture.video import VideoFile
from fanlight.core import models
from fanlight.core.settings import Settings
from fanlight.gallery.gallery import Gallery
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.liveness import Surroundings, is_photo
from fanlight.store.database import Store
from support import Cli

NOISE = np.random.default_rng(0).normal(0, 2.5, (664, 800, 3)).astype(np.float32)
LUMA = np.array([0.114, 0.587, 0.299])
PADDING = 128  # the grey of the border round most photos of real masks, which looks like a print's


def dimmed(picture, gains):
    top = int(picture[::50, ::50].sum()) % 64  # other noise in each frame
    return (picture * np.float32(gains) + NOISE[top : top + len(picture)]).clip(0, 255).astype(np.uint8)


COPIES = {
    "as it is": lambda picture: picture,
    "grey": lambda picture: cv2.transform(picture, np.outer((1, 1, 1), LUMA)),
    "pink, as without an infrared filter": lambda picture: cv2.transform(picture, np.outer((0.9, 0.7, 1), LUMA)),
    "a third of the colour": lambda picture: cv2.transform(picture, np.eye(3) / 3 + np.outer([2 / 3] * 3, LUMA)),
    "dim": lambda picture: dimmed(picture, (0.48, 0.38, 0.34)),
    "very dim": lambda picture: dimmed(picture, 0.2),
    "blurred, sigma 1.5": lambda picture: cv2.GaussianBlur(picture, (0, 0), 1.5),
    "blurred, sigma 3": lambda picture: cv2.GaussianBlur(picture, (0, 0), 3),
    "smeared over 11 pixels": lambda picture: cv2.blur(picture, (11, 1)),
}


def crowd():
    """All 24 walkers are enrolled, so that each is judged."""
    settings = Settings()
    with scratch() as data:
        Cli(data)("enroll", CROWD.with_name("portraits"), "--consent", "benchmark")
        with Store(data) as store:
            gallery = Gallery(store, settings)
        for name, change in COPIES.items():
            doorway, found = Doorway(gallery, settings), []
            with VideoFile(CROWD) as video:
                for frame in video.looks(settings.looks_per_second):
                    found += doorway.look(change(frame.load()), frame.index, frame.time)
            known = [passage for passage in found + doorway.finish() if passage.person or passage.held]
            held, entered = sum(each.held for each in known), sum(each.entered for each in known)
            report(test="the crowd", copy=name, recognised=len(known), held=held, entered=entered)


def without_padding(photo):
    x, y, width, height = cv2.boundingRect((np.abs(photo.astype(int) - PADDING).max(2) > 20).astype(np.uint8))
    return photo[y + 2 : y + height - 2, x + 2 : x + width - 2]


def stills(name, photos):
    """One photo is one face, where a passage has up to four."""
    finder = FaceFinder(models.network)
    faces = [Surroundings.of(photo, found[0].box) for photo in photos if (found := finder.in_photo(photo, 1 / 6))]
    held, took = cpu_ms(lambda face: is_photo([face], models.network), faces)
    room = round(float(np.median([face.room for face in faces])), 1)
    report(test=name, faces=len(faces), room=room, percent_held=round(100 * np.mean(held), 1), ms_a_face=took)


def read(folder):
    return (cv2.imread(str(file)) for file in sorted((SHARED / "data" / folder).iterdir()))


if __name__ == "__main__":
    stills("real masks", map(without_padding, read("real-masks/probes")))
    stills("the same people, bare", map(without_padding, read("real-masks/gallery")))
    for group in sorted((SHARED / "data/groups").iterdir()):
        stills(group.name, read(group))
    crowd()
