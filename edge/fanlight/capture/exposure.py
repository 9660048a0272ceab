"""Steers the Pi camera's automatic exposure: short against blur, and bright enough for faces against a bright door."""

import math
import statistics
from collections import deque
from collections.abc import Mapping

from fanlight.core.settings import CameraSettings

STEP_SECONDS = 0.4  # the camera takes some frames to follow a change
# Faces differ in tone, so any level in this range is left alone: one person must not spoil the next one's picture.
DARKEST_FACE, BRIGHTEST_FACE = 85, 170
MIN_STOPS, MAX_STOPS, MAX_STEP = -2, 3, 0.7
HOLD_SECONDS = 120  # the next person will probably meet the same light
HALF_LIFE_SECONDS = 300
SPARE_GAIN = 1.3  # no Pi sensor's gain goes much lower, so the picture would soon be too bright
GAIN_SPENT, GAIN_ENOUGH = 0.95, 0.8  # shares of the highest gain; they lie apart, so that the shutter does not swing
MAX_SHUTTER_MS = 60  # beyond this even somebody who stands still is blurred


class Exposure:
    """Works out the shutter time and the exposure compensation, from each frame's metadata and from faces."""

    def __init__(self, settings: CameraSettings, max_gain: float) -> None:
        # The shutter time is a whole number of steps, so that one which hides the lamps' flicker goes on hiding it.
        self._step, self._max_gain = round(settings.longest_exposure_ms * 1000), max_gain  # in microseconds
        self._max_steps = max(int(min(MAX_SHUTTER_MS, 1000 / settings.frame_rate) / settings.longest_exposure_ms), 1)
        self._steps = 0  # which libcamera takes for automatic
        self._for_faces = settings.expose_for_faces
        self._levels: deque[float] = deque(maxlen=16)
        self._stops = 0.0
        self._stepped_at = self._face_at = -math.inf

    def meter(self, brightness: float) -> None:
        """Hear a face's mean grey level, from any thread."""
        if self._for_faces and math.isfinite(brightness):
            self._levels.append(brightness)

    def controls(self, metadata: Mapping[str, float], time: float) -> dict[str, float]:
        """The libcamera controls to change, given a frame's metadata."""
        if time - self._stepped_at < STEP_SECONDS:
            return {}
        changes = self._shutter(metadata) | self._compensation(time)
        self._stepped_at = time
        return changes

    def _shutter(self, metadata: Mapping[str, float]) -> dict[str, float]:
        """The controls for the shutter time.

        libcamera has no upper limit to set, so the time is fixed while light is short, and the gain left free.
        """
        steps = self._next_steps(metadata.get("ExposureTime", 0), metadata.get("AnalogueGain", 1))
        is_changed, self._steps = steps != self._steps, steps
        return {"ExposureTime": steps * self._step} if is_changed else {}

    def _next_steps(self, time: float, gain: float) -> int:
        step, steps, exposure = self._step, self._steps, time * gain
        if not steps:
            return int(time > step * 1.1 and exposure > step * SPARE_GAIN * 1.1)
        if exposure < step * SPARE_GAIN:
            return 0
        if abs(time - steps * step) > step / 2:  # the camera has yet to follow the last change
            return steps
        if gain >= GAIN_SPENT * self._max_gain:
            return min(steps + 1, self._max_steps)
        return steps - 1 if exposure < (steps - 1) * step * GAIN_ENOUGH * self._max_gain else steps

    def _compensation(self, time: float) -> dict[str, float]:
        """The exposure compensation. It follows the faces that were metered, and drifts back when there are none."""
        stops = self._stops
        if levels := [self._levels.popleft() for _ in range(len(self._levels))]:
            self._face_at, level = time, max(statistics.median(levels), 1)
            wanted = min(max(level, DARKEST_FACE), BRIGHTEST_FACE)
            # A stop moves a grey level by less than double, so this falls short and never swings.
            step = min(max(1.5 * math.log2(wanted / level), -MAX_STEP), MAX_STEP)
            stops = min(max(stops + step, MIN_STOPS), MAX_STOPS)
        elif stops and time - self._face_at > HOLD_SECONDS:
            stops = stops * 0.5 ** ((time - self._stepped_at) / HALF_LIFE_SECONDS) if abs(stops) > 0.05 else 0.0
        is_changed, self._stops = stops != self._stops, stops
        return {"ExposureValue": float(stops)} if is_changed else {}
