"""Keeps a teacher to their own classes, and to the people in them."""

from collections.abc import Collection

from flask import g, request

from fanlight.core.roles import Permission
from fanlight.store import classes
from fanlight_web.context import store
from fanlight_web.guard import may, needed_for


def taught() -> list[int]:
    """The classes of whoever is signed in."""
    return classes.taught_by(store(), filter(None, (g.account.name, g.account.email)))


def visible_classes() -> Collection[int] | None:
    """The classes to which this request must keep, or None if another permission than a teacher's opens its route."""
    others = set(needed_for(request.endpoint or "")) - {Permission.OWN_CLASSES}
    return None if may(*others) else taught()


def visible_people() -> Collection[str] | None:
    """The uids of those who are or have been in the visible classes, or None if there is no limit."""
    among = visible_classes()
    return None if among is None else {member.person for member in classes.members_of(store(), among)}
