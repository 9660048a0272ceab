"""The state of the machine: cores, memory, heat, power, disk and clock."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.clock import Clock

HOT = 80  # degrees Celsius, at which a Pi begins to slow itself
LOW_DISK = 200_000_000
THROTTLING = ("under-voltage", "capped speed", "throttling", "the heat limit")  # by bit; from bit 16, since boot
CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory() -> int:
    """The machine's memory in bytes, or the limit of a container or systemd unit if that is less."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no limit reads as "max"
                limits.append(int((CGROUPS / group / "memory.max").read_text()))
    return min(limits)


class Machine:
    """Reads the temperature and power of the computer that Fanlight runs on."""

    def __init__(self, thermometer: Path = Path("/sys/class/thermal/thermal_zone0/temp")) -> None:
        self._thermometer = thermometer

    def temperature(self) -> float | None:
        with suppress(OSError, ValueError):
            return int(self._thermometer.read_text()) / 1000
        return None

    def throttled(self) -> int | None:
        """The firmware's flags, on a Pi."""
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=2)
            return int(answer.stdout.partition("=")[2], 16)
        return None

    def checks(self) -> list[Check]:
        """The machine's lines of health. What it does not report is left out, and never shown as good."""
        degrees, flags = self.temperature(), self.throttled()
        return ([] if degrees is None else [_heat(degrees)]) + ([] if flags is None else [_throttling(flags)])


def _heat(degrees: float) -> Check:
    advice = " It is hot, so the door looks at fewer frames: give it shade or a heat sink."
    return Check("Temperature", degrees < HOT, f"{degrees:.0f} °C.{advice if degrees >= HOT else ''}")


def _throttling(flags: int) -> Check:
    now, before = ([name for bit, name in enumerate(THROTTLING) if flags >> shift + bit & 1] for shift in (0, 16))
    if not now and not before:
        return Check("Throttling", True, "None since it started.")
    advice = "Use the official power supply and a short cable." if flags & 0x10001 else "Cool it better."
    return Check("Throttling", not now, f"{'Now' if now else 'Earlier'}: {', '.join(now or before)}. {advice}")


def disk_check(folder: Path) -> Check:
    free = shutil.disk_usage(folder).free
    if free >= LOW_DISK:
        return Check("Disk", True, f"{free / 1e9:.1f} GB free.")
    return Check(
        "Disk", False, f"Nearly full, with {free / 1e6:.0f} MB free, so old thumbnails are dropped. Free some space."
    )


def clock_check(clock: Clock) -> Check:
    if clock.trusted:
        return Check("Clock", True, "Set.")
    return Check(
        "Clock", False, "Not set since the last start, so hits are marked. Let it reach a time server or the hub."
    )
