"""The machine's clock, and times as people read them. They are stored as seconds since 1970.

`use_timezone` sets local time for the whole process, so a naive datetime is always on the site's clock.
"""

import datetime
import os
import re
import time
import uuid
from pathlib import Path

from fanlight.core.errors import RecordError

HOUR, DAY = 3600, 86_400
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
MIN_YEAR, MAX_YEAR = 1971, 8999
DAY_LENGTH = len("2027-01-31")


class Clock:
    """Tells the time, and whether to trust it. A Pi without a battery starts at a wrong but plausible time."""

    def __init__(self, timesync: Path = Path("/run/systemd/timesync")) -> None:
        self._timesync = timesync
        self._booted_at: float | None = None  # by a hub's clock
        self.boot = BOOT_ID.read_text().strip() if BOOT_ID.exists() else uuid.uuid4().hex

    def uptime(self) -> float:
        """Seconds since the machine started. Nothing sets it, and it runs on while the machine sleeps."""
        return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

    def _is_set(self) -> bool:
        """Whether the system's clock is set. Without systemd-timesyncd, it is taken to be kept in some other way."""
        return not self._timesync.is_dir() or (self._timesync / "synchronized").exists()

    @property
    def trusted(self) -> bool:
        return self._booted_at is not None or self._is_set()

    def now(self) -> float:
        return time.time() if self._booted_at is None or self._is_set() else self._booted_at + self.uptime()

    def hear(self, true_time: float) -> None:
        """Take the hub's time, for a door that reaches its hub but no time server."""
        self._booted_at = true_time - self.uptime()


def is_timezone(name: str) -> bool:
    """Whether the system has rules for a zone such as Europe/London. For any other name it would silently use UTC."""
    import zoneinfo

    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return any(Path(folder, name).is_file() for folder in zoneinfo.TZPATH)


def use_timezone(name: str | None) -> None:
    """Make a zone this process's local time. None leaves the machine's."""
    if name and os.environ.get("TZ") != name and is_timezone(name):
        os.environ["TZ"] = name
        time.tzset()


def in_words(seconds: float) -> str:
    """A span of time, roughly."""
    for unit, length in (("days", DAY), ("hours", HOUR), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return "1 second" if round(seconds) == 1 else f"{max(seconds, 0):.0f} seconds"


def iso_time(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def hour_of(seconds: float) -> int:
    """When that hour began, by the local clock."""
    return int(datetime.datetime.fromtimestamp(seconds).replace(minute=0, second=0, microsecond=0).timestamp())


def midnight(day: datetime.date) -> float:
    """When the day begins, by the local clock."""
    return datetime.datetime.combine(day, datetime.time()).timestamp()


def local_time(seconds: float) -> datetime.datetime:
    """What the site's clocks showed at that moment."""
    return datetime.datetime.fromtimestamp(seconds)


def read_moment(text: str, name: str, end_of_day: bool = False) -> float:
    """A day or a time that a user gave as `name`: local, unless it has an offset.

    A day stands for its start or its end, and a time alone for today's.
    """
    if today := re.fullmatch(r"(\d\d?)(:\d\d)", text := text.strip()):
        text = f"{datetime.date.today()}T{int(today[1]):02}{today[2]}"
    try:
        # A plus in an address that was not escaped arrives as a space.
        moment = datetime.datetime.fromisoformat(re.sub(r"(:\d\d) (\d\d:?\d\d)$", r"\1+\2", text))
    except ValueError:
        moment = datetime.datetime.min
    if not MIN_YEAR <= moment.year <= MAX_YEAR:
        raise RecordError(f"Give {name} as a date, such as 2027-01-31, or a time, such as 2027-01-31T08:30")
    is_day = len(text) <= DAY_LENGTH
    return (moment + datetime.timedelta(days=is_day and end_of_day)).timestamp()


def read_span(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """The ends of a filter, as a user gave them. An `until` that is a day takes in the whole of it."""
    first = read_moment(since, "since") if since else None
    end = read_moment(until, "until", end_of_day=True) if until else None
    if first and end and end < first + (len(until or "") <= DAY_LENGTH):
        raise RecordError("The filter's until is earlier than its since")
    return first, end
