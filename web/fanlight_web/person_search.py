"""Finds the one person whom some typed text means."""

from collections.abc import Collection

from fanlight.core.errors import RecordError
from fanlight.core.text import tidy
from fanlight.store import people
from fanlight_web import looks
from fanlight_web.context import store
from fanlight_web.own_classes import visible_people


def person_meant(text: str) -> people.Person:
    """By their id, or by any part of it or of their name that fits only them. For a teacher, nobody else exists."""
    among, found = visible_people(), people.find(store(), text := tidy(text))
    if not found or (among is not None and found.uid not in among):
        fitting = _fitting(text, among) if text else []
        if len(fitting) != 1:
            choices = ", ".join(f"{each.name} ({each.id})" for each in fitting[:3])
            nobody = f"Nobody {'enrolled' if among is None else 'in your classes'} fits {text!r}"
            raise RecordError(f"Several people fit {text!r}, such as {choices}" if fitting else nobody)
        found = fitting[0]
    looks.at(found.id)
    return found


def _fitting(text: str, among: Collection[str] | None) -> list[people.ListedPerson]:
    if among is None:
        return people.listing(store(), text, limit=4)
    return [each for each in people.listing(store(), text) if each.uid in among]
