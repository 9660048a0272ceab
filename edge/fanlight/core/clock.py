"""Times as people read them. They are stored as seconds since 1970."""

import datetime


def iso_time(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def midnight(day: datetime.date) -> float:
    """When the day begins, by the local clock."""
    return datetime.datetime.combine(day, datetime.time()).timestamp()
