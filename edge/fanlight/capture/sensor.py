"""What a Pi camera's sensor can do, as picamera2 describes it: the mode with the full view, and the highest gain."""

import math
from dataclasses import dataclass
from typing import Any

from fanlight.core.settings import CameraSettings

FULL_VIEW = 0.95  # of the area that the widest mode reads; a binned mode may leave out a few rows
NEAR_ENOUGH = 0.8  # of the wanted pixels; the next mode up has four times as many to read and buffer
USUAL_MAX_GAIN = 8.0  # the lowest that a Raspberry Pi tuning ends at


@dataclass(frozen=True)
class SensorMode:
    """One way of reading the sensor. Some read only its middle, which narrows the view."""

    size: tuple[int, int]
    bit_depth: int
    frame_rate: float  # at most
    view: int  # the area of the sensor that it reads

    def picture_size(self, settings: CameraSettings) -> tuple[int, int]:
        """About the wanted number of pixels, in the mode's shape: libcamera crops the view to fit any other."""
        shape = self.size[0] / self.size[1]
        width = min(round(math.sqrt(math.prod(settings.size) * shape) / 16), self.size[0] // 16) * 16
        return width, round(width / shape / 4) * 4


def full_view_mode(camera: Any, settings: CameraSettings) -> SensorMode:
    """The smallest mode that shows everything, keeps up and has enough pixels, or the nearest to that."""
    modes = [
        SensorMode(mode["size"], mode["bit_depth"], mode["fps"], math.prod(mode["crop_limits"][2:]))
        for mode in camera.sensor_modes
    ]
    widest, pixels = max(mode.view for mode in modes), NEAR_ENOUGH * math.prod(settings.size)

    def merit(mode: SensorMode) -> tuple[float, ...]:
        area = math.prod(mode.size)
        return min(mode.frame_rate, settings.frame_rate), min(area, pixels), -area, mode.bit_depth

    return max((mode for mode in modes if mode.view >= FULL_VIEW * widest), key=merit)


def max_gain(camera: Any, tuning_file: str | None) -> float:
    """Where automatic gain stops: at the last gain in the tuning, or at the sensor's own limit."""
    try:
        tuning = camera.load_tuning_file(tuning_file or f"{camera.camera_properties['Model']}.json")
        agc = camera.find_tuning_algo(tuning, "rpi.agc")
        last = agc.get("channels", [agc])[0]["exposure_modes"]["normal"]["gain"][-1]
    except (RuntimeError, OSError, ValueError, LookupError, StopIteration):  # another maker's may lie elsewhere
        last = USUAL_MAX_GAIN
    return min(last, camera.camera_controls["AnalogueGain"][1])
