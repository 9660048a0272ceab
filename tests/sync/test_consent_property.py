"""Whatever happens at the hub, no door that has synced names someone whose last deliberate word was no."""

import itertools
import random
import shutil
from functools import cache

import pytest

from crowds import crop
from fanlight.core.settings import Settings
from fanlight.gallery import consent, erasure, folders
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.matchers import Default
from fanlight.gallery.roster import read_roster
from fanlight.hub import stick as hub_stick
from fanlight.hub.restores import restore
from fanlight.store import backup, groups, people
from fanlight.store.database import Store
from fanlight.sync import stick
from support import ENROLLED

STEPS = 45


@cache
def probe(role):
    return Default().probe(crop(role))


class College:
    """A hub, a door on the network and one on a stick; and beside them, plainly, who has said no."""

    def __init__(self, chance, folder, photos, doors, scratch):
        self.chance, self.folder, self.photos, self.doors = chance, folder, photos, doors
        self.files = (scratch / f"file-{number}" for number in itertools.count())
        self.said_no, self.ids, self.backups = set(), {role: role for role in ENROLLED}, []
        self.checked = {True: 0, False: 0}

    def someone(self, hub):
        """One of the cast who is on record, under their present id or their first."""
        held = [(role, each) for role in ENROLLED for each in (self.ids[role], role) if people.find(hub, each)]
        return self.chance.choice(held) if held else (None, None)

    def run_import(self, hub, intake):
        job = Import(hub, intake, [])
        job.apply()
        list(job.enrol(Settings()))

    def old_roster(self, hub):
        roster = read_roster(
            ("id,consent,expires\n" + "".join(f"{role},yes,2099-01-31\n" for role in ENROLLED)).encode()
        )
        self.run_import(hub, Intake(folders.entries([self.photos]), roster, None, ("lab",)))

    def old_photos(self, hub):
        self.run_import(hub, Intake(folders.entries([self.photos]), None, "last year's form", ()))

    def roster_answer(self, hub):
        role, person = self.someone(hub)
        if person:
            answer = self.chance.choice(["no", "pending"])
            self.run_import(hub, Intake([], read_roster(f"id,consent\n{person},{answer}\n".encode()), None, ()))
            self.said_no |= {role} if answer == "no" else set()

    def withdraw_or_erase(self, hub):
        role, person = self.someone(hub)
        if person:
            consent.withdraw(hub, person) if self.chance.random() < 0.5 else erasure.erase(hub, [person])
            self.said_no.add(role)

    def agree_afresh(self, hub):
        if self.said_no:
            role = self.chance.choice(sorted(self.said_no))
            if people.find(hub, self.ids[role]) or consent.barred(hub, [self.ids[role]]):
                consent.renew(hub, consent.NewPerson(self.ids[role], "a new form"))
                self.said_no.remove(role)

    def regroup(self, hub):
        if person := self.someone(hub)[1]:
            groups.assign(hub, person, self.chance.sample(["everyone", "lab"], self.chance.randint(1, 2)))

    def new_id_for_a_refuser(self, hub):
        role, person = self.someone(hub)
        if role in self.said_no and not people.find(hub, f"{role} 2"):
            people.rename(hub, person, "id", f"{role} 2")
            self.ids[role] = f"{role} 2"

    def back_up(self, hub):
        backup.save(hub, file := next(self.files))
        self.backups.append(file)

    def restore_in_place(self, _):
        restore(self.chance.choice(self.backups), self.folder)

    def restore_on_a_new_machine(self, hub):
        """Only the doors can then know of a withdrawal, so they must have heard of it."""
        self.sync(hub)
        self.carry_stick(hub)
        shutil.rmtree(self.folder)
        restore(self.chance.choice(self.backups), self.folder)
        with Store(self.folder) as restored:
            self.chance.choice([self.old_roster, self.regroup])(restored)
            self.chance.choice([self.sync, self.carry_stick])(restored)

    def sync(self, _):
        self.doors["north"].sync()
        self.check(self.doors["north"].store)

    def carry_stick(self, hub):
        door = self.doors["lab"].store
        stick.export_hits(door, file := next(self.files), [])
        hub_stick.import_hits(hub, file, Settings())
        hub_stick.export_gallery(hub, "lab", file := next(self.files), Default().version)
        stick.import_gallery(door, file, Default())
        self.check(door)

    def check(self, door):
        gallery = Gallery(door, Settings())
        named = {role for role in ENROLLED if gallery.match(probe(role)).person}
        assert not named & self.said_no
        self.checked[True] += len(named)
        self.checked[False] += len(self.said_no)


ACTIONS = [
    *(College.old_roster, College.old_photos, College.roster_answer, College.withdraw_or_erase, College.agree_afresh)
    * 2,
    *(College.regroup, College.new_id_for_a_refuser, College.back_up, College.restore_in_place),
    *(College.restore_on_a_new_machine, College.sync, College.sync, College.carry_stick),
]


@pytest.mark.parametrize("seed", range(4))
def test_no_synced_door_names_someone_whose_last_word_was_no(data, new_door, id_photos, tmp_path, seed):
    doors = {"north": new_door("north"), "lab": new_door("lab", ["lab"])}
    college = College(chance := random.Random(seed), data, id_photos, doors, tmp_path)
    middle = [chance.choice(ACTIONS) for _ in range(STEPS)]
    for action in [
        College.back_up,
        College.sync,
        *middle,
        College.withdraw_or_erase,
        College.sync,
        College.carry_stick,
    ]:
        with Store(data) as hub:
            action(college, hub)
    assert all(college.checked.values()), "the doors named some, and were tried on some who had said no"
