import math
import sys
import types
from itertools import islice

import cv2
import numpy as np
import pytest

import fake_picamera2
from fanlight.capture import webcam
from fanlight.capture.choose import open_source
from fanlight.capture.exposure import Exposure
from fanlight.capture.pi_camera import PiCamera
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings, Settings
from fanlight.core.settings_sources import read_settings
from support import ROOT, eventually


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
        assert rig.opened[0].tuning["file"] == "imx219_noir.json"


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
    ("fault", "cause"),
    [({"is_plugged": False}, "ribbon cable"), ({"is_busy": True}, "another program"), ({"sensor": None}, "USB")],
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


def settled(rig, camera, needed):
    """The shutter time and the whole exposure, in milliseconds, once the camera has followed a change of light."""
    rig.needed_exposure, seen = needed * 1000, []
    for _ in islice(camera.frames(), 12):
        seen.append(fake_picamera2.Request(rig.opened[-1]).get_metadata())
    assert seen[-4:] == seen[-1:] * 4, "it swings"
    return seen[-1]["ExposureTime"] / 1000, seen[-1]["ExposureTime"] * seen[-1]["AnalogueGain"] / 1000


@pytest.mark.parametrize(("sensor", "gain"), fake_picamera2.MAX_GAINS.items())
def test_the_shutter_lengthens_only_once_gain_runs_out_and_shortens_again(rig, monkeypatch, sensor, gain):
    monkeypatch.setattr("fanlight.capture.exposure.STEP_SECONDS", 0)
    rig.sensor, rig.interval = sensor, 0
    with PiCamera(CameraSettings(size=(400, 300))) as camera:
        for needed, shutter in [(9 * gain, 10), (11 * gain, 20), (35 * gain, 40), (12 * gain, 20), (30, 10), (2, 2)]:
            assert settled(rig, camera, needed) == pytest.approx((shutter, needed))
        assert settled(rig, camera, 1e6) == (50, 50 * gain)  # one whole frame


def test_a_sensor_whose_tuning_cannot_be_found_still_lengthens_its_shutter(rig, monkeypatch):
    monkeypatch.setattr("fanlight.capture.exposure.STEP_SECONDS", 0)
    rig.sensor, rig.has_tuning_files = "ov5647", False
    with PiCamera(CameraSettings(size=(400, 300))) as camera:
        assert settled(rig, camera, 200) == pytest.approx((30, 200))


@pytest.mark.parametrize("sensor", fake_picamera2.MODES)
@pytest.mark.parametrize("profile", sorted((ROOT / "firmware/cameras").iterdir()), ids=lambda file: file.stem)
def test_every_module_and_profile_gives_the_full_view_at_the_wanted_rate(rig, sensor, profile):
    rig.sensor, settings = sensor, read_settings(profile).camera
    with PiCamera(settings):
        (camera,) = rig.opened
    assert min(camera.view) > 0.99
    assert camera.mode["fps"] >= settings.frame_rate
    assert camera.mode["bit_depth"] >= 10
    assert math.prod(camera.mode["size"]) < 4e6  # never the whole unbinned sensor, whose buffers are huge
    wanted = min(math.prod(settings.size), math.prod(camera.mode["size"]))
    assert math.prod(camera.config["main"]["size"]) == pytest.approx(wanted, rel=0.03)


@pytest.fixture
def webcams(monkeypatch, tmp_path):
    """The device files that open."""
    plugged, picture = [], np.zeros((48, 64, 3), np.uint8)

    def capture(device, _):
        return types.SimpleNamespace(
            isOpened=lambda: device in plugged, set=lambda *_: True, read=lambda: (True, picture), release=lambda: 0
        )

    monkeypatch.setattr(cv2, "VideoCapture", capture)
    monkeypatch.setattr(webcam, "LASTING_NAMES", tmp_path)
    return plugged


@pytest.mark.parametrize("pi", [{"sensor": None}, {"is_plugged": False}], ids=["libcamera lists it", "it does not"])
def test_with_no_source_named_a_pi_uses_its_usb_webcam(rig, webcams, tmp_path, pi):
    vars(rig).update(pi)
    with pytest.raises(SourceError, match="webcam 0 is not connected.*ribbon cable"):
        open_source(None, Settings())
    for name in ("usb-Cam-video-index1", "usb-Cam-video-index0"):
        (tmp_path / name).touch()
    webcams.append(str(tmp_path / "usb-Cam-video-index0"))
    with open_source(None, Settings()) as source:
        assert next(source.frames()).load().shape == (48, 64, 3)
        assert not any(camera.is_open for camera in rig.opened)


def test_with_no_source_named_the_pi_camera_comes_before_a_webcam(rig, webcams):
    webcams.append(0)
    with open_source(None, Settings()) as source:
        assert next(source.frames()).small is not None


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
    exposure = Exposure(CameraSettings(), 8)
    history = film(exposure, 0, 0, 3, face)
    assert 80 < face * 2 ** (history[-1] / 2.2) < 175
    assert history == sorted(history, key=abs)
    later = film(exposure, history[-1], 3, 3600)
    assert later[600] == pytest.approx(history[-1], abs=0.1)
    assert later[-1] == 0


@pytest.mark.parametrize(("face", "steers", "most"), [(90, True, 0), (165, True, 0), (40, False, 0), (1, True, 3)])
def test_steering_has_limits(face, steers, most):
    assert max(map(abs, film(Exposure(CameraSettings(expose_for_faces=steers), 8), 0, 0, 20, face))) == most
