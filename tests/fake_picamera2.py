"""A stand-in for picamera2 0.3.36, with its byte order, strides, buffers, errors and stalls, and a scene to film."""

import time
import types

import numpy as np

COMMON_CONTROLS = ["AnalogueGain", "ExposureTime", "ExposureValue", "FrameDurationLimits"]


class Rig:
    """The camera on its cable, and what it faces: blue, with a white top left corner."""

    is_plugged, is_busy, is_stalled, has_focus = True, False, False, True
    interval = 0.005

    def __init__(self):
        self.failure, self.opened, self.copies, self.filmed = None, [], 0, 0
        self.needed_exposure = 5000  # microseconds at a gain of 1

    def picture(self, size, number):
        width, height = size
        picture = np.full((height, width, 3), (200, number % 256, 10), np.uint8)
        picture[: height // 4, : width // 4] = 255
        return picture


class Request:
    def __init__(self, camera):
        self.camera, self.number, self.is_released = camera, camera.rig.filmed, False

    def make_array(self, name):
        assert not self.is_released, "the buffer has been filmed over"
        assert self.camera.is_open, "the buffer has been freed"
        stream, rig = self.camera.config[name], self.camera.rig
        picture = rig.picture(stream["size"], self.number)
        if stream["format"] == "YUV420":
            height, width = picture.shape[:2]
            planes = np.full((height * 3 // 2, -(-width // 64) * 64), 7, np.uint8)
            planes[:height, :width] = picture[..., 1]
            return planes
        rig.copies += 1
        return {"RGB888": picture, "BGR888": picture[..., ::-1]}[stream["format"]]

    def get_metadata(self):
        needed = self.camera.rig.needed_exposure * 2 ** self.camera.controls.get("ExposureValue", 0)
        exposure = self.camera.controls.get("ExposureTime") or min(needed, 30000)
        return {"ExposureTime": round(exposure), "AnalogueGain": max(needed / exposure, 1)}

    def release(self):
        if self.is_released:
            raise RuntimeError("CompletedRequest: lock now has negative ref_count")
        self.is_released = True
        self.camera.free_buffers += 1


class Picamera2:
    rig = None

    @staticmethod
    def load_tuning_file(tuning_file):
        if tuning_file != "imx219_noir.json":
            raise RuntimeError("Tuning file not found")
        return {"file": tuning_file}

    def __init__(self, tuning=None):
        self.rig = rig = self.rig
        if not rig.is_plugged:
            raise IndexError("list index out of range")
        if rig.is_busy or any(camera.is_open for camera in rig.opened):
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.tuning, self.controls, self.is_open, self.has_job = tuning, {}, True, False
        self.camera_controls = dict.fromkeys(COMMON_CONTROLS + ["AfMode", "LensPosition"] * rig.has_focus)
        rig.opened.append(self)

    def create_video_configuration(self, main, lores, colour_space, buffer_count, controls):
        main, lores = ({**each, "size": tuple(side - side % 2 for side in each["size"])} for each in (main, lores))
        return {"main": main, "lores": lores, "buffer_count": buffer_count, "controls": controls}

    def configure(self, camera_config):
        if camera_config["lores"]["format"] != "YUV420":
            raise RuntimeError("lores stream must be YUV")
        self.config = camera_config
        self.set_controls(camera_config["controls"])

    def camera_configuration(self):
        return self.config

    def set_controls(self, controls):
        for name in controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.controls |= controls

    def start(self):
        self.free_buffers = self.config["buffer_count"]

    def capture_request(self, wait=None):
        assert wait, "it would wait for ever, or return a job"
        time.sleep(self.rig.interval)
        if self.rig.failure:
            raise self.rig.failure
        if self.rig.is_stalled or self.free_buffers < 2:
            self.has_job = True
            raise TimeoutError
        self.free_buffers -= 1
        self.rig.filmed += 1
        return Request(self)

    def cancel_all_and_flush(self):
        self.has_job = False

    def close(self):
        assert not self.has_job, "it would wait behind the lost frame for ever"
        self.is_open = False


libcamera = types.SimpleNamespace(
    ColorSpace=types.SimpleNamespace(Sycc=object),
    controls=types.SimpleNamespace(AfModeEnum=types.SimpleNamespace(Manual=0)),
)
