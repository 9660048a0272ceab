"""Reads the filters in an address. One that is unknown or repeated is an error, since ignoring it would mislead."""

from flask import request

from fanlight.core.errors import RecordError


def all_given() -> dict[str, list[str]]:
    """The values of each filter, less those that are empty. A form's time of day is joined to its day."""
    found = {name: [value for value in values if value.strip()] for name, values in request.args.lists()}
    for name in ("since", "until"):
        for time in found.pop(f"{name}_time", [])[:1]:
            found[name] = [f"{day}T{time}" for day in found.get(name, [])] or [time]
    return found


def given(*known: str, several: tuple[str, ...] = ()) -> dict[str, str]:
    """The filters that have a value. Those in `several` may be repeated, and `all_given` has the rest of theirs."""
    for name, values in (found := all_given()).items():
        if name not in (*known, *several):
            takes = ", ".join((*several, *known)) or "none"
            raise RecordError(f"There is no filter {name[:50]!r} here: it takes {takes}")
        if name not in several and len(values) > 1:
            raise RecordError(f"Give {name} only once")
    return {name: values[0] for name, values in found.items() if values}
