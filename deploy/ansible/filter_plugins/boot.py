"""The filter that puts together Fanlight's block in config.txt."""

import re
from collections.abc import Callable
from typing import Any

# Overlays are named after their sensor, or after the bridge or multiplexer in front of it.
CAMERA_OVERLAY = re.compile(
    r"\s*dtoverlay\s*=\s*(imx\d|ov\d|ar\d|gc\d|mira\d|vd\d|irs\d|adv728|tc358743|arducam|camera-mux|inno_|vc.mipi|veye|cs_?imx)",
    re.IGNORECASE,
)


def with_boot_lines(ours: str, lines: list[str] | str) -> str:
    """Our lines, and then the site's. Detection, which Pi OS turns on, would fight a camera's own overlay."""
    lines = (lines if isinstance(lines, str) else "\n".join(lines)).splitlines()
    has_overlay = any(map(CAMERA_OVERLAY.match, lines))
    has_chosen = any(line.strip().startswith("camera_auto_detect") for line in lines)
    return "\n".join([*ours.splitlines(), *["camera_auto_detect=0"] * (has_overlay and not has_chosen), *lines])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"with_boot_lines": with_boot_lines}
