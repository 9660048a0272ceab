import cv2
import numpy as np
import pytest

from fanlight.core.errors import PhotoError
from fanlight.core.photos import read_photo
from fanlight.demo.cast import id_photo
from fanlight.gallery.portraits import NOT_UPRIGHT, faults_of_stored, take_portrait
from support import SHARED, needs_shared


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("role", ["amber", "blue", "olive"])
def test_a_turned_photo_gives_the_same_face_as_an_upright_one(finder, role, quarters):
    turned = take_portrait(finder, np.rot90(id_photo(role), quarters).copy())
    assert (turned.crop == take_portrait(finder, id_photo(role)).crop).all()
    assert turned.faults == []


@needs_shared
@pytest.mark.parametrize("name", ["on-its-side.jpg", "upside-down.jpg"])
def test_the_reported_turned_photos(finder, name):
    turned, plain = (
        take_portrait(finder, read_photo(SHARED / "data" / path).image)
        for path in (f"reported/turned/{name}", "awkward/photos/plain.jpg")
    )
    assert cv2.absdiff(turned.crop, plain.crop).mean() < 6


@pytest.mark.parametrize(("quarters", "faults"), [(0, []), (1, [NOT_UPRIGHT]), (2, [NOT_UPRIGHT])])
def test_a_stored_face_shows_that_it_is_turned(finder, quarters, faults):
    assert faults_of_stored(finder, np.rot90(take_portrait(finder, id_photo("blue")).crop, quarters).copy()) == faults


def test_a_frame_from_the_door_must_show_one_face_however_small_the_other(finder):
    frame = np.pad(id_photo("blue"), ((0, 0), (160, 160), (0, 0)), "edge")
    take_portrait(finder, frame, alone=True)
    frame[:200, :160] = cv2.resize(id_photo("teal"), (160, 200), interpolation=cv2.INTER_AREA)
    take_portrait(finder, frame)
    with pytest.raises(PhotoError, match="more than one face"):
        take_portrait(finder, frame, alone=True)
