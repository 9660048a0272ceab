"""The roles of staff, and the one table of what each may do. docs/staff.md shows the same table."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal, get_args

Role = Literal["admin", "viewer", "registrar", "teacher", "marshal", "technician"]
ROLES: tuple[Role, ...] = get_args(Role)


class Permission(StrEnum):
    """Something that a role may do. Each route names the permission that opens it."""

    OWN_ACCOUNT = auto()
    SEE_DOORS = auto()  # health, anonymous counts and the list of doors
    EDIT_DOORS = auto()  # their set-up and settings
    ENROL_DOORS = auto()  # an invitation is the key to people's names and faces
    SEE_PEOPLE = auto()
    EDIT_PEOPLE = auto()  # also rosters, classes and the timetable
    SEE_HITS = auto()  # who went where, and the live view
    CORRECT_HITS = auto()
    SEE_REGISTERS = auto()
    MARK_REGISTERS = auto()
    OWN_CLASSES = auto()  # a route that names this must itself keep to the teacher's classes
    SEE_ON_SITE = auto()
    EXPORT = auto()
    ADMINISTER = auto()  # accounts, the audit log, and any route that names no permission


PERMISSIONS: dict[Permission, set[Role]] = {
    Permission.OWN_ACCOUNT: set(ROLES),
    Permission.SEE_DOORS: {"admin", "viewer", "technician"},
    Permission.EDIT_DOORS: {"admin", "technician"},
    Permission.ENROL_DOORS: {"admin"},
    Permission.SEE_PEOPLE: {"admin", "viewer", "registrar"},
    Permission.EDIT_PEOPLE: {"admin", "registrar"},
    Permission.SEE_HITS: {"admin", "viewer"},
    Permission.CORRECT_HITS: {"admin"},
    Permission.SEE_REGISTERS: {"admin", "viewer"},
    Permission.MARK_REGISTERS: {"admin"},
    Permission.OWN_CLASSES: {"admin", "teacher"},
    Permission.SEE_ON_SITE: {"admin", "viewer", "marshal"},
    Permission.EXPORT: {"admin"},
    Permission.ADMINISTER: {"admin"},
}


@dataclass(frozen=True)
class User:
    """Someone who is signed in."""

    name: str | None  # none for whoever opened the first start's link
    roles: tuple[Role, ...]
    via: Literal["campus", "hub"] | None = None  # who vouched for them, if they have no account here
    email: str | None = None

    def may(self, permission: Permission) -> bool:
        return not PERMISSIONS[permission].isdisjoint(self.roles)

    @property
    def role(self) -> str:
        """Their roles in words."""
        return "admin" if "admin" in self.roles else " and ".join(self.roles)

    @property
    def label(self) -> str:
        """Their name in the audit log, where the campus's `admin` must not pass for this machine's."""
        return f"{self.name} ({self.via})" if self.via else self.name or "the first link"
