"""Finds the one person whom some typed text means. It never picks one of several."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import urlencode

from flask import g, request

from fanlight.core.errors import RecordError
from fanlight.core.text import MAX_TEXT_LENGTH, searchable, tidy
from fanlight.store import people
from fanlight.store.people import Person
from fanlight_web import looks
from fanlight_web.context import store
from fanlight_web.own_classes import visible_people

MAX_CHOICES = 8
MAX_TRIED = 1000  # of those whose names hold the very words


def person_meant(text: str) -> Person:
    """The person with this id or whole name, or the only one whose id or name holds the text.

    For a teacher, nobody outside their classes exists.
    """
    among, text = visible_people(), tidy(text)
    fitting = _by_id(text, among) or _by_name(text, among) or _fitting(text, among, MAX_CHOICES + 1)
    if not fitting:
        raise RecordError(f"Nobody {'enrolled' if among is None else 'in your classes'} fits {text[:200]!r}")
    if len(fitting) > 1:
        _offer(text, shown := fitting[:MAX_CHOICES])
        labels = ", ".join(map(_label, shown))
        raise RecordError(f"Several people fit {text!r}{', such as' if fitting[MAX_CHOICES:] else ':'} {labels}")
    looks.at(fitting[0].id)
    return fitting[0]


def _label(person: Person) -> str:
    """Typed as it is, this means nobody else."""
    return f"{person.name} ({person.id})"


def _visible(found: Sequence[Person | None], among: Collection[str] | None) -> list[Person]:
    return [each for each in found if each and (among is None or each.uid in among)]


def _by_id(text: str, among: Collection[str] | None) -> list[Person]:
    """The people whom the text means by their id or label.

    On a page, an id that is only a name settles nothing, since a namesake may be meant.
    """
    if found := _visible([people.find(store(), text)], among):
        return found if found[0].name != text or request.path.startswith("/api/") else []
    ids = [text[start.end() : -1] for start in re.finditer(r" \(", text[: MAX_TEXT_LENGTH + 2])]
    return [each for each in _visible(people.with_ids(store(), ids), among) if _label(each) == text]


def _by_name(text: str, among: Collection[str] | None) -> list[Person]:
    """Those whose names have these words and no others, in any order."""
    words = sorted(searchable(text[:MAX_TEXT_LENGTH]).split())
    found = [people.find(store(), text), *people.with_words(store(), words, MAX_TRIED)]
    return list({each.uid: each for each in _visible(found, among) if _is_named(each, words)}.values())


def _is_named(person: Person, words: list[str]) -> bool:
    return sorted(searchable(person.name).split()) == words


def _fitting(text: str, among: Collection[str] | None, limit: int) -> list[Person]:
    found = people.listing(store(), text[:MAX_TEXT_LENGTH], limit=limit if among is None else people.NO_LIMIT)
    return _visible(found, among)[:limit] if text else []


def _offer(text: str, choices: Sequence[Person]) -> None:
    """On a page whose filter this was, each choice becomes a link under the fault."""
    if request.method == "GET":
        given = request.args.to_dict(flat=False)
        others = [each for each in given.get("person", []) if tidy(each) != text]
        g.choices = [
            (label, "?" + urlencode(given | {"person": [*others, label]}, doseq=True)) for label in map(_label, choices)
        ]
