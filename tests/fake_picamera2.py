"""A stand-in for picamera2 0.3.36, with its modes, gain limits, byte order, strides, buffers, errors and stalls."""

import time
import types

import numpy as np

COMMON_CONTROLS = ["ExposureTime", "ExposureValue", "FrameDurationLimits"]
# For each sensor: its modes' size, bit depth, frame rate and the part that they read, as `rpicam-hello` lists them.
MODES = {
    "ov5647": [
        ((640, 480), 10, 58.92, (16, 0, 2560, 1920)),
        ((1296, 972), 10, 43.25, (0, 0, 2592, 1944)),
        ((1920, 1080), 10, 30.62, (348, 434, 1928, 1080)),
        ((2592, 1944), 10, 15.63, (0, 0, 2592, 1944)),
    ],
    "imx219": [
        (size, bits, rate, crop)
        for bits in (8, 10)
        for size, rate, crop in [
            ((640, 480), 206.65, (1000, 752, 1280, 960)),
            ((1640, 1232), 41.85, (0, 0, 3280, 2464)),
            ((1920, 1080), 47.57, (680, 692, 1920, 1080)),
            ((3280, 2464), 21.19, (0, 0, 3280, 2464)),
        ]
    ],
    "imx708": [
        ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
        ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
        ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
    ],
    "imx477": [
        ((1332, 990), 10, 120.05, (696, 528, 2664, 1980)),
        ((2028, 1080), 12, 50.03, (0, 440, 4056, 2160)),
        ((2028, 1520), 12, 40.01, (0, 0, 4056, 3040)),
        ((4056, 3040), 12, 10.0, (0, 0, 4056, 3040)),
    ],
}
MAX_GAINS = {"ov5647": 8.0, "imx219": 10.0, "imx708": 16.0, "imx477": 16.0}  # the last in each one's tuning


class Rig:
    """The camera on its cable, and what it faces: blue, with a white top left corner."""

    is_plugged, is_busy, is_stalled, has_focus = True, False, False, True
    sensor = "imx219"  # or one of MODES; None is a USB camera
    has_tuning_files = True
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
        controls, max_gain = self.camera.controls, MAX_GAINS[self.camera.rig.sensor]
        exposure = min(controls.get("ExposureTime") or min(needed, 30000), controls["FrameDurationLimits"][1])
        return {"ExposureTime": round(exposure), "AnalogueGain": min(max(needed / exposure, 1), max_gain)}

    def release(self):
        if self.is_released:
            raise RuntimeError("CompletedRequest: lock now has negative ref_count")
        self.is_released = True
        self.camera.free_buffers += 1


def _misfit(mode, output_size, bit_depth):
    """picamera2 takes the mode that is nearest in size, shape and depth, whatever part of the sensor it reads."""
    (width, height), (has_width, has_height) = output_size, mode["size"]
    shortfalls = width - has_width, height - has_height, 1500 * (width / height - has_width / has_height)
    return sum(max(2 * each, -each / 4) for each in shortfalls) + 500 * abs(bit_depth - mode["bit_depth"])


class Picamera2:
    rig = None

    @classmethod
    def load_tuning_file(cls, tuning_file):
        sensor = tuning_file.removesuffix(".json").removesuffix("_noir")
        if sensor not in MAX_GAINS or not cls.rig.has_tuning_files:
            raise RuntimeError("Tuning file not found")
        channel = {"exposure_modes": {"normal": {"gain": [1.0, 2.0, MAX_GAINS[sensor]]}}}
        return {"file": tuning_file, "algorithms": [{"rpi.agc": {"channels": [channel]}}]}

    @staticmethod
    def find_tuning_algo(tuning, name):
        return next(each[name] for each in tuning["algorithms"] if name in each)

    def __init__(self, tuning=None):
        self.rig = rig = self.rig
        if not rig.is_plugged:
            raise IndexError("list index out of range")
        if rig.is_busy or any(camera.is_open for camera in rig.opened):
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.tuning, self.controls, self.is_open, self.has_job = tuning, {}, True, False
        self.camera_controls = dict.fromkeys(COMMON_CONTROLS + ["AfMode", "LensPosition"] * rig.has_focus)
        self.camera_controls["AnalogueGain"] = (1.0, 16.0, 1.0)
        self.camera_properties = {"Model": rig.sensor, "ColorFilterArrangement": 0} if rig.sensor else {"Model": "UVC"}
        modes = [
            dict(zip(("size", "bit_depth", "fps", "crop_limits"), row, strict=True))
            for row in MODES.get(rig.sensor, [])
        ]
        self.sensor_modes = modes or [{"format": "MJPEG"}]
        rig.opened.append(self)

    def create_video_configuration(self, main, lores, colour_space, buffer_count, controls, sensor=None):
        main, lores = ({**each, "size": tuple(side - side % 2 for side in each["size"])} for each in (main, lores))
        return {"main": main, "lores": lores, "buffer_count": buffer_count, "controls": controls, "sensor": sensor}

    def configure(self, camera_config):
        if not self.rig.sensor:
            raise AttributeError("'NoneType' object has no attribute 'at'")  # it has no second stream
        if camera_config["lores"]["format"] != "YUV420":
            raise RuntimeError("lores stream must be YUV")
        self.config, (width, height) = camera_config, camera_config["main"]["size"]
        wanted = camera_config["sensor"] or {
            "output_size": (width, height),
            "bit_depth": self.sensor_modes[-1]["bit_depth"],
        }
        self.mode = min(self.sensor_modes, key=lambda mode: _misfit(mode, **wanted))
        # The image processor crops what the mode reads to the main picture's shape.
        (*_, across, down), whole = self.mode["crop_limits"], self.sensor_modes[-1]["size"]
        self.view = min(across, down * width / height) / whole[0], min(down, across * height / width) / whole[1]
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
