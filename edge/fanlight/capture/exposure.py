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


class Exposure:
    def __init__(self, settings: CameraSettings) -> None:
        self._longest = round(settings.longest_exposure_ms * 1000)
        self._for_faces = settings.expose_for_faces
        self._levels: deque[float] = deque(maxlen=16)
        self._stops, self._is_capped = 0.0, False
        self._stepped_at = self._face_at = -math.inf

    def meter(self, brightness: float) -> None:
        """From any thread."""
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
        """libcamera has no upper limit to set. So the time is fixed while light is short, and the gain left free."""
        time, gain = metadata.get("ExposureTime", 0), metadata.get("AnalogueGain", 1)
        if not self._is_capped and time > self._longest * 1.1 and time * gain > self._longest * SPARE_GAIN * 1.1:
            self._is_capped = True
            return {"ExposureTime": self._longest}
        if self._is_capped and time * gain < self._longest * SPARE_GAIN:
            self._is_capped = False
            return {"ExposureTime": 0}  # automatic
        return {}

    def _compensation(self, time: float) -> dict[str, float]:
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
