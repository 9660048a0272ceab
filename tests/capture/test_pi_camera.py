import sys
from itertools import islice

import pytest

import fake_picamera2
from fanlight.capture.choose import open_source
from fanlight.capture.exposure import Exposure
from fanlight.capture.pi_camera import PiCamera
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings, Settings
from support import eventually


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr(fake_picamera2.Picamera2, "rig", fake_picamera2.Rig())
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2)
    monkeypatch.setitem(sys.modules, "libcamera", fake_picamera2.libcamera)
    return fake_picamera2.Picamera2.rig


def pi_camera(**settings):
    return open_source("picamera", Settings(camera=CameraSettings(**{"size": (400, 300)} | settings)))


def test_both_pictures_show_one_moment_in_bgr_and_unpadded_grey(rig):
    with pi_camera() as source:
        frame = next(source.frames())
    assert (frame.load().shape, frame.small.shape) == ((300, 400, 3), (74, 100))
    assert frame.load()[-1, -1].tolist() == [200, frame.small[-1, -1], 10]


def test_the_main_picture_is_copied_only_for_frames_that_are_wanted(rig):
    with PiCamera(CameraSettings(size=(400, 300))) as camera:
        frames = camera.frames()
        kept = next(frames)
        assert sum(1 for _ in islice(frames, 30)) == 30
        assert rig.copies == 1
    assert kept.load()[-1, -1, 1] == kept.small[-1, -1] == 1


@pytest.mark.parametrize(("rotation", "corner"), [(0, (0, 0)), (90, (0, -1)), (180, (-1, -1)), (270, (-1, 0))])
def test_both_pictures_are_turned_clockwise(rig, rotation, corner):
    with pi_camera(rotation=rotation) as source:
        frame = next(source.frames())
    assert frame.load().shape[:2] == ((400, 300) if rotation % 180 else (300, 400))
    assert frame.load()[corner].min() == frame.small[corner] == 255


@pytest.mark.parametrize(("has_focus", "focus"), [(True, {"AfMode": 0, "LensPosition": 0.25}), (False, {})])
def test_focus_is_fixed_where_the_lens_moves_and_tuning_is_passed_on(rig, has_focus, focus):
    rig.has_focus = has_focus
    with pi_camera(focus_metres=4, tuning="imx219_noir.json"):
        assert rig.opened[0].controls == {"FrameDurationLimits": (50000, 50000), **focus}
        assert rig.opened[0].tuning == {"file": "imx219_noir.json"}


@pytest.mark.parametrize(
    ("fault", "value", "cause"), [("is_stalled", True, "stalled"), ("failure", RuntimeError("Broken pipe"), "Broken")]
)
def test_a_camera_that_stops_is_reported_and_reopened(rig, fault, value, cause):
    with pi_camera() as source:
        frames = source.frames()
        before = next(frames)
        setattr(rig, fault, value)
        eventually(lambda: cause in (source.last_error or ""))
        setattr(rig, fault, None)
        eventually(lambda: source.last_error is None)
        after = next(frames)
    assert len(rig.opened) > 1
    assert not any(camera.is_open for camera in rig.opened)
    assert after.index > before.index
    assert after.time > before.time + 0.4
    assert before.load()[-1, -1, 1] == before.small[-1, -1]


@pytest.mark.parametrize(
    ("fault", "cause"), [({"is_plugged": False}, "ribbon cable"), ({"is_busy": True}, "another program")]
)
def test_a_missing_or_busy_camera_is_explained(rig, fault, cause):
    vars(rig).update(fault)
    with pytest.raises(SourceError, match=cause):
        pi_camera()


def test_an_unknown_tuning_is_explained(rig):
    with pytest.raises(SourceError, match="camera.tuning file noir"):
        pi_camera(tuning="noir")


def test_exposure_is_capped_in_dim_light_and_freed_in_sunshine(rig):
    rig.needed_exposure = 80000
    with pi_camera():
        eventually(lambda: rig.opened[0].controls.get("ExposureTime") == 10000)
        rig.needed_exposure = 500
        eventually(lambda: rig.opened[0].controls["ExposureTime"] == 0)


def test_a_dark_face_brightens_the_camera(rig):
    with pi_camera() as source:
        source.meter(30)
        eventually(lambda: rig.opened[0].controls.get("ExposureValue", 0) > 0)


def film(exposure, stops, start, seconds, face=None):
    """The stops of each frame. A face has the level `face` at 0 stops, through the gamma of 2.2."""
    history = []
    for frame in range(seconds * 10):
        if face:
            exposure.meter(min(face * 2 ** (stops / 2.2), 255))
        stops = exposure.controls({}, start + frame / 10).get("ExposureValue", stops)
        history.append(stops)
    return history


@pytest.mark.parametrize("face", [40, 60, 230])
def test_a_face_is_brought_into_range_without_swinging_and_the_exposure_drifts_back(face):
    exposure = Exposure(CameraSettings())
    history = film(exposure, 0, 0, 3, face)
    assert 80 < face * 2 ** (history[-1] / 2.2) < 175
    assert history == sorted(history, key=abs)
    later = film(exposure, history[-1], 3, 3600)
    assert later[600] == pytest.approx(history[-1], abs=0.1)
    assert later[-1] == 0


@pytest.mark.parametrize(("face", "steers", "most"), [(90, True, 0), (165, True, 0), (40, False, 0), (1, True, 3)])
def test_steering_has_limits(face, steers, most):
    assert max(map(abs, film(Exposure(CameraSettings(expose_for_faces=steers)), 0, 0, 20, face))) == most
